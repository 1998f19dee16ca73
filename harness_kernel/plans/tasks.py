"""What a plan is made of."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum

from attrs import field, frozen

from ..model.text import one_line


class Status(StrEnum):
    REQUESTED = "requested"
    TODO = "todo"
    WIP = "wip"
    DONE = "done"
    APPROVED = "approved"
    BLOCKED = "blocked"
    WITHDRAWN = "withdrawn"
    UNKNOWN = "unknown"


FINISHED = frozenset({Status.DONE, Status.APPROVED})
#: Nothing waits for a task in one of these.
CLOSED = FINISHED | {Status.WITHDRAWN}
NOT_STARTED = frozenset({Status.REQUESTED, Status.TODO})


@frozen
class Place:
    """Where a task's status is written, for `mark`. The spans are columns of the line."""

    line: int
    #: Empty where a marker could go, and None if the row is too damaged to say.
    marker: tuple[int, int] | None
    box: tuple[int, int] | None = None
    in_row: bool = False
    #: What the box holds, if the status is read from it.
    deciding_box: str | None = None
    #: Whether the marker's span holds words besides a known status, which `mark` must keep.
    says_more: bool = False


@frozen(kw_only=True)
class Task:
    """A table row, a checklist item or a heading. One that has no id is `L` and its line number."""

    id: str
    description: str
    status: Status
    line: int
    #: The row as the file has it.
    raw: str
    #: The short name, where a table has one besides the id and the description.
    title: str = ""
    dod: str = ""
    #: As written. `Plan.dependencies` gives the tasks that it means.
    depends: str = ""
    #: What follows the marker, and the commit hashes in that.
    note: str = ""
    commits: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    priority: str = ""
    #: The title of its phase, and the wave that the plan puts it in.
    phase: str = ""
    wave: int | None = None
    _place: Place = field(default=Place(0, None), eq=False, repr=False)
    #: Whether its table has a DoD column, or its item a DoD label.
    _has_dod_field: bool = field(default=False, eq=False, repr=False)
    #: Whether `depends` was read from a sentence, which may also name things that are no tasks.
    _depends_in_words: bool = field(default=False, eq=False, repr=False)

    @property
    def _is_row(self) -> bool:
        return self._place.in_row

    @property
    def _has_id(self) -> bool:
        return self.id != f"L{self.line}"


@frozen
class Problem:
    line: int
    kind: str
    #: It quotes the file, so what could steer a terminal is escaped.
    message: str = field(converter=one_line)

    def __str__(self) -> str:
        return f"line {self.line}: {self.message} [{self.kind}]"


@frozen
class Tally:
    """Rows by status. `total` is the sum of the rest."""

    total: int = 0
    requested: int = 0
    todo: int = 0
    wip: int = 0
    done: int = 0
    approved: int = 0
    blocked: int = 0
    withdrawn: int = 0
    unknown: int = 0


def count(tasks: Iterable[Task]) -> Tally:
    counts = Counter(task.status.value for task in tasks)
    return Tally(total=counts.total(), **counts)


@frozen(kw_only=True)
class Phase:
    """The tasks under one phase heading or, outside any phase, under one other heading."""

    #: `5a` for "Phase 5a: Billing". Empty for a heading that is not a phase's.
    id: str
    title: str
    line: int
    tasks: tuple[Task, ...]
    #: The heading's own marker. It is often stale, so no tally counts it.
    status: Status | None = None
    tags: tuple[str, ...] = ()
    purpose: str = ""

    def tally(self) -> Tally:
        return count(self.tasks)
