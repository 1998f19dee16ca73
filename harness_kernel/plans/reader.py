"""Text to a `Plan`."""

import os
import re
from pathlib import Path

from attrs import Factory, define, evolve

from . import items, markers
from .depends import Index
from .markdown import visible_lines
from .markers import Marker
from .outline import Section, is_wave, outline
from .plan import Plan
from .sections import BodyReader
from .tasks import Phase, PlanError, Problem, Status, Task

MAX_BYTES = 20_000_000
_NAMES = ("Plans.md", "plans.md", "PLANS.md", "PLANS.MD")


def load(path: str | os.PathLike[str]) -> Plan:
    """Read a file, or the Plans.md of a folder. Raises `PlanError` if it cannot be read."""
    file = locate(path)
    return evolve(parse(read(file)), path=file)


def parse(text: str) -> Plan:
    """Read the text of a plan. What is wrong with it goes to `problems`."""
    if len(text) > MAX_BYTES:
        raise PlanError("the plan is over 20 MB; move finished phases to an archive")
    reader = _Reader()
    root = outline(visible_lines(text.removeprefix("\ufeff"), reader.body.problems))
    reader.visit(root, root, None, 0)
    tasks, problems = tuple(reader.tasks), reader.body.problems
    index = Index(tasks, reader.spans)
    needs = tuple(index.needs(position, problems) for position in range(len(tasks)))
    for position, task in enumerate(tasks):
        if task.status is Status.UNKNOWN:
            known = ", ".join(markers.SPELLINGS.values())
            message = f"the status of {task.id} is not known; use one of: {known}"
            problems.append(Problem(task.line, "unknown-status", message))
        if (first := index.first(task.id)) != position:
            message = f"{task.id} is also the id of the task on line {tasks[first].line}"
            problems.append(Problem(task.line, "duplicate-id", message))
    return Plan(
        tasks=tasks,
        phases=tuple(_phase(section, held) for section, held in reader.phases.items()),
        problems=tuple(sorted(problems, key=lambda problem: problem.line)),
        needs=needs,
        wave_scopes=tuple(reader.wave_scopes),
        outline=root,
    )


def locate(path: str | os.PathLike[str]) -> Path:
    if not os.path.isdir(path):
        return Path(path)
    files = [Path(path, name) for name in _NAMES]
    return next((file for file in files if os.path.exists(file)), files[0])


def read(path: Path) -> str:
    """The text as it is on disk, with its BOM and line ends, so that `mark` can keep them."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise PlanError(f"{path}: the file is over 20 MB; move finished phases to an archive")
        text = content.decode()
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise PlanError(f"{path}: cannot read the file: {error.strerror}") from None
    if "\0" in text:  # UTF-16 that has no BOM decodes, to nonsense
        raise PlanError(f"{path}: the file is not UTF-8; save it as UTF-8")
    return text


@define
class _Reader:
    body: BodyReader = Factory(BodyReader)
    tasks: list[Task] = Factory(list)
    phases: dict[Section, list[Task]] = Factory(dict)
    #: Each phase or wave heading, with the positions of the tasks beneath it.
    spans: list[tuple[re.Match[str], range]] = Factory(list)
    #: For each task, the line of the heading within which its wave is numbered.
    wave_scopes: list[int] = Factory(list)

    def visit(self, section: Section, owner: Section, wave: int | None, scope: int) -> None:
        phase, start, found = section.phase, len(self.tasks), self.body.read(section)
        if phase and is_wave(phase):
            number = re.match(r"\d{1,6}", phase["id"])
            wave = int(number[0]) if number else None
        elif phase and wave is None:
            scope = section.heading.number
        if heading_task := not phase and _heading_task(section, found):
            found = [heading_task]
        elif not owner.phase or (phase and not is_wave(phase)):
            owner = section
        title = owner.title
        for task in found:
            task = evolve(task, phase=title, wave=wave if task.wave is None else task.wave)
            self.tasks.append(task)
            self.wave_scopes.append(scope if wave is not None else 0)
            self.phases.setdefault(owner, []).append(task)
        for child in section.children:
            self.visit(child, owner, wave, scope)
        if phase:
            self.spans.append((phase, range(start, len(self.tasks))))


def _heading_task(section: Section, beneath: list[Task]) -> Task | None:
    """A heading is a task if a line beneath gives its marker, or if it has an id and a marker."""
    if section.level < 2 or section.is_legend or any(map(items.has_marker, beneath)):
        return None
    title = section.heading.text[section.start :].rstrip()
    marker = items.own_marker(title)
    if marker and (beneath or _holds_tasks(section) or not markers.leading_id(title)):
        return None
    unmarked = Marker(Status.UNKNOWN, len(title), len(title))
    task = items.titled(section.heading, section.start, marker or unmarked)
    if not marker:
        said = (line.text[at[1] :] for line in section.lines if (at := items.labelled(line)))
        stated = [list(markers.markers(text)) for text in said if markers.opening_marker(text)]
        if not stated or _holds_tasks(section):
            return None
    task = items.with_details(task, section.lines)
    return task if items.has_marker(task) else None


def _holds_tasks(section: Section) -> bool:
    return any(
        child.phase or BodyReader().read(child) or _heading_task(child, []) or _holds_tasks(child)
        for child in section.children
    )


def _phase(section: Section, tasks: list[Task]) -> Phase:
    title = section.heading.text[section.start :]
    marker = items.own_marker(title)
    labels = ((line, items.labelled(line)) for line in section.lines)
    purposes = (line.raw[at[1] :].strip() for line, at in labels if at and at[0] == "purpose")
    return Phase(
        id=section.phase["id"] if section.phase else "",
        title=section.title,
        line=section.heading.number,
        tasks=tuple(tasks),
        status=marker.status if marker else None,
        tags=markers.tags(title),
        purpose=next(purposes, ""),
    )
