"""Text to a `Plan`."""

import os

from attrs import evolve

from ..model.errors import PlanError
from ..ports.plan_files import MAX_BYTES, locate, read
from .depends import Index
from .layout import Layout
from .legend import read_legend
from .markdown import visible_lines
from .markers import SPELLINGS
from .outline import outline
from .plan import Plan
from .sections import read_bodies
from .sequencing import stated_needs
from .tasks import Problem, Status


def load(path: str | os.PathLike[str]) -> Plan:
    """Read a file, or the Plans.md of a folder. Raises `PlanError` if it cannot be read."""
    file = locate(path)
    return evolve(parse(read(file)), path=file)


def parse(text: str) -> Plan:
    """Read the text of a plan. What is wrong with it goes to `problems`."""
    if len(text) > MAX_BYTES:
        raise PlanError("the plan is over 20 MB; move finished phases to an archive")
    problems: list[Problem] = []
    text = text.removeprefix("\ufeff")
    legend = read_legend(text)
    lines = visible_lines(text, problems)
    root = outline(line for line in lines if line.number not in legend.lines)
    layout = Layout(read_bodies(root, problems), legend)
    layout.visit(root, root)
    tasks = tuple(layout.tasks)
    index = Index(tasks, layout.spans)
    stated = stated_needs(root, tasks, layout.parts(), index)
    needs = tuple((*index.needs(at, problems), *shared) for at, shared in enumerate(stated))
    for position, task in enumerate(tasks):
        if task.status is Status.UNKNOWN:
            known = ", ".join(SPELLINGS.values())
            if task._place.deciding_box is not None:
                known = "[ ], [x], or a box that a legend explains"
            message = f"the status of {task.id} is not known; use one of: {known}"
            problems.append(Problem(task.line, "unknown-status", message))
        # A numbered list begins again at 1, and means nothing by it.
        is_counted_off = task.id.isdigit() and not task._is_row
        first = index.first(task.id)
        if first != position and not (is_counted_off and tasks[first].phase != task.phase):
            message = f"{task.id} is also the id of the task on line {tasks[first].line}"
            problems.append(Problem(task.line, "duplicate-id", message))
    return Plan(
        tasks=tasks,
        phases=tuple(layout.phases()),
        problems=tuple(sorted(problems, key=lambda problem: problem.line)),
        needs=needs,
        wave_ranks=layout.wave_ranks(),
        outline=root,
    )
