"""The files that a bulk `git add` or a `git commit` takes in, which only git's state can tell."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial

from ...model.credentials import holds_credential
from ...model.effects import Delete, Run, Stage
from ...model.loss import globs
from ...model.paths import below, is_within, lineage
from ...model.rebuildable import is_always_output
from ...model.repository import Repository, Status
from ...model.words import UNKNOWN, is_known
from ..machine.ledger import Ledger
from .git_command import GitCommand

SUBCOMMANDS = ("add", "commit")
#: Of more files than this, the shallowest are taken.
MAX_FILES = 1_000

#: After one of these, what was in the index may be there no longer.
_UNSTAGE = ("reset", "restore", "rm", "stash", "commit")
#: After one of these, git may see a file that it was told not to look at.
_UNHIDE = ("update-index", "sparse-checkout", "read-tree", "reset", "restore", "checkout", "rm")


def record(command: GitCommand) -> None:
    """Record an implied `Stage` for each file that the command takes in."""
    ledger = command.call.ledger
    repository = ledger.repository(command.root)
    if repository is None:
        return
    deleted = {effect.path for effect in ledger.effects if isinstance(effect, Delete)}
    ledger.budget.spend_steps(len(ledger.effects) // 100)
    taken = dict(_taken(command, repository))
    paths = {
        path
        for path in taken
        if deleted.isdisjoint(lineage(path)) and not is_always_output(below(path, command.root))
    }
    stage = partial(Stage, command=command.call.argv, span=command.span, implied=True)
    for path in sorted(paths, key=lambda path: (path.count("/"), path))[:MAX_FILES]:
        if ledger.kind(path) == "file" or path in ledger.contents:
            ledger.add(stage(path=path, named=path, is_folder=False, from_index=taken[path]))


def _taken(command: GitCommand, repository: Repository) -> Iterator[tuple[str, bool]]:
    """Yield each file, and whether it is taken as the index had it before the call."""
    arguments = command.arguments
    afresh: set[str] = set()
    is_commit = arguments.subcommand == ("commit",)
    if arguments.operands or arguments.given("all update pathspec-from-file"):
        statuses: list[Status] = ["changed"]
        if not (is_commit or arguments.given("update")):
            statuses += ["untracked", "ignored"] if arguments.given("force") else ["untracked"]
        afresh.update(_matching(command, repository, statuses))
        yield from ((path, False) for path in afresh)
    if is_commit and not arguments.operands and not _comes_after(command, _UNSTAGE):
        stages = (effect for effect in command.call.ledger.effects if isinstance(effect, Stage))
        afresh.update(stage.path for stage in stages if not stage.from_index)
        is_told = all(map(is_known, afresh))
        yield from ((path, is_told and path not in afresh) for path in repository.staged() or ())


def _matching(
    command: GitCommand, repository: Repository, statuses: Collection[Status]
) -> Iterator[str]:
    root, pathspecs = command.root, command.paths(command.arguments.operands)
    ledger = command.call.ledger
    names = [name for name in pathspecs["names"] if UNKNOWN not in name]
    plain = {name for name in names if not globs.is_glob(name)}
    wild = [name for name in names if name not in plain]
    starts = {posixpath.join(root, globs.known_folder(name)).rstrip("/") for name in names}
    ignored = [] if "ignored" in statuses else list(_newly_ignored(ledger, root))
    written = dict(_newly_written(ledger, repository))
    ask = repository.statuses if _may_take_hidden(command) else repository.unstaged
    found = ask(*_with_files(ledger, starts))
    for path, status in {**(found or {}), **written}.items():
        name = below(path, root)
        is_named = "" in plain or not plain.isdisjoint(lineage(name)) or _fits(name, wild)
        is_ignored = status == "untracked" and _is_ignored(path, ignored)
        if status in statuses and is_named and not (is_ignored or _fits(name, pathspecs["spared"])):
            yield path


def _may_take_hidden(command: GitCommand) -> bool:
    """Whether it may take in a file that is marked assume-unchanged or skip-worktree."""
    arguments = command.arguments
    commits_paths = arguments.subcommand == ("commit",) and bool(arguments.operands)
    return commits_paths or arguments.given("renormalize sparse") or _comes_after(command, _UNHIDE)


def _with_files(ledger: Ledger, paths: Collection[str]) -> list[str]:
    """Those of the paths that may hold a file by now. To stage a deletion takes in none."""
    written = {place for file in ledger.contents for place in lineage(file)}
    return [path for path in paths if path in written or ledger.existed(path or "/")]


def _newly_written(ledger: Ledger, repository: Repository) -> Iterator[tuple[str, Status]]:
    """Yield each file in which the call itself has put a credential, with its status by now."""
    for path, content in ledger.contents.items():
        is_ours = UNKNOWN not in path and is_within(path, repository.root)
        if is_ours and holds_credential(content.text) and (status := repository.status(path)):
            yield path, "changed" if status in ("clean", "staged") else status


def _fits(name: str, patterns: Sequence[str]) -> bool:
    return any(globs.fits(name, pattern) for pattern in patterns)


def _newly_ignored(ledger: Ledger, root: str) -> Iterator[str]:
    """Yield globs for the lines that the call itself has put in a `.gitignore`."""
    for path, content in ledger.contents.items():
        if path.endswith("/.gitignore") or path == f"{root}/.git/info/exclude":
            folder = re.sub(r"/\.git(?:ignore|/info/exclude)\Z", "", path)
            for line in content.text.split():
                pattern = line.removeprefix("**/").strip("/")
                yield from (f"{folder}/{pattern}", f"{folder}/*/{pattern}")


def _is_ignored(path: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(place, pattern) for pattern in patterns for place in lineage(path))


def _comes_after(command: GitCommand, subcommands: Collection[str]) -> bool:
    runs = (effect for effect in command.call.ledger.effects if isinstance(effect, Run))
    earlier = (run for run in runs if run.program == "git" and run.command is not command.call.argv)
    return any(name in subcommands for run in earlier for name in run.subcommand[:1])
