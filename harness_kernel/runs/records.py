"""Reading the journal. Times are Unix seconds, and what nobody reported is None."""

import json
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from attrs import frozen

from ..contracts import GateCheck
from ..model.errors import UsageError
from ..ports.store import transaction
from . import journal
from .agent import Telemetry, ToolSpan

Status = Literal["running", "accepted", "rejected", "failed", "interrupted"]


@frozen
class Cost:
    """In US dollars. It is a lower bound unless every attempt reported its own."""

    usd: float | None
    complete: bool

    @classmethod
    def of(cls, attempts: Iterable["AttemptRecord"]) -> "Cost":
        costs = [attempt.telemetry.cost_usd for attempt in attempts]
        known = [cost for cost in costs if cost is not None]
        return cls(sum(known) if known else None, bool(known) and len(known) == len(costs))


@frozen(kw_only=True)
class AttemptRecord:
    """One prompt and what came of it. Once over, it has an envelope, a failure class or both."""

    output_type: str
    started: float
    ended: float | None
    prompt: str
    reply: str | None
    envelope: Any
    failure_class: str | None
    problems: tuple[str, ...]
    checks: tuple[GateCheck, ...]
    telemetry: Telemetry


@frozen(kw_only=True)
class PhaseRecord:
    name: str
    description: str
    seat: str | None
    started: float
    ended: float | None
    status: Literal["running", "passed", "failed"]
    failure_class: str | None
    error: str | None
    cost: Cost
    #: Each is a title and a text.
    notes: tuple[tuple[str, str], ...]
    attempts: tuple[AttemptRecord, ...]


@frozen(kw_only=True)
class RunRecord:
    id: str
    name: str
    request: str
    pid: int
    started: float
    ended: float | None
    status: Status
    phases_passed: bool | None
    #: What `finish` was told; None if it was never called.
    accepted: bool | None
    reason: str | None
    #: `recorded` or `not observed`; None if the memory bridge is off.
    memory: str | None
    cost: Cost
    phases: tuple[PhaseRecord, ...]


def run_ids(root: Path) -> list[str]:
    """The latest first."""
    with transaction(root) as store:
        return [id for (id,) in store.execute("SELECT id FROM runs ORDER BY started DESC")]


def full_id(root: Path, start: str) -> str:
    match [id for id in run_ids(root) if start and id.startswith(start)]:
        case [id]:
            return str(id)
        case []:
            raise UsageError(f"there is no run {start!r:.80}; see `harness runs`")
        case several:
            raise UsageError(f"{len(several)} runs begin with {start!r}; give more of the id")


def read_run(root: Path, id: str) -> RunRecord:
    # Asked first: a run that is dead by now has written all that it ever will.
    live = journal.is_alive(root, id)
    with transaction(root) as store:
        (row,) = store.execute("SELECT * FROM runs WHERE id = ?", [id])
        live = live and row["ended"] is None
        rows = store.execute("SELECT * FROM phases WHERE run = ? ORDER BY id", [id])
        phases = tuple(_phase(store, _fields(phase, live)) for phase in rows)
    fields = dict(row)
    for flag in ("phases_passed", "accepted"):
        fields[flag] = None if row[flag] is None else bool(row[flag])
    if live:
        fields["status"] = "running"
    cost = Cost.of(attempt for phase in phases for attempt in phase.attempts)
    return RunRecord(**fields, cost=cost, phases=phases)


def _fields(row: sqlite3.Row, live: bool) -> dict[str, Any]:
    fields = dict(row)
    for name in journal.DOCUMENTS & fields.keys():
        fields[name] = fields[name] and json.loads(fields[name])
    if live and row["ended"] is None:
        fields["failure_class"] = None
    return fields


def _phase(store: sqlite3.Connection, fields: dict[str, Any]) -> PhaseRecord:
    status = "failed" if fields["failure_class"] else "passed" if fields["ended"] else "running"
    rows = store.execute("SELECT * FROM attempts WHERE phase = ? ORDER BY id", [fields.pop("id")])
    attempts = tuple(_attempt(_fields(row, status == "running")) for row in rows)
    del fields["run"]
    fields |= {"status": status, "notes": tuple(map(tuple, fields["notes"] or ()))}
    return PhaseRecord(**fields, cost=Cost.of(attempts), attempts=attempts)


def _attempt(fields: dict[str, Any]) -> AttemptRecord:
    del fields["id"], fields["phase"]
    telemetry = fields["telemetry"] or {}
    if "tool_calls" in telemetry:
        telemetry["tool_calls"] = tuple(ToolSpan(**span) for span in telemetry["tool_calls"])
    fields["telemetry"] = Telemetry(**telemetry)
    fields["problems"] = tuple(fields["problems"] or ())
    fields["checks"] = tuple(GateCheck(**check) for check in fields["checks"] or ())
    return AttemptRecord(**fields)
