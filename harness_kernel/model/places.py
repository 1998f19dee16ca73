"""Where a path lies: in the project, in a scratch folder, or under a pattern."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from attrs import frozen

from .paths import below, is_within
from .patterns import PathPattern, PathSet, fits_glob, folded
from .words import UNKNOWN

if TYPE_CHECKING:
    from .host import Host
    from .policy import Policy
    from .workspace import Workspace

SCRATCH = (
    "/tmp",
    "/var/tmp",
    "/private/tmp",
    "/private/var/tmp",
    "~/.cache",
    "~/.claude/plans",
    "~/.claude/projects/*/memory",
)


# With slots, cached properties would slow down the reading of every field.
@frozen(eq=False, repr=False, slots=False)
class Project:
    """All that stays the same from one call to the next."""

    workspace: Workspace
    #: The enclosing git work tree, or else the folder that the guard was given.
    root: str
    #: The folder of `harness.toml`.
    anchor: str
    policy: Policy
    hosts: Mapping[str, Host]
    #: The files of the guard itself and of its plugins.
    guard_files: tuple[str, ...] = ()
    #: Absolute patterns: `SCRATCH` and the temp folder, with their symlinks resolved.
    scratch: tuple[str, ...] = ()

    @cached_property
    def host_settings(self) -> tuple[str, ...]:
        return tuple(pattern for host in self.hosts.values() for pattern in host.settings)

    @cached_property
    def hosts_by_program(self) -> Mapping[str, Sequence[Host]]:
        names = {name for host in self.hosts.values() for name in host.programs}
        return {name: [h for h in self.hosts.values() if name in h.programs] for name in names}

    @cached_property
    def policy_paths(self) -> Mapping[str, PathSet]:
        protect = self.policy.protect
        lists = {name: getattr(protect, name) for name in ("secrets", "deny", "ask", "warn")}
        lists["scratch"] = self.policy.scratch
        return {name: PathSet(patterns, from_policy=True) for name, patterns in lists.items()}


class Places:
    """The project as one call sees it. Work trees come and go, so each call has its own."""

    def __init__(self, project: Project, cwd: str) -> None:
        self.project, self.cwd, self.home = project, cwd, project.workspace.home
        self._found: Sequence[str] = ()

    @property
    def _worktrees(self) -> Sequence[str]:
        self._found = self._found or self.project.workspace.worktrees(self.project.root)
        return self._found

    @property
    def roots(self) -> Sequence[str]:
        """The work trees that count as the project. From a linked one, the main one does not."""
        linked = self._worktrees[1:]
        for root in linked:
            if is_within(self.cwd, root) or is_within(self.project.root, root):
                return linked
        return self._worktrees

    def root_of(self, path: str) -> str | None:
        """The root of the project's work tree that holds the path."""
        root = self._worktree_of(path)
        return root if root in self.roots else None

    def _worktree_of(self, path: str) -> str | None:
        deepest = None
        for root in self._worktrees:
            if is_within(path, root) and len(root) > len(deepest or ""):
                deepest = root
        return deepest

    def in_scratch(self, path: str) -> bool:
        if self.match(self.project.policy_paths["scratch"], path):
            return True
        # A temp folder that holds the project or home does not make them scratch.
        holders = [folder for folder in (self.home, *self._worktrees) if is_within(path, folder)]
        deepest = max((folder.count("/") for folder in holders), default=0)
        return any(
            pattern.count("/") > deepest
            and fits_glob("/".join(path.split("/")[: pattern.count("/") + 1]), pattern)
            for pattern in self.project.scratch
        )

    def match(self, paths: PathSet, path: str, is_folder: bool | None = None) -> str | None:
        """The first pattern of a set that the path fits."""
        lowered = folded(self._with_root(paths, path))
        for pattern in paths.patterns:
            if pattern.needle in lowered:
                tail = self._tail(path, pattern, paths.from_policy)
                names = list(filter(None, folded(tail or "").split("/")))
                if tail is not None and pattern.matches(
                    names, is_folder, files_only=paths.files_only
                ):
                    return pattern.text
        return None

    def may_match(self, paths: PathSet, text: str) -> bool:
        return paths.may_match(self._with_root(paths, text))

    def _with_root(self, paths: PathSet, text: str) -> str:
        """A policy above the project may name its root, for which a linked work tree stands in."""
        return f"{self.project.root}/{text}" if paths.from_policy else text

    def _tail(self, path: str, pattern: PathPattern, from_policy: bool) -> str | None:
        """The part of a path that the pattern is matched against."""
        if pattern.in_home:
            return below(path, self.home) if is_within(path.lower(), self.home.lower()) else None
        if pattern.absolute or path.startswith(UNKNOWN):
            return path
        root = self._worktree_of(path)
        if not from_policy:
            return below(path, root) if root else path
        # A policy holds for the same place in each work tree.
        path = f"{self.project.root.rstrip('/')}/{below(path, root)}" if root else path
        anchor = self.project.anchor
        return below(path, anchor) if is_within(path.lower(), anchor.lower()) else None
