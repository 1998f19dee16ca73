"""Each host's hook config and skills, as build outputs."""

import difflib
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from ..dialects.protocol import Protocol
from ..dialects.table import protocols
from ..model.errors import ConfigError
from ..model.policy import Policy
from ..ports.edits import change_all
from ..ports.machine import Machine
from ..ports.prompt_files import skills
from . import folders, ownership, settings, wiring
from .excludes import WorkTree
from .ownership import Launch
from .scope import Scope
from .standing import Installed, installed


@frozen
class Output:
    """A file as it is and as it should be. None is no file."""

    host: str
    name: str
    old: str | None
    new: str | None
    #: It belongs to this machine, and so must stay out of git.
    local: bool = False
    #: Why it cannot be made as it should be.
    conflict: str = ""
    #: It has the name of one of our files, and is the user's.
    kept: bool = False

    @property
    def drifted(self) -> bool:
        return self.old != self.new or bool(self.conflict)

    def diff(self) -> str:
        if self.conflict:
            return f"{self.name}: {self.conflict}"
        old, new = ((text or "").splitlines() for text in (self.old, self.new))
        return "\n".join(
            difflib.unified_diff(old, new, self.name, f"{self.name} (gen)", lineterm="")
        )


def hooks_in(scope: Scope, host: Protocol) -> list[Installed]:
    """Return the host's hooks that run the guard: the shared one before the local."""
    files = (file for file in scope.files(host) if _may_hold_hook(scope.read(file)))
    found = (installed(host, scope.read, file, user=scope.user) for file in files)
    return list(filter(None, found))


def outputs(
    scope: Scope, policy: Policy, host: Protocol, *, shared: bool | None, repoint: bool = False
) -> list[Output]:
    """Return the host's files with the guard. With `shared` None, its form is that of last time.

    Unless `repoint`, a local hook may run another environment than this one, as under tox or pipx.
    """
    files = scope.files(host)
    launches = {hook.file: ownership.launch_in(hook.command) for hook in hooks_in(scope, host)}
    if shared is None:
        shared = bool((first := launches.get(files[0])) and first.is_portable)
    target = files[0] if shared else files[-1]
    program = wiring.PORTABLE_PROGRAM if shared else _program(launches.get(target), repoint)
    launch = Launch(program, _root(scope, host, shared), target)
    if wiring.hook_of(host).shim:
        found = [_shim(scope, host, target, launch.shim(host))]
    else:
        entries = launch.entries(host, inbox=policy.inbox, gate=scope.user or bool(policy.done.run))
        found = [
            _settings(scope, host, name, entries if name == target else {}, list(entries))
            for name in files
        ]
    found += _skills(scope, host, wanted=policy.skills)
    is_local = not (shared or scope.user)
    return [
        evolve(file, local=is_local and file.name in (target, *_skill_texts(host)))
        for file in found
    ]


def removals(scope: Scope, host: Protocol) -> list[Output]:
    """Return the host's files without the guard."""
    hook = wiring.hook_of(host)
    events = [hook.event, hook.after_event, hook.start_of_turn, hook.end_of_turn]
    found = [
        _shim(scope, host, name, None) if hook.shim else _settings(scope, host, name, {}, events)
        for name in scope.files(host)
    ]
    return [*found, *_skills(scope, host, wanted=False)]


def stale(root: Path, policy: Policy, host: Protocol) -> list[Output] | None:
    """Return a project's files that have drifted, or None if it has no hook.

    What an earlier release wrote differently does not count: an upgrade must not fail a build.
    """
    scope = Scope(root, Machine.of({}))
    if not hooks_in(scope, host):
        return None
    files = outputs(scope, policy, host, shared=None)
    return [
        file
        for file in files
        if file.conflict or _gist(file.old, file.name, host) != _gist(file.new, file.name, host)
    ]


def _gist(text: str | None, name: str, host: Protocol) -> object:
    """Return what every release would write alike: which events start which guard."""
    if text is None or not (name.endswith((".json", ".js")) and _may_hold_hook(text)):
        return text is None
    if command := ownership.shim_command(text):
        return command
    found = settings.guard_handlers(settings.parsed(text, name), user=False)
    launches = ((each.event, ownership.launch_in(each.command)) for each in found)
    after = wiring.hook_of(host).after_event
    return {(event, it.program, it.root) for event, it in launches if it and event != after}


def _program(last: Launch | None, repoint: bool) -> str:
    return last.program if last and not repoint and last.is_installed else wiring.local_program()


def _root(scope: Scope, host: Protocol, shared: bool) -> str:
    if scope.user:
        return ""
    if not (shared or wiring.hook_of(host).shim):
        return shlex.quote(scope.root.as_posix())
    tree = WorkTree.around(scope.root)
    return wiring.portable_root(host, (tree and tree.known_as(scope.root)) or "")


def _may_hold_hook(text: str | None) -> bool:
    """A file that we have no business with may be in any state."""
    return bool(text and "harness" in text and re.search("(pre|post)-tool|--hook", text))


