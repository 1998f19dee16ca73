"""The log's record of asks: which the human approved, and what would end each.

No trouble with the store may change a verdict, so nothing here raises.
"""

import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from attrs import asdict, frozen

from ..model.call import ToolCall
from ..model.memory import Note
from ..model.verdict import Verdict
from ..ports.store import insert, update
from .sessions import StoredMemory, digest_of, subject_of

#: By a call's digest, the row of an ask that has not been approved.
_OPEN = "open ask"


@frozen
class Remedy:
    """TOML to add at the end of a policy file."""

    file: str
    toml: str


def record(
    memory: StoredMemory, call: ToolCall, verdict: Verdict, remedies: Callable[[], Sequence[Remedy]]
) -> None:
    """Note an ask. Until it is approved, the same call again is the same ask."""
    with suppress(Exception):
        digest = digest_of(call)
        found = [] if digest in memory.recall(_OPEN) else remedies()
        with memory.writing() as store:
            if note := memory.get(store, _OPEN, digest):
                update(store, "asks", int(note["value"]), time=time.time())
                return
            row = insert(
                store,
                "asks",
                time=time.time(),
                host=memory.host,
                session=(memory.session or "")[:200],
                rule=verdict.rule or str(verdict.code),
                subject=subject_of(verdict) or call.tool[:200],
                remedies=json.dumps([asdict(remedy) for remedy in found]),
                approved=False,
            )
            memory.put(store, Note(_OPEN, digest, str(row)))


def mark_approved(memory: StoredMemory, digest: str) -> None:
    if row := memory.take(_OPEN, digest):
        with suppress(Exception), memory.writing() as store:
            update(store, "asks", int(row), approved=True)
