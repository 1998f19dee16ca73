"""Changing one task's status in the file."""

import os
from pathlib import Path

from attrs import evolve

from ..model.errors import UsageError, suggest
from ..ports.files import write_atomically
from . import markers
from .markdown import LINE_END, fold
from .reader import locate, parse, read
from .tasks import FINISHED, PlanError, Status, Task

_LOCK_SECONDS = 30
_TRIES = 5


def mark(path: str | os.PathLike[str], id: str, status: str) -> Task:
    """Give a task a status, such as `done` or `cc:完了`, and return it. No other byte changes."""
    from filelock import FileLock, Timeout

    from ..ports.store import find_root, state_folder

    file = locate(path)
    new, spelling = _status(status)
    read(file)  # a wrong path leaves no lock behind
    try:
        lock = state_folder(find_root(file.resolve().parent)) / "plans.lock"
        with FileLock(lock, timeout=_LOCK_SECONDS):
            return _mark(file, id, new, spelling)
    except Timeout:
        raise PlanError(f"{file}: another writer holds {lock}; try again") from None
    except OSError as error:
        raise PlanError(f"{file}: cannot lock the file: {error.strerror}") from None


def _status(text: str) -> tuple[Status, str]:
    text = fold(text).strip()
    marker = markers.cell_status(text)
    if marker.status is Status.UNKNOWN or (marker.start, marker.end) != (0, len(text)):
        hint = suggest(text, map(str, markers.SPELLINGS))
        raise UsageError(f"{text!r} is not a status; {hint}")
    return marker.status, text if ":" in text else markers.SPELLINGS[marker.status]


def _mark(file: Path, id: str, status: Status, spelling: str) -> Task:
    for _ in range(_TRIES):
        before = read(file)
        plan = parse(before)
        task = plan.task(id)
        if task.status is status:
            return task
        after = _rewrite(before, task, status, spelling)
        expected = [evolve(t, status=status) if t is task else t for t in plan.tasks]
        tasks = parse(after).tasks
        if [(t.id, t.status) for t in tasks] != [(t.id, t.status) for t in expected]:
            raise PlanError(f"{file}: line {task.line} has no clear place for a marker; repair it")
        if read(file) == before:  # an editor takes no lock, and may have saved meanwhile
            write_atomically(file, after.encode())
            return tasks[plan.tasks.index(task)]
    raise PlanError(f"{file}: another program keeps changing the file; try again")


def _rewrite(text: str, task: Task, status: Status, spelling: str) -> str:
    body, place = text.removeprefix("\ufeff"), task._place
    if place.marker is None:
        return text
    pieces = LINE_END.split(body)
    start, end = place.marker
    if start == end and place.box is not None:  # a box can say two things by itself
        spelling = "" if status in (Status.TODO, Status.DONE) else f" `{spelling}`"
    edits = [(place.line, start, end, spelling)]
    if place.box is not None:
        edits.append((task.line, *place.box, "x" if status in FINISHED else " "))
    for number, start, end, written in edits:
        line = pieces[2 * (number - 1)]
        pieces[2 * (number - 1)] = line[:start] + written + line[end:]
    return text[: len(text) - len(body)] + "".join(pieces)
