"""A plan that has been read."""

from pathlib import Path

from attrs import field, frozen

from .depends import Need
from .outline import Section
from .tasks import Phase, Problem, Tally, Task, count


@frozen
class Plan:
    tasks: tuple[Task, ...]
    phases: tuple[Phase, ...]
    problems: tuple[Problem, ...]
    _needs: tuple[tuple[Need, ...], ...] = field(eq=False, repr=False)
    _wave_scopes: tuple[int, ...] = field(eq=False, repr=False)
    _outline: Section = field(eq=False, repr=False)
    path: Path | None = field(default=None, eq=False)

    def tally(self) -> Tally:
        return count(self.tasks)
