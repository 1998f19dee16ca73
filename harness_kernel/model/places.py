"""Where a path lies: in the project, in a scratch folder, or under a pattern."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from .host import Hosts
from .paths import below, expand_home, is_within, resolve
from .patterns import PathPattern, PathSet, fits_glob, folded
from .rebuildable import REBUILDABLE_FOLDERS
from .visit import Visit
from .words import UNKNOWN, is_known
from .workspace import Workspace

SCRATCH = (
    "/tmp",
    "/var/tmp",
    "/private/tmp",
    "/private/var/tmp",
    "~/.cache",
    "~/.claude/plans",
    "~/.claude/projects/*/memory",
    "~/.claude/agent-memory",
    "~/.codex/memories",
    "~/.copilot/session-state/*/files",
    "~/.copilot/session-state/*/plan.md",
    "~/.cursor/plans",
    "~/.gemini/tmp/*/plans",
    "~/.gemini/tmp/*/*/plans",
    "~/.local/share/opencode/plans",
    "/var/folders/*/*/T",
    "/private/var/folders/*/*/T",
)
#: The scratch folders that hold an agent's memory and plans, which last.
_NOTES = r"/\.(?!cache/)[^/]+/(?:.*/)?(?:(?:agent-)?memory|memories|plans|plan\.md)(?:/|\Z)"
#: So many of a folder's entries are looked at, the shallowest first, for what a pattern protects.
MAX_CONTENTS = 10_000


def is_agents_note(scratch_path: str, home: str) -> bool:
    """Whether a path in a scratch folder is part of an agent's memory or plans."""
    return is_within(scratch_path, home) and bool(re.match(_NOTES, scratch_path[len(home) :]))


class Project:
    """All that stays the same from one call to the next."""

    def __init__(
        self,
        workspace: Workspace,
        root: str,
        anchor: str,
        hosts: Hosts,
        find_guard_files: Callable[[], Iterable[str]] = tuple,
        is_void: bool = False,
    ) -> None:
        self.workspace = workspace
        #: The enclosing git work tree, or else the folder that the guard was given.
        self.root = root
        #: The folder of `harness.toml`.
        self.anchor = anchor
        self.hosts = hosts
        #: The agent stands in a folder such as home, which is too wide to count as a project.
        self.is_void = is_void
        self._find_guard_files = find_guard_files

    @cached_property
    def guard_files(self) -> tuple[str, ...]:
        """The files and folders of the guard itself, its policies and its plugins."""
        return tuple(self._find_guard_files())

    @cached_property
    def scratch(self) -> tuple[str, ...]:
        """Absolute patterns: `SCRATCH` and the temp folder, with their symlinks resolved."""
        workspace = self.workspace
        patterns = (expand_home(each, workspace.home) for each in (*SCRATCH, workspace.temp))
        return tuple(dict.fromkeys(resolve(workspace, "/", each)[0] for each in patterns))

    @cached_property
    def scratch_starts(self) -> tuple[str, ...]:
        """How any path in a scratch folder starts, in lower case."""
        return tuple(re.split(r"[*?[]", pattern)[0].lower() for pattern in self.scratch)


