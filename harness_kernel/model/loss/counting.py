"""Walks a call's effects in order, and counts the work that each would destroy."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence

from .. import rebuildable
from ..effect import Effect
from ..effects import Delete, Discard, PathEffect, Run, Write
from ..paths import below, is_within
from ..places import Places, is_agents_note
from ..repository import NOT_IN_GIT, UNCOMMITTED, UNTRACKED, Status
from ..words import SOME_NAME, UNKNOWN, is_known
from . import globs
from .discards import Discards
from .moves import Moves
from .staleness import makes_stale, only_moves_own_branch, only_prunes, only_shuffles
from .survey import MAX_ENTRIES, NOT_FILES, Query, Survey
from .tally import MAX_FILES, Tally, destroys

#: How the paths that `find` picks go on from the folder that it starts in.
_FOUND = f"/{SOME_NAME}/"
#: Of untracked files, no more is saved on a guess, or a folder of data would make it fail and ask.
_MAX_PRESUMED_FILES, _MAX_PRESUMED_BYTES = 1_000, 20_000_000
#: The folders of the system's software, in lower case. The guard must deny a delete of each.
_SOFTWARE = (
    r"/(?:bin|lib|lib64|nix|sbin|snap|usr|applications|library|system)"
    r"|/[a-z]:/(?:windows|program files|program files \(x86\))"
)


class Count:
    """The count of one call, which follows its moves and its changes to git's state."""

    def __init__(self, places: Places, is_scratch: Callable[[str], bool]) -> None:
        self._survey = Survey(places.workspace, places.project.root)
        self._cwd, self._is_scratch = places.cwd, is_scratch
        self._moves = Moves()
        self._discards: dict[str, Discards] = {}
        #: The first command that has changed git's state, and the latest of any kind.
        self._stale_after: Run | None = None
        self._run: Run | None = None
        #: Git's state has changed in a way that may bring in work which no file shows.
        self._has_lost_track = False
        #: The branches that it has moved. None once it may have changed any ref.
        self._moved_branches: set[str | None] | None = set()
        #: It may have taken away the record of a remote's branch.
        self._has_pruned = False
        self._new_ignores = False
        #: Each move, by the identity of its command and by its source.
        self._moved: set[tuple[int, str | None]] = set()
        self._transfers: set[object] = set()
        #: The identity of each command that deletes far more than could be saved.
        self._sweeping: set[int] = set()

    def through(self, effects: Sequence[Effect]) -> Iterator[tuple[int, Tally]]:
        """Yield the identity of each destroying effect, with what it destroys."""
        left = {(id(e.command), e.path) for e in effects if isinstance(e, Delete) and e.moved}
        self._moved = {(id(e.command), e.origin) for e in effects if isinstance(e, Write)} & left
        self._sweeping = {id(effect.command) for effect in effects if self._sweeps(effect)}
        self._survey.prepare(filter(self._may_be_work, self._whole_targets(effects)))
        listed: set[str] = set()
        for effect in effects:
            is_repeat = self._is_repeat(effect)
            if destroys(effect):
                tally = Tally(is_known=len(listed) <= MAX_FILES)
                if tally.is_known and not is_repeat:
                    self._count(effect, tally)
                listed |= tally.files
                yield id(effect), tally
            if not is_repeat:
                self._note(effect)

    def _sweeps(self, effect: Effect) -> bool:
        """Whether it deletes home, or a whole folder of the system's software."""
        if not (isinstance(effect, Delete) and effect.recursive and self._loses_path(effect)):
            return False
        is_software = effect.is_folder and re.fullmatch(_SOFTWARE, effect.path.lower())
        return bool(is_software) or is_within(self._survey.workspace.home, effect.path)

    def _whole_targets(self, effects: Sequence[Effect]) -> Iterator[str]:
        for effect in effects:
            match effect:
                case Write(replaces=True, is_folder=False):
                    yield effect.path
                case Delete() if (
                    self._loses_path(effect) and id(effect.command) not in self._sweeping
                ):
                    yield effect.path
                case Discard(what="changes"):
                    yield from (f"{effect.root}/{name}" for name in effect.names if name)

    def _loses_path(self, delete: Delete) -> bool:
        is_moved = (id(delete.command), delete.path) in self._moved
        return not is_moved and (delete.recursive or not delete.is_folder)

    def _is_repeat(self, effect: Effect) -> bool:
        """A move may be reached in several states, and must not overwrite its own result."""
        if not (isinstance(effect, Write) and effect.origin and effect.span):
            return False
        transfer = effect.span, effect.origin, effect.path
        is_repeat = transfer in self._transfers
        self._transfers.add(transfer)
        return is_repeat

    def _note(self, effect: Effect) -> None:
        if isinstance(effect, Run):
            self._run = effect
            if makes_stale(effect):
                self._stale_after = self._stale_after or effect
                self._has_lost_track |= not only_shuffles(effect)
                self._note_refs(effect)
        elif isinstance(effect, Write | Delete):
            self._new_ignores |= effect.path.endswith(("/.gitignore", "/.git/info/exclude"))
        if isinstance(effect, Write) and (id(effect.command), effect.origin) in self._moved:
            is_refused = not effect.replaces and self._survey.workspace.kind(effect.path)
            if effect.origin and not is_refused:
                self._moves.move(effect.origin, effect.path)

    def _note_refs(self, run: Run) -> None:
        prunes = only_prunes(run)
        self._has_pruned |= prunes or run.has("prune")
        if self._moved_branches is not None and only_moves_own_branch(run):
            self._moved_branches.add(run.branch)
        elif not prunes:
            self._moved_branches = None

    def _is_stale(self, effect: Effect) -> bool:
        if isinstance(effect, Discard) and effect.what == "branch" and not effect.source:
            moved, is_named = self._moved_branches, all(map(is_known, effect.names))
            if moved is not None and is_named and moved.isdisjoint((*effect.names, "HEAD")):
                return False
        return self._stale_after is not None and self._stale_after.command is not effect.command

    def _may_be_work(self, path: str) -> bool:
        if not is_known(path) or f"{path}/".startswith(NOT_FILES):
            return False
        return not self._is_scratch(path) or is_agents_note(path, self._survey.workspace.home)

    def _count(self, effect: Effect, tally: Tally) -> None:
        if isinstance(effect, Discard):
            self._discard(effect, tally)
        elif isinstance(effect, Delete):
            self._delete(effect, tally)
        elif isinstance(effect, Write):
            self._replace(effect, tally)
        if self._is_stale(effect) and (self._has_lost_track or tally.files or tally.commits):
            tally.is_known = False

    def _discard(self, discard: Discard, tally: Tally) -> None:
        root = discard.root
        repository = self._survey.repository(root) if is_known(root) else None
        if repository is None:
            tally.is_known = False
            return
        checkout = self._survey.workspace.checkout(root)
        has_switched = bool(self._run and checkout and self._run.branch != checkout.branch)
        if root not in self._discards:
            self._discards[root] = Discards(repository, self._survey, self._moves)
        self._discards[root].count(
            discard,
            tally,
            is_stale=self._is_stale(discard),
            new_ignores=self._new_ignores or has_switched,
            has_pruned=self._has_pruned,
        )
        self._new_ignores |= any(path.endswith("/.gitignore") for path in tally.files)

    def _delete(self, delete: Delete, tally: Tally) -> None:
        run = self._run
        by_git = run and run.command is delete.command and run.program == "git"
        if self._loses_path(delete) and not by_git:  # `git rm` has a `Discard` of its own
            self._lose(delete, tally, deep=delete.recursive)

    def _replace(self, write: Write, tally: Tally) -> None:
        if write.origin == write.path:
            return
        folder, name = posixpath.split(write.path)
        if write.origin and self._is_unmatched_glob(write.origin):
            tally.is_known = False
            self._guess(folder, f"/{name}", self._statuses(write) - {"ignored"}, tally)
        elif write.recursive and write.origin and is_known(write.origin + write.path):
            self._search(list(self._overwritten(write.origin, write.path, tally)), write, tally)
        elif write.recursive and write.is_folder and write.origin is None:
            self._presume_changes(write.path, tally)
        else:
            self._lose(write, tally, deep=write.recursive and write.origin is not None)

    def _is_unmatched_glob(self, path: str) -> bool:
        """As in `cp new/* .`, where the call itself fills that folder."""
        is_glob = "*" in posixpath.basename(path)
        return is_glob and is_known(path) and not self._survey.workspace.kind(path)

    def _presume_changes(self, folder: str, tally: Tally) -> None:
        """An archive that cannot be read may hold any file that is in the folder."""
        if not self._may_be_work(folder):
            return
        changed, untracked = Tally(), Tally()
        self._survey.search([folder], Query({"changed"}), changed)
        if self._survey.root_of(folder):  # outside git, that search has found every file
            self._survey.aside().search([folder], Query(UNTRACKED), untracked)
        tally.presumed |= changed.files | {*self._small(untracked.files)}

    def _small(self, files: set[str]) -> Iterator[str]:
        """Those that are cheap to save, from the top folder down."""
        room = _MAX_PRESUMED_BYTES
        for path in sorted(files, key=lambda path: (path.count("/"), path))[:_MAX_PRESUMED_FILES]:
            content = self._survey.workspace.read(path)
            room -= len(content or b"")
            if room < 0:
                return
            if content is not None:
                yield path

    def _overwritten(self, source: str, target: str, tally: Tally) -> Iterator[str]:
        """The places that a copy of a folder would fill with a file, where there is one already."""
        workspace, pending = self._survey.workspace, [(source, target)]
        for count, (source, target) in enumerate(pending):
            if count > MAX_ENTRIES:
                tally.is_cut_short = True
                return
            if not any(map(workspace.kind, self._moves.origins_of(target))):
                continue
            origins = self._moves.origins_of(source)
            names = {name for origin in origins for name in workspace.entries(origin)}
            if not rebuildable.is_always_output(posixpath.basename(target)):
                pending += ((f"{source}/{name}", f"{target}/{name}") for name in sorted(names))
            if not names and workspace.kind(target) != "folder":
                yield target
            elif not names and not any(map(workspace.kind, origins)):
                # The call makes the source, so it may hold a file of any name.
                self._search([target], None, tally, deep=True)
                tally.is_known = False

    def _lose(self, effect: PathEffect, tally: Tally, *, deep: bool) -> None:
        takes_home = deep and is_within(self._survey.workspace.home, effect.path)
        if takes_home or id(effect.command) in self._sweeping:
            tally.is_cut_short = True  # to look through it would only hold up the refusal
            return
        if is_known(effect.path):
            self._search([effect.path], effect, tally, deep=deep)
            return
        tally.is_known = False
        if _FOUND in effect.path and UNKNOWN not in effect.path:
            if not _finds_only_empty(effect):
                start, _, picked = effect.path.partition(_FOUND)
                self._guess(start or "/", f"*/{picked}", self._statuses(effect), tally)
        elif effect.piped and effect.path.startswith(UNKNOWN):
            cwd = self._run.cwd if self._run else self._cwd
            start = (is_known(cwd) and self._survey.root_of(cwd)) or cwd
            self._guess(start, effect.path, self._statuses(effect) - {"ignored"}, tally)
        elif effect.piped or isinstance(effect, Delete):
            start = effect.path.partition(UNKNOWN)[0].rpartition("/")[0]
            self._guess(start, f"/{below(effect.path, start)}", self._statuses(effect), tally)

    def _statuses(self, effect: Effect | None) -> frozenset[Status]:
        return UNCOMMITTED if effect and self._is_stale(effect) else NOT_IN_GIT

    def _search(
        self, places: Sequence[str], effect: Effect | None, tally: Tally, *, deep: bool = False
    ) -> None:
        """Count the work that is at the places by now, and with `deep` all below them."""
        wanted = set(places)
        folders = tuple(f"{place}/" for place in places) if deep else ()

        def takes(path: str) -> bool:
            place = self._moves.place_of(path)
            return place in wanted or place.startswith(folders)

        kind = self._survey.workspace.kind
        origins = (origin for place in places for origin in self._moves.origins_of(place))
        paths = [o for o in origins if self._may_be_work(o) and (deep or kind(o) != "folder")]
        is_delete = isinstance(effect, Delete)
        query = Query(self._statuses(effect), takes, "removed" if is_delete else "entered")
        self._survey.search(paths, query, tally)

    def _guess(self, start: str, glob: str, statuses: frozenset[Status], tally: Tally) -> None:
        """Count the work below a folder that a partly unknown path may name."""
        if not (start and self._may_be_work(start)) or rebuildable.is_always_output(glob):
            return

        def takes(path: str) -> bool:
            place = self._moves.place_of(path)
            name = f"/{below(place, start)}"
            return is_within(place, start) and globs.fits(name.lower(), glob.lower())

        self._survey.search(self._moves.origins_of(start), Query(statuses, takes, "entered"), tally)
        # To run out of entries is no sign that anything is at risk, if no file has fitted.
        tally.is_cut_short &= bool(tally.files)


def _finds_only_empty(effect: Effect) -> bool:
    """Whether its path comes from `find -empty`, which is given no other choice."""
    sources = (source for word in effect.command for source in getattr(word, "sources", ()))
    commands = (effect.command, *(source.command for source in sources))
    return any("-empty" in words and {"-o", "-not", "!"}.isdisjoint(words) for words in commands)
