"""Finds the changes to a file that keep git from running it as a hook."""

import posixpath
import re

from ..model.context import Context
from ..model.effects import Delete, Run, Write
from ..model.paths import join

_HOOK = (
    r"(?:pre|post)-(?:commit|push|merge|merge-commit|rebase|checkout|rewrite|receive|applypatch)"
    r"|(?:prepare-)?commit-msg|applypatch-msg"
)
_FOLDER = r"\.?git[-_]?hooks|\.hooks|\.husky"
#: A mode that leaves the owner without `x`: `-x`, `a-x`, `u=rw` or `644`.
_WITHOUT_X = (
    r"[0-7]?[0246][0-7]{2}|0{1,2}|(?:.*,)?(?:[ugoa]*[ua][ugoa]*)?(?:-[rw]*x[rw]*|=[rw]*)(?:,.*)?"
)
_ONLY_ADDS_X = r"[ugoa]*\+x|0?7[05][05]"
_LONGEST_MODE = 64


def disables_hook(effect: Write | Run, context: Context) -> bool:
    """Whether `chmod`, or `git update-index --chmod`, takes the right to run from a hook."""
    if isinstance(effect, Run):
        paths = effect.operands if "-x" in effect.options.get("chmod", ()) else ()
        return any(_is_hook(join(effect.cwd, path), context) for path in paths)
    if not effect.permissions or not any(map(_takes_x_away, effect.command[1:4])):
        return False
    if effect.command[0].endswith(("chown", "chgrp")):  # their numbers are not modes
        return False
    if effect.is_folder or effect.recursive:
        return _holds_hooks(effect.path, context)
    return _is_hook(effect.named, context) or _is_hook(effect.path, context)


def enables_hook(effect: Write | Delete, context: Context) -> bool:
    """Whether all that happens is that `chmod` lets git run a hook."""
    match effect:
        case Write(permissions=True, recursive=False, command=("chmod", mode, *_)):
            return bool(re.fullmatch(_ONLY_ADDS_X, mode)) and _is_hook(effect.path, context)
    return False


def removes_hook(delete: Delete, context: Context) -> bool:
    """Whether a hook that is there is deleted or moved away, alone or with its folder."""
    folder, _, name = delete.path.rpartition("/")
    if delete.recursive and re.fullmatch(_FOLDER, name):
        folder = delete.path
    elif not re.fullmatch(_HOOK, name):
        return False
    is_there = context.in_project(folder) and context.workspace.kind(delete.path) is not None
    return is_there and _holds_hooks(folder, context)


def forgets_hooks(config: Run, context: Context) -> bool:
    """Whether `git config` unsets the path of hooks that the project has."""
    words = [word.lower() for word in config.operands]
    is_unset = config.has("unset", "unset-all") or words[:1] == ["unset"]
    repository = (
        context.workspace.repository(config.cwd) if is_unset and "core.hookspath" in words else None
    )
    path = ((repository and repository.config()) or {}).get("core.hookspath")
    if not (repository and path):
        return False
    folder = join(repository.root, path)
    is_default = folder == f"{repository.root}/.git/hooks"
    return not is_default and any(re.fullmatch(_HOOK, n) for n in context.workspace.entries(folder))


def _takes_x_away(word: str) -> bool:
    return len(word) <= _LONGEST_MODE and bool(re.fullmatch(_WITHOUT_X, word))


def _is_hook(path: str, context: Context) -> bool:
    folder, name = posixpath.split(path)
    if re.fullmatch(_HOOK, name) and "hooks" in posixpath.basename(folder):
        return True
    return (name == "*" or bool(re.fullmatch(_HOOK, name))) and _holds_hooks(folder, context)


def _holds_hooks(folder: str, context: Context) -> bool:
    if re.fullmatch(_FOLDER, posixpath.basename(folder)):
        return True
    root = context.root_of(folder)
    repository = context.workspace.repository(root) if root else None
    configured = ((repository and repository.config()) or {}).get("core.hookspath")
    return folder == join(root, configured) if root and configured else False
