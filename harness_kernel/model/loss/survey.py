"""Which of the files at some paths are work: neither held by git, nor rebuildable."""

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from .. import rebuildable
from ..paths import below, is_within
from ..repository import NOT_IN_GIT, UNCOMMITTED, UNTRACKED, Repository, Status
from ..workspace import Workspace
from .tally import Tally

#: So many entries of folders are looked at for one call.
MAX_ENTRIES = 20_000
#: Git is asked about so many repositories. In any others, every file counts as work.
MAX_REPOSITORIES = 12
#: What lies below these is not content, and merely to read it may act.
NOT_FILES = ("/dev/", "/proc/", "/sys/")


class Query(NamedTuple):
    """Which of the work at some paths an effect would destroy."""

    statuses: Collection[Status]
    takes: Callable[[str], bool] = lambda path: True
    #: What becomes of a repository that lies below the paths.
    nested: Literal["spared", "entered", "removed"] = "spared"


class Survey:
    """Searches the files as they are before one call. It asks git only about paths that exist."""

    def __init__(self, workspace: Workspace, project: str) -> None:
        self.workspace = workspace
        self._project = project
        self._entries_left = MAX_ENTRIES
        self._repositories: dict[str, Repository | None] = {}
        self._output: dict[tuple[str, Status], bool] = {}
        #: Of each folder that has been listed, whether it holds one of the `MARKERS`.
        self._is_marked: dict[str, bool] = {}

    def aside(self) -> "Survey":
        """Return one that shares git's answers, and has a limit of entries to itself."""
        other = Survey(self.workspace, self._project)
        other._repositories = self._repositories
        return other

    def root_of(self, folder: str) -> str | None:
        """The root of the git work tree that holds the folder."""
        checkout = self.workspace.checkout(folder)
        return checkout.root if checkout else None

    def repository(self, root: str) -> Repository | None:
        if root not in self._repositories and len(self._repositories) < MAX_REPOSITORIES:
            self._repositories[root] = self.workspace.repository(root)
        return self._repositories.get(root)

    def prepare(self, paths: Iterable[str]) -> None:
        """Ask git about all of the paths at once, ahead of a search for each."""
        for root, group in self._by_root(paths).items():
            if root and (repository := self.repository(root)):
                repository.statuses(*group, among=NOT_IN_GIT)

    def search(self, paths: Iterable[str], query: Query, tally: Tally) -> None:
        """Add the work at or below the paths to the tally."""
        for root, group in self._by_root(paths).items():
            if root is None:
                for path in group:
                    self._walk(path, "untracked", query, tally)
            elif query.nested == "removed" and root in group:
                self._enter(root, query, tally)
            elif query.nested == "removed" and f"{root}/.git" in group:
                self._history(root, f"{root}/.git", query, tally)
            else:
                self._ask(root, group, query, tally)

    def _by_root(self, paths: Iterable[str]) -> dict[str | None, list[str]]:
        """Those of the paths that could hold work, by their work tree."""
        groups: dict[str | None, list[str]] = {}
        for path in paths:
            if kind := self.workspace.kind(path):
                root = self.root_of(path if kind == "folder" else posixpath.dirname(path))
                if not rebuildable.is_always_output(below(path, root or self._base(path))):
                    groups.setdefault(root, []).append(path)
        return groups

    def _base(self, path: str) -> str:
        """The folder whose own name, and those above it, say nothing of a path outside git."""
        for base in (self._project, self.workspace.home):
            if is_within(path, base):
                return base
        return "/"

    def _ask(self, root: str, paths: Sequence[str], query: Query, tally: Tally) -> None:
        paths = [path for path in paths if not is_within(path, f"{root}/.git")]
        repository = self.repository(root)
        statuses = repository.statuses(*paths, among=query.statuses) if repository else None
        if statuses is None:
            tally.is_known = False
            if repository:
                tally.presumed |= self._every_file(paths, query).files
            elif root not in self._repositories:
                self._add_every_file(paths, query, tally)
            return
        for path, status in statuses.items():
            self._walk(path, status, query, tally, root)
            if tally.is_cut_short:
                return

    def _walk(
        self, top: str, status: Status, query: Query, tally: Tally, root: str | None = None
    ) -> None:
        """Add a file, or the files of a folder that git does not look into."""
        kind = self.workspace.kind(top)
        if kind != "folder":
            self._add_file(top, kind is not None, status, query, tally, root)
            return
        pending = [top]
        while pending and not tally.is_cut_short:
            pending += self._look_into(pending.pop(), status, query, tally, root)

    def _look_into(
        self, folder: str, status: Status, query: Query, tally: Tally, root: str | None
    ) -> list[str]:
        """Add the files of one folder, and return the folders in it that are yet to be searched."""
        base, start = root or self._base(folder), _with_slash(folder)
        from_base = below(start, base)
        if start.startswith(NOT_FILES) or rebuildable.is_always_output(from_base):
            return []
        kinds = self.workspace.kinds_in(folder)
        self._is_marked[folder] = not kinds.keys().isdisjoint(rebuildable.MARKERS)
        if status in UNTRACKED and self._is_output_folder(folder, status, base, root):
            self._presume_databases((start + name for name in kinds), query, tally)
            return []
        if folder != root and ".git" in kinds and self.root_of(folder) == folder:
            self._enter(folder, query, tally)
            return []
        folders = []
        for name in self._within_limit(kinds, tally):
            path = start + name
            if name == ".git" and folder == root:
                continue
            if kinds[name] == "folder":
                folders.append(path)
            elif query.takes(path) and not _is_output_by_name(from_base + name, status):
                tally.add(path)
        return folders

    def _add_file(
        self, path: str, exists: bool, status: Status, query: Query, tally: Tally, root: str | None
    ) -> None:
        if not query.takes(path):
            return
        if exists and not self._is_output_file(path, status, root):
            tally.add(path)
        elif exists:
            self._presume_databases([path], query, tally)
        elif status == "staged":
            tally.is_known = False  # only the index has it, so there is no file to list

    def _presume_databases(self, output: Iterable[str], query: Query, tally: Tally) -> None:
        """One among build output may hold the only records. It is saved, and decides nothing."""
        for path in output:
            is_database = path.endswith(rebuildable.DATABASES) and query.takes(path)
            if is_database and not rebuildable.is_always_output(below(path, self._base(path))):
                tally.presumed.add(path)

    def _within_limit(self, names: Collection[str], tally: Tally) -> list[str]:
        """Those of a folder's entries that may still be looked at, in order."""
        room = MAX_ENTRIES if self._entries_left > 0 else 0
        self._entries_left -= len(names)
        if not room or len(names) > room:
            tally.is_cut_short = True
        return sorted(names)[:room]

    def _enter(self, root: str, query: Query, tally: Tally) -> None:
        """Search a repository that lies below what an effect names."""
        if query.nested == "removed":
            self._ask(root, [root], query._replace(statuses=UNCOMMITTED), tally)
            self._history(root, root, query, tally)
        elif query.nested == "entered":
            self._ask(root, [root], query, tally)

    def _history(self, root: str, removed: str, query: Query, tally: Tally) -> None:
        """With its `.git` a repository loses the commits that no remote has. Then all is work."""
        if self.workspace.kind(f"{root}/.git") != "folder":
            return  # a linked work tree or a submodule, whose commits are kept elsewhere
        repository = self.repository(root)
        if repository and repository.is_pushed() is False:
            self._add_every_file([removed], query, tally)

    def _add_every_file(self, paths: Sequence[str], query: Query, tally: Tally) -> None:
        found = self._every_file(paths, query, with_git=query.nested == "removed")
        tally.is_cut_short |= found.is_cut_short
        for path in found.files:
            tally.add(path)

    def _every_file(self, paths: Sequence[str], query: Query, *, with_git: bool = False) -> Tally:
        """All that is not plainly rebuildable, with no word from git."""
        tally = Tally()
        for path in filter(query.takes, self._files(paths, tally, with_git)):
            tally.add(path)
        return tally

    def _files(self, paths: Sequence[str], tally: Tally, with_git: bool) -> Iterator[str]:
        pending = [(path, self.workspace.kind(path)) for path in paths]
        while pending and not tally.is_cut_short:
            path, kind = pending.pop()
            name = posixpath.basename(path)
            if rebuildable.is_always_output(name) or (name == ".git" and not with_git):
                continue
            if kind == "folder":
                kinds, start = self.workspace.kinds_in(path), _with_slash(path)
                pending += ((start + n, kinds[n]) for n in self._within_limit(kinds, tally))
            else:
                yield path

    def _is_output_file(self, path: str, status: Status, root: str | None) -> bool:
        base = root or self._base(path)
        if _is_output_by_name(below(path, base), status):
            return True
        folder = posixpath.dirname(path)
        return status in UNTRACKED and self._is_output_folder(folder, status, base, root)

    def _is_output_folder(self, folder: str, status: Status, base: str, root: str | None) -> bool:
        """Whether the untracked or ignored files at any depth of a folder are rebuildable."""
        unseen = []
        while len(folder) > len(base) and (folder, status) not in self._output:
            unseen.append(folder)
            folder = folder.rpartition("/")[0]
        is_output = self._output.get((folder, status), False)
        for folder in reversed(unseen):
            is_output = is_output or self._is_filled_by_a_tool(folder, status, root)
            self._output[folder, status] = is_output
        return is_output

    def _is_filled_by_a_tool(self, folder: str, status: Status, root: str | None) -> bool:
        if self._holds_marker(folder):
            return True
        name = folder.rpartition("/")[2]
        if not rebuildable.is_output_folder(name, ignored=status == "ignored"):
            return False
        # A package of the project's own may be called `build` too.
        repository = self.repository(root) if root else None
        tracked = repository.tracked(folder) if repository else ()
        return tracked is not None and all(path.endswith(rebuildable.KEEPERS) for path in tracked)

    def _holds_marker(self, folder: str) -> bool:
        if folder in self._is_marked:
            return self._is_marked[folder]
        return any(self.workspace.kind(f"{folder}/{name}") for name in rebuildable.MARKERS)


def _is_output_by_name(path: str, status: Status) -> bool:
    """Whether the relative path of a file settles it, whatever else its folders hold."""
    if status in UNTRACKED and rebuildable.is_output_file(path, ignored=status == "ignored"):
        return True
    return rebuildable.is_always_output(path)


def _with_slash(folder: str) -> str:
    return f"{folder.rstrip('/')}/"
