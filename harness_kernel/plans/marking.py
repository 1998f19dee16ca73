"""Changing one task's status in the file."""

import os
from pathlib import Path

from filelock import FileLock, Timeout

from ..model.errors import PlanError, UsageError, suggest
from ..ports.edits import change_all
from ..ports.plan_files import locate, read
from ..ports.store_folder import find_store, state_folder
from . import markers
from .markdown import fold
from .reader import parse
from .rewriting import rewritten
from .tasks import Status, Task

_LOCK_SECONDS = 30
_TRIES = 5


def mark(path: str | os.PathLike[str], id: str, status: str) -> Task:
    """Give a task a status, such as `done` or `cc:完了`, and return it. No other byte changes."""
    file = locate(path)
    new, spelling = _status(status)
    read(file)  # a wrong path leaves no lock behind
    try:
        lock = state_folder(find_store(file.resolve().parent)) / "plans.lock"
        with FileLock(lock, timeout=_LOCK_SECONDS):
            return _mark(file, id, new, spelling)
    except Timeout:
        raise PlanError(f"{file}: another writer holds {lock}; try again") from None
    except OSError as error:
        raise PlanError(f"{file}: cannot lock the file: {error.strerror}") from None


def _status(text: str) -> tuple[Status, str]:
    text = fold(text).strip()
    marker = markers.cell_status(text)
    is_whole = (marker.start, marker.end) == (0, len(text))
    if marker.status is Status.UNKNOWN or marker.says_more or not is_whole:
        hint = suggest(text, map(str, markers.SPELLINGS))
        raise UsageError(f"{text!r} is not a status; {hint}")
    return marker.status, text if ":" in text else ""


def _mark(file: Path, id: str, status: Status, spelling: str) -> Task:
    for _ in range(_TRIES):
        before = read(file)
        plan = parse(before)
        task = plan.task(id)
        if task.status is status:
            return task
        expected = [(t.id, status if t is task else t.status) for t in plan.tasks]
        for after in rewritten(before, plan, task, status, spelling):
            tasks = parse(after).tasks
            if [(t.id, t.status) for t in tasks] == expected:
                break
        else:
            raise PlanError(f"{file}: line {task.line} has no clear place for a marker; repair it")
        if read(file) == before:  # an editor takes no lock, and may have saved meanwhile
            change_all({file: after})
            return tasks[plan.tasks.index(task)]
    raise PlanError(f"{file}: another program keeps changing the file; try again")
