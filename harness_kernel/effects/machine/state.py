"""What a shell remembers from one command to the next."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from attrs import evolve, field, frozen

from ...model.effects import sources_of
from ...model.windows import environment
from ...model.words import UNKNOWN, Word
from ...shell.syntax import Function
from .bindings import NO_BINDINGS, Bindings
from .ledger import Recorder

#: A variable's elements: one for a scalar, none once it is unset.
Value = tuple[Word, ...]

UNKNOWN_WORD = Word(UNKNOWN)
#: The variable that holds `$1` and the rest.
ARGUMENTS = "@"
#: It is set once variables may have been, under names that are not known.
UNSEEN = UNKNOWN
#: Past this many ways through the code, whatever differs between them becomes unknown.
MAX_STATES = 8
_ALWAYS_INHERITED = frozenset(("HOME", "PWD", "TMPDIR", UNSEEN, *environment("", "")))


@frozen(eq=False, repr=False)
class State:
    """The shell on one way through the code. A variable that is absent is unknown."""

    cwd: str
    variables: Bindings[Value] = NO_BINDINGS
    #: Those of the variables that other processes see, the unknown ones too.
    exported: Bindings[Value] = NO_BINDINGS
    functions: Bindings[Function] = NO_BINDINGS
    traps: tuple[Word, ...] = ()
    #: The branches that the call has been on, by work tree, the current one last.
    branches: Mapping[str, tuple[str | None, ...]] = field(factory=dict)
    #: For each local variable of the running function, all the variables as they were before it.
    hidden: Bindings[Bindings[Value]] = NO_BINDINGS
    #: It has met `exit`, `return`, `break` or `continue`. What follows is judged all the same.
    left: bool = False
    #: A checksum of what this shell has assigned, which tells most states apart at once.
    checksum: int = 0

    def scalar(self, name: str) -> Word | None:
        value = self.variables.get(name)
        return value[0] if value else None

    def assign(
        self, values: Mapping[str, Value | None], *, export: bool = False, cwd: str = ""
    ) -> State:
        """Set variables. None makes one unknown."""
        exports: dict[str, Value] = {}
        checksum = self.checksum
        for name, value in values.items():
            if value is not (old := self.variables.get(name)):
                checksum ^= _checksum(name, old) ^ _checksum(name, value)
            if export or name in self.exported:
                exports[name] = (UNKNOWN_WORD,) if value is None else value
        # Not by `evolve`, which would double the cost of every `cd`.
        return State(
            cwd or self.cwd,
            self.variables.changed(values),
            self.exported.changed(exports),
            self.functions,
            self.traps,
            self.branches,
            self.hidden,
            self.left,
            checksum,
        )

    def with_unseen(self) -> State:
        """Note that any variable may have been set, as by a file that was not read."""
        return self if UNSEEN in self.variables else _with_unseen(self)

    def unexport(self, names: Iterable[str]) -> State:
        return evolve(self, exported=self.exported.changed(dict.fromkeys(names)))

    def withholding(self, inherited: Iterable[str]) -> State:
        """Keep variables from other processes, which would else get them from the host."""
        return evolve(self, exported=self.exported.changed(dict.fromkeys(inherited, ())))

    def without_locals(self) -> State:
        return self.assign({name: before.get(name) for name, before in self.hidden.items()})

    def move_to(self, cwd: str, spelling: str | None = None) -> State:
        """Change folder. `$PWD` keeps the spelling, symlinks included, as in bash."""
        moved = {"OLDPWD": self.variables.get("PWD"), "PWD": (Word(spelling or cwd),)}
        return self.assign(moved, cwd=cwd)

    def environment(self) -> Mapping[str, Word]:
        return {} if self.exported is NO_BINDINGS else _Environment(self.exported)

    def for_new_shell(self) -> State:
        variables = self.exported.changed({n: self.variables.get(n) for n in _ALWAYS_INHERITED})
        return State(self.cwd, variables, self.exported, self.functions, branches=self.branches)

    def after(self, children: Iterable[State]) -> list[State]:
        """This shell once another process has ended: only what it did to git remains."""
        return join(map(self._with_branches_of, children))

    def _with_branches_of(self, child: State) -> State:
        return self if child.branches is self.branches else evolve(self, branches=child.branches)

    def knows_same_as(self, other: State) -> bool:
        """Whether all that this state knows still holds in the other."""
        return (self.cwd, self.branches) == (other.cwd, other.branches) and all(
            _identity(self.variables[name]) == _identity(other.variables.get(name))
            for name in self.variables.unshared(other.variables)
            if name in self.variables
        )


@lru_cache(maxsize=1)
def _with_unseen(state: State) -> State:
    """Call after call starts in the same state, and needs this of it."""
    return state.assign({UNSEEN: (UNKNOWN_WORD,)})


class _Environment(Mapping[str, Word]):
    """The exported variables, of which one that has been unset is empty.

    A view, since a copy for each program would cost their product.
    """

    def __init__(self, exported: Bindings[Value]) -> None:
        self._exported = exported

    def __getitem__(self, name: str) -> Word:
        value = self._exported[name]
        return value[0] if value else Word("")

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._exported))

    def __len__(self) -> int:
        return len(self._exported)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)  # in another process, names hash to other buckets


def first_state(recorder: Recorder) -> State:
    """Return the state of a shell that the host has just started."""
    ledger = recorder.ledger
    return _first_state(recorder.cwd, ledger.home, ledger.temp, ledger.windows)


@lru_cache(maxsize=16)
def _first_state(cwd: str, home: str, temp: str, windows: bool) -> State:
    known = {"HOME": home, "PWD": cwd, "TMPDIR": temp}
    if windows:
        known |= environment(home, temp)
    return State(cwd).assign({name: (Word(value),) for name, value in known.items()})


def join(states: Iterable[State]) -> list[State]:
    """The distinct states in which code goes on where several ways through it meet."""
    candidates = list(states)
    if len(candidates) < 2 or candidates.count(candidates[0]) == len(candidates):
        return candidates[:1]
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
    # Neighbours differ in little, and each value of a name begins between two of them.
    versions: dict[str, list[Value | None]] = {}
    exported: set[str] = set()
    for one, other in pairwise(states):
        exported.update(one.exported.unshared(other.exported))
        for name in one.variables.unshared(other.variables):
            versions.setdefault(name, [one.variables.get(name)]).append(other.variables.get(name))
    widened = first.assign(
        {
            name: (Word(UNKNOWN, None, sources_of(w for value in values for w in value or ())),)
            for name, values in versions.items()
            if len(set(map(_identity, values))) > 1
        }
    )
    return evolve(
        widened.assign({name: widened.variables.get(name) for name in exported}, export=True),
        cwd=first.cwd if all(state.cwd == first.cwd for state in states) else UNKNOWN,
        traps=tuple({trap: None for state in states for trap in state.traps}),
        left=all(state.left for state in states),
    )


def _same(one: State, other: State) -> bool:
    return one is other or (
        one.checksum == other.checksum
        and (one.cwd, one.branches, one.traps) == (other.cwd, other.branches, other.traps)
        and (one.functions, one.exported) == (other.functions, other.exported)
        and one.variables == other.variables
        and one.knows_same_as(other)
    )


def _checksum(name: str, value: Value | None) -> int:
    """Of an array's last item alone, so that a long one costs no more to pass around."""
    return hash((name, _identity(value and value[-1:])))


def _identity(value: Value | None) -> object:
    """Two values are the same if their text is, and it came from the very same effects."""
    return value and (value, *map(id, sources_of(value)))
