"""The work that git's discarding commands would destroy."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence

from ..effects import Discard
from ..paths import below, is_within, lineage
from ..repository import UNCOMMITTED, UNTRACKED, Repository, Status, Work
from ..words import is_known
from . import globs
from .moves import Moves
from .survey import Query, Survey
from .tally import Tally

_STASH = re.compile(r"(?:refs/)?stash@\{(\d{1,9})\}|(\d{1,9})")


class Discards:
    """Follows the discards of one call in one repository, in order."""

    def __init__(self, repository: Repository, survey: Survey, moves: Moves) -> None:
        self._repository, self._survey, self._moves = repository, survey, moves
        self._root = repository.root
        self._dropped_stashes: set[int] = set()
        self._left_branches: set[str] = set()
        #: The commits whose files have been put in the work tree, `.gitignore` among them.
        self._sources: set[str] = set()

    def count(
        self, discard: Discard, tally: Tally, *, is_stale: bool, new_ignores: bool, has_pruned: bool
    ) -> None:
        """Add what the discard would destroy to the tally.

        `is_stale` says that the call has changed git's state by now, `new_ignores` that it may
        have changed which files git ignores, and `has_pruned` that a remote's branch may be gone.
        Each widens the search.
        """
        match discard.what:
            case "changes":
                self._changes(discard, tally, is_stale)
            case "untracked" | "ignored":
                self._clean(discard, tally, is_stale, new_ignores)
            case "worktree":
                self._survey.search([self._root], Query(UNCOMMITTED, nested="removed"), tally)
            case "stash":
                self._stashes(discard, tally, is_stale)
            case "branch":
                self._branches(discard, tally, has_pruned)
        if not all(map(is_known, discard.names)) and (tally.files or tally.commits):
            tally.is_known = False

    def _changes(self, discard: Discard, tally: Tally, is_stale: bool) -> None:
        statuses: set[Status] = {"changed", "staged"} if discard.staged else {"changed"}
        if is_stale:
            statuses |= {"staged", "untracked"}
        self._search(discard, statuses, self._taker(discard), tally)
        if discard.source:
            self._sources.add(discard.source)
            in_the_way = list(self._in_the_way(discard, discard.source, tally))
            self._survey.search(in_the_way, Query(UNTRACKED, self._has_stayed), tally)

    def _in_the_way(self, discard: Discard, source: str, tally: Tally) -> Iterator[str]:
        """The paths that git does not track, and that the source's files would replace."""
        kind, takes = self._survey.workspace.kind, self._taker(discard)
        for start in self._starts(discard):
            if kind(start) != "folder":
                yield start
                continue
            incoming = self._files_in(source, start)
            tracked = None if incoming is None else self._repository.tracked(start)
            if incoming is None or tracked is None:
                tally.is_known = False
                return
            for path in filter(takes, sorted(set(incoming).difference(tracked))):
                there = next(filter(kind, lineage(path)))
                if there == path or kind(there) != "folder":
                    yield there

    def _files_in(self, source: str, folder: str) -> Sequence[str] | None:
        if not is_known(source):
            return None
        commit = source if source == "HEAD" else self._repository.commit(source)
        return self._repository.files_in(commit, folder) if commit else None

    def _clean(self, discard: Discard, tally: Tally, is_stale: bool, new_ignores: bool) -> None:
        takes, starts = self._taker(discard), self._starts(discard)
        reached: dict[str, bool] = dict.fromkeys(starts, True)

        def is_cleaned(path: str) -> bool:
            folder = posixpath.dirname(path)
            if not discard.recursive and folder not in reached:
                reached[folder] = self._is_entered(folder, discard)
            return (discard.recursive or reached[folder]) and takes(path)

        status: Status = "ignored" if discard.what == "ignored" else "untracked"
        self._search(discard, {status}, is_cleaned, tally)
        if is_stale or new_ignores or self._has_other_files():
            sure = len(tally.files)
            self._search(discard, UNCOMMITTED if is_stale else UNTRACKED, is_cleaned, tally)
            tally.is_known &= len(tally.files) == sure

    def _is_entered(self, folder: str, discard: Discard) -> bool:
        """Whether a clean without `-d` may look into the folder."""
        if discard.what == "ignored":  # `-X` picks ignored files out of untracked folders too
            return folder not in (self._repository.statuses(folder, among={"ignored"}) or {})
        tracked = self._repository.tracked(folder)
        return tracked is None or bool(tracked)

    def _has_other_files(self) -> bool:
        commit = self._repository.commit
        others = self._sources - {"HEAD"}
        return any(not is_known(name) or commit(name) != commit("HEAD") for name in others)

    def _search(
        self,
        discard: Discard,
        statuses: Collection[Status],
        takes: Callable[[str], bool],
        tally: Tally,
    ) -> None:
        def takes_in_place(path: str) -> bool:
            return self._has_stayed(path) and takes(path)

        def takes_after_a_move(path: str) -> bool:
            place = self._moves.place_of(path)
            return place != path and is_within(place, self._root) and takes(place)

        starts = [s for s in self._starts(discard) if self._is_ours(s)]
        query = Query(statuses, takes_in_place, "entered" if discard.nested else "spared")
        self._survey.search(starts, query, tally)
        if discard.nested and discard.what != "changes":
            self._remove_repositories(starts, statuses, takes, tally)
        # What git will make of a file in its new place is not known.
        arrived = {o for start in self._starts(discard) for o in self._moves.origins_of(start)}
        self._survey.search(arrived - {*starts}, Query(UNCOMMITTED, takes_after_a_move), tally)

    def _remove_repositories(
        self,
        starts: Sequence[str],
        statuses: Collection[Status],
        takes: Callable[[str], bool],
        tally: Tally,
    ) -> None:
        for path in self._repository.statuses(*starts, among=statuses) or {}:
            if path != self._root:
                self._survey.search([path], Query(statuses, takes, "removed"), tally)

    def _is_ours(self, path: str) -> bool:
        is_folder = self._survey.workspace.kind(path) == "folder"
        return self._survey.root_of(path if is_folder else posixpath.dirname(path)) == self._root

    def _has_stayed(self, path: str) -> bool:
        return self._moves.place_of(path) == path

    def _starts(self, discard: Discard) -> list[str]:
        """The paths below which the pathspecs can match."""
        names = dict.fromkeys(map(globs.known_folder, discard.names))
        return [posixpath.join(self._root, name).removesuffix("/") or "/" for name in names]

    def _taker(self, discard: Discard) -> Callable[[str], bool]:
        plain = {name for name in discard.names if not globs.is_glob(name)}
        wild = [name for name in discard.names if name not in plain]

        def takes(path: str) -> bool:
            name = below(path, self._root)
            if any(globs.fits(name, pattern) for pattern in discard.spared):
                return False
            is_named = "" in plain or not plain.isdisjoint(lineage(name))
            return is_named or any(globs.fits(name, pattern) for pattern in wild)

        return takes

    def _stashes(self, discard: Discard, tally: Tally, is_stale: bool) -> None:
        stashes = self._repository.stashes()
        if stashes is None:
            tally.is_known = False
            return
        left = [number for number in range(len(stashes)) if number not in self._dropped_stashes]
        named = _STASH.fullmatch(discard.names[0]) if discard.names else None
        if named and not is_stale:  # each drop renumbers the rest
            left = left[int(named[1] or named[2]) :][:1]
            self._dropped_stashes.update(left)
        tally.commits += (Work(self._root, "stash", f"stash@{{{n}}}", stashes[n]) for n in left)
        if is_stale:  # it may drop what the call itself has stashed
            self._survey.search([self._root], Query(("changed", "staged", "untracked")), tally)

    def _branches(self, discard: Discard, tally: Tally, has_pruned: bool) -> None:
        branches = self._repository.branches()
        keeping = self._kept_commit(discard, tally)
        if branches is None:
            tally.is_known = False
            return
        tips = {name: self._tip(name) or branches.get(name) for name in discard.names}
        if not all(map(is_known, tips)):
            checkout = self._survey.workspace.checkout(self._root)
            current = checkout.branch if checkout and not discard.source else None
            tips = {name: tip for name, tip in branches.items() if name != current}
        if not discard.source and None in tips.values():
            tally.is_known = False
        existing = {name: tip for name, tip in tips.items() if tip}
        if not existing:
            return
        self._left_branches.update(existing)
        if {*existing.values()} == {keeping} and not has_pruned:  # it stays where it is
            return
        orphans = self._repository.commits_only_on(
            *sorted(self._left_branches), keeping=keeping, pruned=has_pruned
        )
        tally.is_known &= orphans is not None and not (has_pruned and orphans)
        lost = {*(orphans or ())}
        tally.commits += (
            Work(self._root, "branch", name, tip) for name, tip in existing.items() if tip in lost
        )

    def _tip(self, name: str) -> str | None:
        return self._repository.commit(name) if name == "HEAD" else None

    def _kept_commit(self, discard: Discard, tally: Tally) -> str:
        """The commit that the branch is moved to, or "" if it is deleted or that is unknown."""
        if not discard.source:
            return ""
        commit = self._repository.commit(discard.source) if is_known(discard.source) else None
        tally.is_known &= bool(commit)
        return commit or ""
