"""Writing the journal. A row is born failed, so a process that dies leaves the truth behind."""

import dataclasses
import json
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import Any

import attrs
from filelock import FileLock, Timeout

from ..contracts import ReplyError
from ..ports import store
from .agent import AgentError

INTERRUPTED = "interrupted"
CRASHED = "crashed"
#: The columns that hold JSON.
DOCUMENTS = frozenset({"notes", "problems", "checks", "envelope", "telemetry"})


def add(root: Path, table: str, /, **row: object) -> int:
    with store.transaction(root, write=True) as database:
        return store.insert(database, table, **_encoded(row))


def amend(root: Path, table: str, id: int | str, /, **row: object) -> None:
    with store.transaction(root, write=True) as database:
        store.update(database, table, id, **_encoded(row))


def failure_of(error: BaseException) -> tuple[str, str]:
    """An exception's failure class and message."""
    if isinstance(error, ReplyError | AgentError):
        return str(error.failure_class or CRASHED), str(error)
    message = f"{type(error).__name__}: {error}".removesuffix(": ")
    return INTERRUPTED if isinstance(error, KeyboardInterrupt) else CRASHED, message


@contextmanager
def alive(root: Path, run: str) -> Iterator[None]:
    """Hold a lock while a run lasts. The system frees it at any death; a pid can be used again."""
    lock = FileLock(_lock_file(root, run), thread_local=False)
    with store.file_errors():
        store.state_folder(root)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
        _lock_file(root, run).unlink(missing_ok=True)


def is_alive(root: Path, run: str) -> bool:
    file = _lock_file(root, run)
    try:
        if file.exists():
            with FileLock(file, timeout=0.05):  # another reader may have it for a moment
                pass
    except OSError as error:
        return isinstance(error, Timeout)
    return False


def _lock_file(root: Path, run: str) -> Path:
    return root / store.FOLDER / f"run-{run}.lock"


def _encoded(row: dict[str, object]) -> dict[str, object]:
    return {
        name: json.dumps(value, default=_plain)
        if name in DOCUMENTS and value is not None
        else value
        for name, value in row.items()
    }


def _plain(value: Any) -> object:
    if attrs.has(type(value)):
        return attrs.asdict(value, recurse=False)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "model_dump"):  # pydantic
        return value.model_dump(mode="json")
    if isinstance(value, set | frozenset):
        return list(value)
    return value.value if isinstance(value, Enum) else str(value)