def _settings(
    scope: Scope, host: Protocol, name: str, entries: Mapping[str, Any], events: Sequence[str]
) -> Output:
    old = scope.read(name)
    unchanged = Output(host.name, name, old, old)
    if not (entries or _may_hold_hook(old)):
        return unchanged
    if changed := settings.changed_events(old, name, host, events, user=scope.user):
        problem = f"its {changed[0]} hook runs the guard, but is not as `harness gen` writes it"
        return evolve(unchanged, conflict=f"{problem}; take that entry out, and run this again")
    new = settings.with_entries(old, name, host, entries, user=scope.user)
    if new is None and old is not None and scope.path(name).is_symlink():
        new = "{}\n"  # or the link would lead nowhere
    return evolve(unchanged, new=new)


def _shim(scope: Scope, host: Protocol, name: str, new: str | None) -> Output:
    old = scope.read(name)
    if old is None or ownership.is_our_shim(old, host, name):
        file = _whole_file(scope, Output(host.name, name, old, new))
        problem = "it is a link to the guard's plugin; delete both yourself"
        return evolve(file, conflict=problem) if file.kept else file
    if new is None and not ownership.shim_command(old):
        return Output(host.name, name, old, old, kept=True)
    problem = "`harness gen` did not write this, or it has been changed; move it away"
    return Output(host.name, name, old, old, conflict=problem)


def _skills(scope: Scope, host: Protocol, *, wanted: bool) -> Iterator[Output]:
    for name, text in {} if scope.user else _skill_texts(host).items():
        old = scope.read(name)
        if old is None or ownership.is_our_skill(old):
            yield _whole_file(scope, Output(host.name, name, old, text if wanted else None))
        elif wanted:
            problem = "`harness gen` did not write this, or it has been changed; move it away"
            yield Output(host.name, name, old, old, conflict=f"{problem}, or set `skills = false`")
        else:
            yield Output(host.name, name, old, old, kept=True)


def _skill_texts(host: Protocol) -> dict[str, str]:
    folder = host.about.skills
    texts = skills().items() if folder else ()
    return {f"{folder}/{name}/SKILL.md": ownership.stamped(text) for name, text in texts}


def _whole_file(scope: Scope, file: Output) -> Output:
    """Settle the text of a file that is all ours. A link to it is the user's, and stays whole."""
    if file.old is None:
        return file
    if file.new is None and scope.path(file.name).is_symlink():
        return evolve(file, new=file.old, kept=True)
    return evolve(file, new=file.old) if ownership.with_line_feeds(file.old) == file.new else file


def write(scope: Scope, files: Sequence[Output]) -> None:
    """Write all that has drifted, or nothing. Have git ignore exactly the local files."""
    if conflicts := [file.diff() for file in files if file.conflict]:
        raise ConfigError("\n".join([*conflicts, "Nothing was written."]))
    texts = _by_real_path(scope, files)
    if not scope.user and (tree := WorkTree.around(scope.root)):
        exclude = _exclude(scope, tree, files)
        if exclude != scope.read(str(tree.exclude)):
            texts[tree.exclude] = exclude
    made = [scope.path(file.name) for file in files if file.drifted and file.old is None]
    change_all(texts | folders.notes_of_empty(scope, made))
    folders.remove_emptied(
        scope, [scope.path(f.name) for f in files if f.drifted and f.new is None]
    )


def _by_real_path(scope: Scope, files: Sequence[Output]) -> dict[Path, str | None]:
    """Return the texts that change. Hosts often share one folder of skills through a link."""
    first: dict[Path, Output] = {}
    for file in files:
        path = scope.path(file.name)
        if file.new is not None and path.is_symlink() and not path.exists():
            raise ConfigError(f"{file.name}: it is a link that leads nowhere; mend or delete it")
        other = first.setdefault(Path(os.path.realpath(path)), file)
        if other.new != file.new:
            raise ConfigError(f"{file.name} and {other.name} are one file; give each its own")
    return {path: file.new for path, file in first.items() if file.drifted}


def _exclude(scope: Scope, tree: WorkTree, files: Sequence[Output]) -> str | None:
    local = {scope.path(f.name): f.name for f in files if f.local and f.new and not f.kept}
    if tracked := tree.tracked(local):
        raise ConfigError(
            f"{local[tracked[0]]}: git tracks this file, so it must not hold this machine's "
            "paths; run `harness gen --shared`, or take the file out of git"
        )
    hosts = [protocols()[name] for name in dict.fromkeys(file.host for file in files)]
    unmarked = [scope.path(name) for host in hosts for name in _only_ours(scope, host)]
    hooks = [file for file in files if file.name.endswith(".json")]
    return tree.excluding(
        local,
        [scope.path(file.name) for file in files],
        made=[scope.path(file.name) for file in hooks if file.local and file.old is None],
        left=[scope.path(file.name) for file in hooks if file.new and not _may_hold_hook(file.new)],
        unmarked=unmarked,
    )


def _only_ours(scope: Scope, host: Protocol) -> list[str]:
    """Return the files of a local hook that a user has no cause to have git ignore."""
    launches = (hook.launch for hook in hooks_in(scope, host))
    if all(launch is None or launch.is_portable for launch in launches):
        return []
    names = [f.name for f in removals(scope, host) if f.old is not None and f.new is None]
    return [name for name in names if "harness" in name or name != wiring.hook_of(host).local_file]
