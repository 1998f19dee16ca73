"""Plans.md: its tasks, their tally and order, and the checks on a plan."""

from ..model.errors import PlanError
from .checks import Report, check
from .marking import mark
from .plan import Plan
from .reader import load, parse
from .tasks import Phase, Problem, Status, Tally, Task

__all__ = [
    "Phase",
    "Plan",
    "PlanError",
    "Problem",
    "Report",
    "Status",
    "Tally",
    "Task",
    "check",
    "load",
    "mark",
    "parse",
]