class Places:
    """The project as one call sees it. Work trees come and go, so each call has its own."""

    def __init__(self, project: Project, cwd: str) -> None:
        self.project, self.cwd, self.home = project, cwd, project.workspace.home
        self._found: Sequence[str] = ()
        self.workspace = Visit(project.workspace)
        self._contents: dict[str, list[tuple[str, bool]]] = {}

    @property
    def _worktrees(self) -> Sequence[str]:
        if not (self._found or self.project.is_void):
            self._found = self.project.workspace.worktrees(self.project.root)
        return self._found

    @property
    def roots(self) -> Sequence[str]:
        """The work trees that count as the project. From a linked one, the main one does not."""
        linked = self._worktrees[1:]
        for root in linked:
            if is_within(self.cwd, root) or is_within(self.project.root, root):
                return linked
        return self._worktrees

    @property
    def guard_files(self) -> tuple[str, ...]:
        """The project's guard files, and the copy of each in every work tree."""
        return self._guard_files_in_each if len(self._worktrees) > 1 else self.project.guard_files

    @cached_property
    def _guard_files_in_each(self) -> tuple[str, ...]:
        files, trees = self.project.guard_files, self._worktrees
        names = [below(file, root) for file in files if (root := self._worktree_of(file))]
        copies = (f"{root}/{name}" for root in trees for name in names if name)
        return tuple(dict.fromkeys((*files, *copies)))

    def root_of(self, path: str) -> str | None:
        """The root of the project's work tree that holds the path."""
        root = self._worktree_of(path)
        return root if len(self._found) < 2 or root in self.roots else None

    def _worktree_of(self, path: str) -> str | None:
        deepest = None
        for root in self._worktrees:
            if is_within(path, root) and len(root) > len(deepest or ""):
                deepest = root
        return deepest

    def in_main_tree(self, path: str) -> str:
        """The same place in the work tree that the guard was given: a policy holds in each."""
        root = self._worktree_of(path)
        if root is None or root == self.project.root:
            return path
        if path == root:
            return self.project.root
        return f"{self.project.root.rstrip('/')}/{below(path, root)}"

    def in_scratch(self, path: str) -> bool:
        if not path.lower().startswith(self.project.scratch_starts):
            return False
        # A temp folder that holds the project or home does not make them scratch.
        holders = [folder for folder in (self.home, *self._worktrees) if is_within(path, folder)]
        deepest = max((folder.count("/") for folder in holders), default=0)
        return any(
            pattern.count("/") > deepest
            and fits_glob("/".join(path.split("/")[: pattern.count("/") + 1]), pattern)
            for pattern in self.project.scratch
        )

    def match(self, paths: PathSet, path: str, is_folder: bool | None, anchor: str | None) -> bool:
        """Whether the path fits. With an anchor, relative patterns hold only below that folder."""
        # A policy above the project may name its root, for which a linked work tree stands in.
        lowered = folded(f"{self.project.root}/{path}" if anchor else path)
        for pattern in paths._patterns:
            if pattern.needle in lowered:
                names = self._names(path, pattern, anchor)
                if names is not None and pattern.matches(
                    names, is_folder, files_only=paths._files_only
                ):
                    return True
        return False

    def is_on_the_way(self, paths: PathSet, folder: str, anchor: str | None) -> bool:
        """Whether a pattern spells out the folder, as `sdk/generated/**` does `sdk`."""
        ways = ((pattern, self._names(folder, pattern, anchor)) for pattern in paths._patterns)
        return any(names and pattern.lies_below(names) for pattern, names in ways)

    def holds_match(self, paths: PathSet, folder: str, anchor: str | None, name: str = "") -> bool:
        """Whether something that is below the folder now fits, rebuildable output aside.

        With `name`, a glob, only what has such a name counts.
        """
        if not self._may_hold(paths, folder, anchor):
            return False
        if folder not in self._contents:
            self._contents[folder] = list(islice(self._walk(folder), MAX_CONTENTS))
        contents = self._contents[folder]
        if name:
            contents = [each for each in contents if fits_glob(each[0].rpartition("/")[2], name)]
        return any(self.match(paths, path, is_folder, anchor) for path, is_folder in contents)

    def _may_hold(self, paths: PathSet, folder: str, anchor: str | None) -> bool:
        """Relative patterns hold only in the project, so a folder beside it needs no search."""
        if anchor is None or any(each.in_home or each.absolute for each in paths._patterns):
            return True
        folder, bases = folder.lower(), map(str.lower, (anchor, *self._worktrees))
        return any(is_within(folder, base) or is_within(base, folder) for base in bases)

    def _walk(self, top: str) -> Iterator[tuple[str, bool]]:
        workspace = self.project.workspace
        pending = deque([top] if is_known(top) and workspace.kind(top) == "folder" else [])
        while pending:
            folder = pending.popleft()
            name = folder.rpartition("/")[2]
            if name == ".git" or name in REBUILDABLE_FOLDERS:
                continue
            for entry, kind in workspace.kinds_in(folder).items():
                path = f"{folder.rstrip('/')}/{entry}"
                yield path, kind == "folder"
                if kind == "folder":
                    pending.append(path)

    def _names(self, path: str, pattern: PathPattern, anchor: str | None) -> list[str] | None:
        tail = self._tail(path, pattern, anchor)
        return None if tail is None else list(filter(None, folded(tail).split("/")))

    def _tail(self, path: str, pattern: PathPattern, anchor: str | None) -> str | None:
        """The part of a path that the pattern is matched against."""
        if pattern.in_home:
            return below(path, self.home) if is_within(path.lower(), self.home.lower()) else None
        if pattern.absolute or path.startswith(UNKNOWN):
            return path
        if anchor is None:
            root = self._worktree_of(path)
            return below(path, root) if root else path
        path = self.in_main_tree(path)
        return below(path, anchor) if is_within(path.lower(), anchor.lower()) else None
