"""What a call, or one effect of it, would destroy."""

from collections.abc import Callable, Sequence
from functools import cached_property

from ..effect import Effect
from ..effects import PathEffect, Run
from ..places import Places
from ..words import is_known
from .tally import Loss, Tally, destroys, total

_NOTHING = Loss()


class Losses:
    """The losses of one call. Nothing is looked at until one is asked for."""

    def __init__(
        self, effects: Sequence[Effect], places: Places, is_scratch: Callable[[str], bool]
    ) -> None:
        self._effects, self._places, self._is_scratch = effects, places, is_scratch
        self._whole: Loss | None = None
        self._counted: dict[int, Tally] | None = None

    def whole(self) -> Loss:
        if self._whole is None:
            tallies = self._tallies()
            self._whole = total(tallies.values()) if tallies else _NOTHING
        return self._whole

    def of(self, effect: Effect) -> Loss:
        """An effect's own loss. That of a `Run` is that of all which its command causes."""
        if isinstance(effect, Run):
            unknown = Tally(is_known=False)  # a program may do more than its effects show
            return total(self._by_command.get(id(effect.command), [unknown]))
        tally = self._tallies().get(id(effect)) if destroys(effect) else None
        if tally is None:
            return _NOTHING
        return self.whole() if len(self._tallies()) == 1 else total([tally])

    def _tallies(self) -> dict[int, Tally]:
        if self._counted is None:
            may_lose = any(map(self._may_lose, filter(destroys, self._effects)))
            self._counted = self._count() if may_lose else {}
        return self._counted

    def _may_lose(self, effect: Effect) -> bool:
        """Most writes are of new files."""
        if isinstance(effect, PathEffect) and is_known(effect.path) and "*" not in effect.path:
            return self._places.workspace.kind(effect.path) is not None
        return True

    def _count(self) -> dict[int, Tally]:
        from .counting import Count  # most calls destroy nothing, and need none of the search

        count = Count(self._places, self._is_scratch)
        return dict(count.through(self._effects))

    @cached_property
    def _by_command(self) -> dict[int, list[Tally]]:
        tallies: dict[int, list[Tally]] = {}
        for effect in filter(destroys, self._effects):
            tally = self._tallies().get(id(effect), Tally())
            tallies.setdefault(id(effect.command), []).append(tally)
        return tallies
