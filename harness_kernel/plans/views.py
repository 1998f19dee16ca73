"""A plan as text, as JSON data and as a Mermaid graph."""

from collections.abc import Iterator
from typing import Any

from attrs import asdict

from ..model.text import one_line
from .plan import Plan
from .tasks import Status, Tally, Task

_BAR = 20
_FILLS = {
    Status.DONE: "#c8e6c9",
    Status.APPROVED: "#a5d6a7",
    Status.WIP: "#fff3b0",
    Status.BLOCKED: "#ffcdd2",
    Status.WITHDRAWN: "#e0e0e0",
}


def progress(plan: Plan) -> Iterator[str]:
    width = 2 * len(str(len(plan.tasks))) + 1
    for phase in plan.phases:
        yield f"{_bar(phase.tally(), width)}  {phase.title or '(no heading)'}"
    counts = asdict(plan.tally())
    total = counts.pop("total")
    parts = ", ".join(f"{number} {status}" for status, number in counts.items() if number)
    yield f"{_bar(plan.tally(), width)}  {total} task{'s' * (total != 1)}: {parts or 'none found'}"


def _bar(tally: Tally, width: int) -> str:
    finished, wanted = tally.done + tally.approved, tally.total - tally.withdrawn
    filled = _BAR * finished // wanted if wanted else 0
    return f"[{'#' * filled:-<{_BAR}}] {f'{finished}/{wanted}':>{width}}"


def task_as_data(task: Task) -> dict[str, Any]:
    return asdict(task, filter=lambda field, _: not field.name.startswith("_"))


def plan_as_data(plan: Plan) -> dict[str, Any]:
    return {
        "path": str(plan.path),
        "tally": asdict(plan.tally()),
        "phases": [
            {
                "id": phase.id,
                "title": phase.title,
                "line": phase.line,
                "tally": asdict(phase.tally()),
            }
            for phase in plan.phases
        ],
        "tasks": [task_as_data(task) for task in plan.tasks],
        "problems": [asdict(problem) for problem in plan.problems],
    }


def mermaid(plan: Plan) -> Iterator[str]:
    """An arrow runs from a dependency to the task that waits for it."""
    yield "flowchart TD"
    for number, phase in enumerate(plan.phases):
        yield f'  subgraph p{number}["{_label(phase.title or "Tasks")}"]'
        for task in phase.tasks:
            style = f":::{task.status}" if task.status in _FILLS else ""
            label = _label(f"{task.id} {task.title or task.description}")
            yield f'    t{plan._positions[task]}["{label}"]{style}'
        yield "  end"
    # A phase or a range is one node, so that the arrows do not multiply.
    groups: dict[range, str] = {}
    for at, needs in enumerate(plan._needs):
        for need in needs:
            arrow = "-.->" if len(need.options) > 1 else "-->"
            for span in filter(None, need.spans):
                if len(span) > 1 and span not in groups:
                    shorter = groups.get(span[:-1])  # `all above` grows by one each time
                    sources = [shorter, f"t{span[-1]}"] if shorter else [f"t{i}" for i in span]
                    groups[span] = f"g{len(groups)}"
                    yield f'  {groups[span]}{{{{"{_label(need.text)}"}}}}'
                    yield from (f"  {source} --> {groups[span]}" for source in sources)
                yield f"  {groups.get(span, f't{span.start}')} {arrow} t{at}"
    for status, fill in _FILLS.items():
        yield f"  classDef {status} fill:{fill},color:#000"


def _label(text: str) -> str:
    text = one_line(text).strip()
    short = text if len(text) <= 60 else f"{text[:59]}…"
    return "".join(c if c.isalnum() or c in " .,-_/…" else f"#{ord(c)};" for c in short)
