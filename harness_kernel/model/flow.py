"""How the effects of one call are linked: by the flow of data, and by wrappers."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter

from .effect import Effect
from .effects import Delete, Discard, Fetch, Run, Write

Test = Callable[[Effect], bool]
Neighbours = Callable[[Effect], Iterable[Effect]]

_SOURCES = attrgetter("sources")


class Flow:
    def __init__(self, effects: Sequence[Effect]) -> None:
        self._effects = effects
        self._walks: dict[object, dict[int, Effect]] = {}

    def sink(self, effect: Effect, test: Test, through: Test | None = None) -> Effect | None:
        """An effect downstream that passes the test. One walk for each test serves every effect."""
        return self._walk(test, _SOURCES, "up", (Fetch,), through).get(id(effect))

    def origin(self, effect: Effect, test: Test, *, through_files: bool = True) -> Effect | None:
        """As `sink`, but upstream."""
        ends = (Fetch,) if through_files else (Fetch, Write)
        return self._walk(test, self.consumers_of, "down", ends).get(id(effect))

    def _walk(
        self,
        test: Test,
        neighbours: Neighbours,
        way: str,
        ends: tuple[type[Effect], ...],
        through: Test | None = None,
    ) -> Mapping[int, Effect]:
        """For each effect that is met on the way from one that passes the test, that one."""
        if (key := (test, way, ends, through)) not in self._walks:
            met = self._walks[key] = {}
            for start in filter(test, self._effects):
                pending = [] if _stops(start, through) else list(neighbours(start))
                while pending:
                    if id(effect := pending.pop()) not in met:
                        met[id(effect)] = start
                        is_end = isinstance(effect, ends) or _stops(effect, through)
                        pending += () if is_end else neighbours(effect)
        return self._walks[key]

    def consumers_of(self, effect: Effect) -> Sequence[Effect]:
        return self._consumers.get(id(effect), ())

    @cached_property
    def _consumers(self) -> Mapping[int, Sequence[Effect]]:
        consumers: dict[int, list[Effect]] = {}
        for effect in self._effects:
            for source in effect.sources:
                consumers.setdefault(id(source), []).append(effect)
        return consumers

    @cached_property
    def written(self) -> frozenset[str]:
        return frozenset(effect.path for effect in self._effects if isinstance(effect, Write))

    @cached_property
    def destinations(self) -> Mapping[str, Write]:
        """By each path that is moved away, the write that it becomes."""
        moved = {e.path for e in self._effects if isinstance(e, Delete) and e.moved}
        writes = (effect for effect in self._effects if isinstance(effect, Write))
        return {write.origin: write for write in writes if write.origin and write.origin in moved}

    def is_restored(self, write: Write) -> bool:
        """Whether git only puts back what is committed or staged."""
        return id(write.command) in self._restoring

    @cached_property
    def _restoring(self) -> frozenset[int]:
        discards = (e for e in self._effects if isinstance(e, Discard) and e.what == "changes")
        return frozenset(id(e.command) for e in discards if e.source in (None, "HEAD", "@"))

    @cached_property
    def launchers(self) -> Mapping[int, tuple[Run, ...]]:
        """By the identity of each argv: its run, and the wrappers around that from the inside out.

        Spans would not do. A word's span also holds any `$(...)` in it, and all the commands that
        come out of one variable have the same.
        """
        chains: dict[int, tuple[Run, ...]] = {}
        chain: tuple[Run, ...] = ()
        for run in self._effects:
            if isinstance(run, Run) and run.command:
                is_wrapped = chain and names_program(chain[0].command[1:], run.command[0])
                chain = chains[id(run.command)] = (run, *chain) if is_wrapped else (run,)
        return chains


def _stops(effect: Effect, through: Test | None) -> bool:
    return through is not None and not through(effect)


def names_program(words: Sequence[str], program: str) -> bool:
    """Whether a word is this very word, or what `npx @a/b@1` or `yarn workspace` made it of."""
    span = getattr(program, "span", None)
    return any(
        word is program
        or (word != program and getattr(word, "span", ()) == span and _is_source(word, program))
        for word in words
    )


def _is_source(word: str, program: str) -> bool:
    return word.startswith("workspace") or program in re.split(r"[@/=<>~!\[:]", word)
