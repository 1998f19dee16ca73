"""What a rule may know besides the effect that it is shown."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from attrs import frozen

from .effects import Effect, Fetch, PathEffect, Write, follow
from .paths import below, is_within
from .patterns import PathPattern, PathSet, folded
from .words import UNKNOWN

if TYPE_CHECKING:
    from .host import Host
    from .policy import Policy
    from .workspace import Workspace

Role = Literal["orchestrator", "worker", "reviewer", "delegator"]
Test = Callable[[Effect], bool]
Neighbours = Callable[[Effect], Iterable[Effect]]

PROTECTED_BRANCHES = ("main", "master")
SCRATCH = (
    "/tmp",
    "/var/tmp",
    "/private/tmp",
    "/private/var/tmp",
    "~/.cache",
    "~/.claude/plans",
    "~/.claude/projects/*/memory",
)


@frozen(eq=False, repr=False)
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


@frozen(eq=False, repr=False)
class Context:
    """The circumstances of one call."""

    project: Project
    cwd: str
    role: Role | None
    unattended: bool
    #: Everything that the call would do, in order.
    effects: Sequence[Effect]

    @property
    def policy(self) -> Policy:
        return self.project.policy

    @property
    def home(self) -> str:
        return self.project.workspace.home

    @cached_property
    def _worktrees(self) -> Sequence[str]:
        return self.project.workspace.worktrees(self.project.root)

    @cached_property
    def roots(self) -> Sequence[str]:
        """The work trees that count as the project. From a linked one, the main one does not."""
        linked = self._worktrees[1:]
        if any(is_within(here, root) for root in linked for here in (self.cwd, self.project.root)):
            return linked
        return self._worktrees

    def root_of(self, path: str) -> str | None:
        """The root of the project's work tree that holds the path."""
        root = self._worktree_of(path)
        return root if root in self.roots else None

    def _worktree_of(self, path: str) -> str | None:
        holders = [root for root in self._worktrees if is_within(path, root)]
        return max(holders, key=len) if holders else None

    def in_project(self, path: str) -> bool:
        return self.root_of(path) is not None

    def in_scratch(self, path: str) -> bool:
        if self.match(self.project.policy_paths["scratch"], path):
            return True
        # A temp folder that holds the project or home does not make them scratch.
        holders = [folder for folder in (self.home, *self._worktrees) if is_within(path, folder)]
        deepest = max((folder.count("/") for folder in holders), default=0)
        return any(
            pattern.count("/") > deepest
            and fnmatchcase("/".join(path.split("/")[: pattern.count("/") + 1]), pattern)
            for pattern in self.project.scratch
        )

    def protects_branch(self, branch: str | None) -> bool:
        patterns = (*PROTECTED_BRANCHES, *self.policy.protect.branches)
        return branch is not None and any(fnmatchcase(branch, pattern) for pattern in patterns)

    def matches(self, effect: PathEffect, *patterns: str) -> bool:
        """Whether the effect's path fits a pattern, written as in `harness.toml`."""
        paths = PathSet(patterns, from_policy=True)
        return any(self.match(paths, p, effect.is_folder) for p in (effect.path, effect.named))

    def match(self, paths: PathSet, path: str, is_folder: bool | None = None) -> str | None:
        """The first pattern of a set that the path fits."""
        lowered = folded(path)
        for pattern in paths.patterns:
            if pattern.needle in lowered:
                tail = self._tail(path, pattern, paths.from_policy)
                names = [name for name in folded(tail or "").split("/") if name]
                if tail is not None and pattern.matches(
                    names, is_folder, files_only=paths.files_only
                ):
                    return pattern.text
        return None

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

    @cached_property
    def uses_network(self) -> bool:
        return Fetch in map(type, self.effects)

    def downstream(self, effect: Effect) -> Iterator[Effect]:
        """Every effect that this one's data reaches, directly or not."""
        return follow(effect, self._consumers_of)

    def sink(self, effect: Effect, test: Test) -> Effect | None:
        """An effect downstream that passes the test. One walk for each test serves every effect."""
        return self._walk(test, lambda e: e.sources, "up", (Fetch,)).get(id(effect))

    def origin(self, effect: Effect, test: Test, *, through_files: bool = True) -> Effect | None:
        """As `sink`, but upstream."""
        ends = (Fetch,) if through_files else (Fetch, Write)
        return self._walk(test, self._consumers_of, "down", ends).get(id(effect))

    def _walk(
        self, test: Test, neighbours: Neighbours, way: str, ends: tuple[type[Effect], ...]
    ) -> Mapping[int, Effect]:
        """For each effect that is met on the way from one that passes the test, that one."""
        if (key := (test, way, ends)) not in self._walks:
            met = self._walks[key] = {}
            for start in filter(test, self.effects):
                pending = list(neighbours(start))
                while pending:
                    if id(effect := pending.pop()) not in met:
                        met[id(effect)] = start
                        pending += () if isinstance(effect, ends) else neighbours(effect)
        return self._walks[key]

    @cached_property
    def _walks(self) -> dict[object, dict[int, Effect]]:
        return {}

    def _consumers_of(self, effect: Effect) -> Sequence[Effect]:
        return self._consumers.get(id(effect), ())

    @cached_property
    def _consumers(self) -> Mapping[int, Sequence[Effect]]:
        consumers: dict[int, list[Effect]] = {}
        for effect in self.effects:
            for source in effect.sources:
                consumers.setdefault(id(source), []).append(effect)
        return consumers
