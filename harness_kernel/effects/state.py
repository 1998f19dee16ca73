"""What a shell remembers from one command to the next."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from operator import is_not

from attrs import evolve, field, frozen

from ..model.effects import sources_of
from ..model.windows import environment
from ..model.words import UNKNOWN, Word
from ..shell.syntax import Function

#: A variable's elements: one for a scalar, none once it is unset.
Value = tuple[Word, ...]

UNKNOWN_WORD = Word(UNKNOWN)
#: The variable that holds `$1` and the rest.
ARGUMENTS = "@"
#: Past this many ways through the code, whatever differs between them becomes unknown.
MAX_STATES = 8
_ALWAYS_INHERITED = frozenset(("HOME", "PWD", "TMPDIR", *environment("", "")))


@frozen(eq=False, repr=False)
class State:
    """The shell on one way through the code. A variable that is absent is unknown."""

    cwd: str
    variables: dict[str, Value] = field(factory=dict)
    exported: frozenset[str] = frozenset()
    functions: Mapping[str, Function] = field(factory=dict)
    traps: tuple[Word, ...] = ()
    #: The branches that the call has been on, by work tree, the current one last.
    branches: Mapping[str, tuple[str | None, ...]] = field(factory=dict)
    #: What the running function's local variables hide.
    hidden: Mapping[str, Value | None] = field(factory=dict)
    #: It has met `exit`, `return`, `break` or `continue`. What follows is judged all the same.
    left: bool = False

    def scalar(self, name: str) -> Word | None:
        value = self.variables.get(name)
        return value[0] if value else None

    def assign(self, values: Mapping[str, Value | None], *, export: bool = False) -> State:
        """Set variables. None makes one unknown."""
        variables = dict(self.variables)
        for name, value in values.items():
            if value is None:
                variables.pop(name, None)
            else:
                variables[name] = value
        exported = self.exported.union(values) if export else self.exported
        return evolve(self, variables=variables, exported=exported)

    def move_to(self, cwd: str, spelling: str | None = None) -> State:
        """Change folder. `$PWD` keeps the spelling, symlinks included, as in bash."""
        moved = {"OLDPWD": self.variables.get("PWD"), "PWD": (Word(spelling or cwd),)}
        return evolve(self.assign(moved), cwd=cwd)

    def environment(self) -> Mapping[str, Word]:
        return _Environment(self)

    def steps(self) -> int:
        """What one command costs in this state, whose variables it may copy or compare."""
        return 1 + len(self.variables) // 400

    def for_new_shell(self) -> State:
        inherited = self.exported | _ALWAYS_INHERITED
        variables = {name: value for name, value in self.variables.items() if name in inherited}
        return State(self.cwd, variables, self.exported, self.functions, branches=self.branches)

    def after(self, children: Iterable[State]) -> list[State]:
        """This shell once another process has ended: only what it did to git remains."""
        return join(
            self if child.branches is self.branches else evolve(self, branches=child.branches)
            for child in children
        )

    def knows_same_as(self, other: State) -> bool:
        """Whether all that this state knows still holds in the other."""
        return (self.cwd, self.branches) == (other.cwd, other.branches) and all(
            _same_value(self.variables[name], other.variables.get(name))
            for name in _unshared(self, other)
        )


class _Environment(Mapping[str, Word]):
    """The exported variables. A view, since a copy for each program would cost their product."""

    def __init__(self, state: State) -> None:
        self._variables, self._exported = state.variables, state.exported

    def __getitem__(self, name: str) -> Word:
        if name in self._exported and (value := self._variables.get(name, (UNKNOWN_WORD,))):
            return value[0]
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._exported if self._variables.get(name) != ())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))


def join(states: Iterable[State]) -> list[State]:
    """The distinct states in which code goes on where several ways through it meet."""
    candidates = list(states)
    if len(candidates) == 1:
        return candidates
    kept: list[State] = []
    for state in [state for state in candidates if not state.left] or candidates:
        if not any(_same(state, other) for other in kept):
            kept.append(state)
        if len(kept) > MAX_STATES:
            return [widen(candidates)]
    return kept


def widen(states: Sequence[State]) -> State:
    """One state that knows only what all of these agree on."""
    first = states[0]
    variables = dict(first.variables)
    for name in {name: None for other in states[1:] for name in _differences(first, other)}:
        values = [state.variables.get(name) for state in states]
        if values[0] is None or not all(_same_value(values[0], value) for value in values):
            sources = sources_of(word for value in values for word in value or ())
            variables[name] = (Word(UNKNOWN, None, sources),)
    return evolve(
        first,
        cwd=first.cwd if all(state.cwd == first.cwd for state in states) else UNKNOWN,
        variables=variables,
        exported=frozenset().union(*(state.exported for state in states)),
        traps=tuple({trap: None for state in states for trap in state.traps}),
        left=all(state.left for state in states),
    )


def _unshared(one: State, other: State) -> Iterator[str]:
    """The variables of one whose value is not the other's very object. Few are, so C finds them."""
    ours = one.variables  # newest first, as that is where two states tend to differ
    theirs = map(other.variables.get, reversed(ours))
    return compress(reversed(ours), map(is_not, reversed(ours.values()), theirs))


def _differences(one: State, other: State) -> list[str]:
    names = list(_unshared(other, one))
    added = sum(name not in one.variables for name in names)
    has_lost_some = len(other.variables) - added < len(one.variables)
    return [*names, *_unshared(one, other)] if has_lost_some else names


def _same(one: State, other: State) -> bool:
    return one is other or (
        len(one.variables) == len(other.variables)
        and (one.exported, one.traps) == (other.exported, other.traps)
        and one.functions == other.functions
        and one.knows_same_as(other)
    )


def _same_value(one: Value, other: Value | None) -> bool:
    return one is other or (
        one == other and list(map(id, sources_of(one))) == list(map(id, sources_of(other)))
    )
