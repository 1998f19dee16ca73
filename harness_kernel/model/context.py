"""What a rule may know besides the effect that it is shown."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import takewhile
from typing import Literal

from attrs import evolve, field, frozen

from .change import Rewrite, change_of
from .effect import Effect, follow
from .effects import Delete, PathEffect, Run, Write
from .flow import Flow
from .host import Host
from .layer import Lists
from .loss.losses import Losses
from .loss.tally import Loss
from .memory import APPROVED, DONE, MADE, Recall
from .paths import is_within, lineage
from .patterns import PathSet, fits_glob
from .places import Places
from .policy import Policy
from .words import SOME_NAME, is_known
from .workspace import Workspace

Role = Literal["orchestrator", "worker", "reviewer", "delegator"]

PROTECTED_BRANCHES = ("main", "master")

_BY_NAME = frozenset("-name -iname -type -o -or -delete -print -print0".split())
_compiled = lru_cache(maxsize=1024)(lambda pattern: PathSet([pattern]))


@frozen(eq=False, slots=False)
class Context:
    """The circumstances of one call, as one layer of policy sees them."""

    cwd: str
    role: Role | None
    unattended: bool
    #: Everything that the call would do, in order.
    effects: Sequence[Effect]
    _places: Places
    _flow: Flow
    #: The layer's own lists, and then those that it inherits.
    _lists: Sequence[Lists]
    _recall: Recall
    #: The lists with an entry that a rule has just been told of. They own what the rule finds.
    _cited: list[Lists] = field(factory=list)
    _losses: Losses = field(kw_only=True)

    @_losses.default
    def _own_losses(self) -> Losses:
        return self._losses_of(self.effects)

    @property
    def policy(self) -> Policy:
        return self._lists[0].policy

    @property
    def workspace(self) -> Workspace:
        """The files and repositories as they are before the call."""
        return self._places.workspace

    @property
    def home(self) -> str:
        return self._places.home

    @property
    def roots(self) -> Sequence[str]:
        """The roots of the work trees that count as the project."""
        return self._places.roots

    @property
    def hosts(self) -> Mapping[str, Host]:
        return self._places.project.hosts

    @property
    def guard_files(self) -> Sequence[str]:
        """The files and folders of the guard itself, its policies and its plugins.

        What lies in one work tree is listed for each.
        """
        return self._places.guard_files

    @property
    def recursive_delete(self) -> Literal["allow", "ask", "deny"]:
        """The policy's key of this name. Read it here, so that a finding names the layer."""
        if self.policy.recursive_delete != "allow":
            self._cited.append(self._lists[0])
        return self.policy.recursive_delete

    def root_of(self, path: str) -> str | None:
        """Return the one of `roots` that holds the path."""
        return self._places.root_of(path)

    def in_project(self, path: str) -> bool:
        return self._places.root_of(path) is not None

    def in_scratch(self, path: str) -> bool:
        return _in_scratch(self._places, self._lists, path)

    def approved(self, path: str) -> bool:
        """Whether the human has let this session write there, outside the project."""
        places = self._recall(APPROVED)
        return bool(places) and any(each in places for each in lineage(path))

    def made(self, path: str) -> bool:
        """Whether an earlier call of this session created the file or folder."""
        return path in self._recall(MADE)

    def did(self, act: Literal["opens"]) -> bool:
        """Whether an earlier call of this session had the act: `opens`, of a pull request."""
        return act in self._recall(DONE)

    def protects_branch(self, branch: str | None) -> bool:
        if branch is None:
            return False
        for lists in self._lists:
            if any(fits_glob(branch, pattern) for pattern in lists.policy.protect.branches):
                self._cited.append(lists)
                return True
        return branch in PROTECTED_BRANCHES

    def lists(
        self, name: Literal["secrets", "deny", "ask", "warn", "scratch"], target: PathEffect | str
    ) -> bool:
        """Whether `scratch`, or a list under `[protect]`, covers the effect or the path."""
        for lists in self._lists:
            if name not in lists.paths:
                continue
            if name == "scratch":
                if self._reaches(target, lists.paths[name], lists.anchor):
                    return True
                continue
            paths, anchor = lists.paths[name], lists.protects_from
            if self._reaches(target, paths, anchor) or self._picks(target, paths, anchor):
                self._cited.append(lists)
                return True
        return False

    def matches(
        self, target: PathEffect | str, *patterns: str | PathSet, is_folder: bool | None = None
    ) -> bool:
        """Whether an effect, or a path that may be a folder, fits one of the patterns.

        A string is written as in `harness.toml`, and starts at its folder. It is also reached by
        deleting, moving or filling a folder above what it names.
        """
        for pattern in patterns:
            if isinstance(pattern, PathSet):
                if self._fits(target, pattern, None, is_folder):
                    return True
            elif self._reaches(target, _compiled(pattern), self._lists[0].anchor, is_folder):
                return True
        return False

    def loss(self, effect: Effect | None = None) -> Loss:
        """Return the work that the call would destroy, or one effect of it. This may ask git.

        A `Run` stands for all that its command does.
        """
        return self._losses.whole() if effect is None else self._losses.of(effect)

    def change(self, write: Write) -> Rewrite:
        """Return the text of the file before the write and after it. This may read the file."""
        return change_of(write, self.workspace, self._flow)

    def is_restored(self, write: Write) -> bool:
        """Whether the write is git's, and only puts back what is committed or staged."""
        return self._flow.is_restored(write)

    def destination(self, delete: Delete) -> Write | None:
        """Return the write that a moved path becomes."""
        return self._flow.destinations.get(delete.path)

    def downstream(self, effect: Effect) -> Iterator[Effect]:
        """Yield every effect that this one's data reaches, directly or not."""
        return follow(effect, self._flow.consumers_of)

    def sink(
        self,
        effect: Effect,
        test: Callable[[Effect], bool],
        *,
        through: Callable[[Effect], bool] | None = None,
    ) -> Effect | None:
        """Return an effect downstream that passes the test. Each test costs one walk a call.

        With `through`, that effect and each one on the way to it must pass this test too.
        """
        return self._flow.sink(effect, test, through)

    def origin(
        self, effect: Effect, test: Callable[[Effect], bool], *, through_files: bool = True
    ) -> Effect | None:
        """Return an effect upstream that passes the test. Each test costs one walk a call."""
        return self._flow.origin(effect, test, through_files=through_files)

    def launchers(self, effect: Effect) -> Sequence[Run]:
        """Return the run that causes the effect, and the wrappers around it from the inside out."""
        return self._flow.launchers.get(id(effect.command), ())

    def about(self, effects: Sequence[Effect]) -> "Context":
        """Return the same circumstances for a call with other effects."""
        losses = self._losses_of(effects)
        return evolve(self, effects=effects, flow=Flow(effects), cited=[], losses=losses)

    def _losses_of(self, effects: Sequence[Effect]) -> Losses:
        # A bound method would make a cycle, and keep the whole call for the garbage collector.
        return Losses(effects, self._places, partial(_in_scratch, self._places, self._lists))

    def _under(self, lists: Sequence[Lists]) -> "Context":
        """The same call, as another layer sees it."""
        call = self.cwd, self.role, self.unattended, self.effects
        return Context(*call, self._places, self._flow, lists, self._recall, losses=self._losses)

    def _fits(
        self, target: PathEffect | str, paths: PathSet, anchor: str | None, is_folder: bool | None
    ) -> bool:
        if isinstance(target, str):
            may_match = anchor or paths._may_match[target]
            return bool(may_match) and self._places.match(paths, target, is_folder, anchor)
        if anchor or paths._may_match[target.path] or paths._may_match[target.named]:
            for path in spellings(target):
                if self._places.match(paths, path, target.is_folder, anchor):
                    return True
        return False

    def _reaches(
        self,
        target: PathEffect | str,
        paths: PathSet,
        anchor: str | None,
        is_folder: bool | None = None,
    ) -> bool:
        if self._fits(target, paths, anchor, is_folder):
            return True
        if not isinstance(target, Delete | Write) or not target.recursive:
            return False
        if target.is_folder is False:
            return False
        places, folder = self._places, target.path
        if isinstance(target, Delete):
            return places.is_on_the_way(paths, folder, anchor) or places.holds_match(
                paths, folder, anchor
            )
        # Unpacking or copying into a folder as wide as these is not aimed at anything in it.
        is_wide = any(is_within(base, folder) for base in (*self.roots, self.home))
        return not is_wide and places.is_on_the_way(paths, folder, anchor)

    def _picks(self, target: PathEffect | str, paths: PathSet, anchor: str | None) -> bool:
        """Whether a change to all files of one name, as after `find`, meets one that fits."""
        if not isinstance(target, Delete | Write):
            return False
        folder, _, name = target.path.partition(f"/{SOME_NAME}/")
        if not name or not is_known(name):
            return False
        runs = (effect for effect in self.effects if isinstance(effect, Run))
        if any(run.program == "find" and not _is_by_name_alone(run) for run in runs):
            return False
        return self._places.holds_match(paths, folder, anchor, name)


def _is_by_name_alone(find: Run) -> bool:
    """Any other test may spare just the files that are protected."""
    words = takewhile(lambda word: not word.startswith("-exec"), find.args)
    return all(word in _BY_NAME for word in words if word.startswith(("-", "!")))


def _in_scratch(places: Places, layers: Sequence[Lists], path: str) -> bool:
    for lists in layers:
        listed = lists.paths.get("scratch")
        if listed and places.match(listed, path, None, lists.anchor):
            return True
    return places.in_scratch(path)


def spellings(effect: PathEffect) -> Iterator[str]:
    """Yield each path by which the effect counts: a link by its own name and by its target's."""
    yield effect.path
    if effect.named != effect.path:
        yield effect.named
    if effect.path.endswith("*") and not effect.wholesale:  # a glob that could not be expanded
        yield effect.path.rstrip("*")
