"""Recursive deletes."""

import posixpath
import re

from ..model.context import Context
from ..model.effects import Delete, Write
from ..model.outline import only_if
from ..model.paths import is_within
from ..model.rule import Example, Objection, rule
from ..model.verdict import Decision
from ..model.windows import drive_of
from ..model.words import UNKNOWN
from .protected import is_tool_cache, shown

SYSTEM_FOLDERS = frozenset(
    """
    bin boot dev etc home lib lib32 lib64 libx32 media mnt nix opt proc root run sbin snap srv sys
    usr var applications library private system users volumes
    """.split()
)
#: The same below the root of a drive, which is vital itself.
WINDOWS_FOLDERS = (
    r"|/windows(/system32|/syswow64)?|/program files( \(x86\))?|/progra~\d|/programdata"
    r"|/users(/[^/]+)?|/boot|/recovery|/software|/system"
)


def _is_vital(path: str, context: Context) -> bool:
    path = path.lower()
    if (drive := drive_of(path)) and re.fullmatch(WINDOWS_FOLDERS, path.removeprefix(drive)):
        return True
    if path.removeprefix("/") in SYSTEM_FOLDERS or is_within(context.home.lower(), path):
        return True
    return any(is_within(posixpath.dirname(root.lower()), path) for root in context.roots)


@rule(
    "D01:no-catastrophic-delete",
    on=(Delete, Write),
    decision=Decision.DENY,
    destructive=True,
    advice="Name the one folder that you mean, as in `rm -rf build`, or ask the human.",
    fires=[
        "rm -rf /",
        "rm -rf ~",
        "rm -rf ~/*",
        "rm -rf /usr",
        "rm -rf build/../..",
        "cd .. && rm -rf project",
        "find . -delete",
        "chmod -R 777 /",
        "mv ~ /tmp/home",
        "pwsh -c 'Remove-Item -Recurse C:\\'",
        "cmd /c 'rd /s /q %USERPROFILE%'",
    ],
    passes=["rm -rf build", "rm -rf ~/Documents", "chmod -R u+w .", "find ~ -name '*.log' -delete"],
)
@only_if(lambda effect: effect.recursive)
def no_catastrophic_delete(effect: Delete | Write, context: Context) -> str | None:
    """A recursive delete, move, chmod or chown of `/`, a system folder, home or a folder above the
    project, or of everything in one; a recursive delete of the project root."""
    if not effect.recursive or (isinstance(effect, Write) and not effect.permissions):
        return None
    deletes = isinstance(effect, Delete) and not effect.moved
    verb = "deletes" if deletes else "moves" if isinstance(effect, Delete) else "changes"
    for path in (effect.path, effect.named if effect.is_folder else effect.path):
        folder = posixpath.dirname(path)
        if effect.wholesale and _is_vital(folder, context):
            return f"This {verb} everything in {shown(folder, context)}."
        if _is_vital(path, context) or (deletes and path in context.roots):
            return f"This {verb} {shown(path, context)} and all that it holds."
    return None


@rule(
    "R05:confirm-rm-rf",
    on=Delete,
    decision=Decision.ASK,
    destructive=True,
    advice="Spell out a folder in the project, as in `rm -rf build`, or ask the human.",
    fires=[
        "rm -rf ../other",
        'rm -rf "$BUILD_DIR"',
        'cd "$DIR" && rm -rf build',
        "rm -rf *",
        "find ~ -name '*.log' -delete",
        "cat list.txt | xargs rm -r",
        "rsync -a --delete build/ ../other/",
        "python3 -c \"import shutil; shutil.rmtree('/srv/data')\"",
        Example("rm -rf out/", symlinks={"out": "../other"}),
    ],
    passes=[
        "rm -rf build node_modules",
        "rm -rf /tmp/x",
        't=$(mktemp -d); rm -rf "$t"',
        "find . -name __pycache__ | xargs rm -rf",
        Example("rm -rf out", symlinks={"out": "../other"}),
    ],
)
@only_if(lambda effect: effect.recursive)
def confirm_rm_rf(delete: Delete, context: Context) -> str | Objection | None:
    """A recursive delete that is not provably inside the project, a scratch folder or a tool's
    cache."""
    if not delete.recursive or delete.moved:
        return None
    path, folder = delete.path, posixpath.dirname(delete.path)
    name = shown(path, context)
    if (setting := context.recursive_delete) != "allow":
        return Objection(
            f"This deletes {name} recursively, and harness.toml sets `recursive_delete`.",
            Decision(setting),
            "Delete files by name, as in `rm build/out.o`, or ask the human.",
        )
    if UNKNOWN in path:
        return f"This deletes {name} recursively, and where that is cannot be known."
    shared = folder.count("/") == 1 or (drive_of(path) and folder == context.workspace.temp)
    if delete.wholesale and (folder in context.roots or shared):
        return f"This deletes everything in {shown(folder, context)}."
    if context.in_project(path) or context.in_scratch(folder):
        return None
    if context.lists("scratch", path) or is_tool_cache(delete, context):
        return None
    return f"This deletes {name} recursively, outside the project."
