"""The asked calls that wait for `harness approve`.

The human must see a call, so its arguments are kept, unlike in the log: in a private database in
the user's state folder, from which they are wiped once the code is used or has expired.
"""

import json
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..model.errors import UsageError
from ..ports.machine import Machine
from ..ports.store import StoreError, file_errors
from .sessions import TWINS_WITHIN

#: For this many seconds a code can be approved, and then the call can pass.
LASTS = 10 * 60

_FILE = "approvals.db"
_PATIENCE = 0.5
_TABLE = """
CREATE TABLE IF NOT EXISTS waiting (
    key TEXT PRIMARY KEY, code TEXT NOT NULL UNIQUE, expires REAL NOT NULL, request TEXT NOT NULL
)
"""


class Request(NamedTuple):
    """One call of one session, and how far it has come."""

    #: Tells it from any other call, folder or session.
    key: str
    host: str
    session: str
    folder: str
    tool: str
    args: object
    #: What the hooks have against it. It passes only while they have nothing else.
    objections: list[str]
    #: The project's state store, and the name by which that knows the call.
    store: str
    digest: str
    code: str = ""
    is_approved: bool = False
    #: The hooks that have let it pass, each with the name of that run of it.
    passed: Mapping[str, str] = {}


def code_for(machine: Machine, request: Request, hook: str, attempt: str) -> str | None:
    """Return the code by which the human can approve the call, or None if it now passes.

    Each hook that guards the session lets an approved call pass once, and all do so together.
    """
    with _waiting(machine) as table:
        known = _find(table, "key", request.key)
        if known and known.is_approved and _lets_pass(known, request, hook, attempt):
            used = known._replace(args=None, passed={**known.passed, hook: attempt})
            _put(table, used, TWINS_WITHIN)
            return None
        if known and not known.is_approved:
            objections = list(dict.fromkeys(known.objections + request.objections))
            request = request._replace(code=known.code, objections=objections)
        else:
            request = request._replace(code=os.urandom(4).hex())
        _put(table, request, LASTS)
        return request.code


def _lets_pass(approved: Request, request: Request, hook: str, attempt: str) -> bool:
    is_same_run = bool(attempt) and approved.passed.get(hook) == attempt
    is_unused = hook not in approved.passed or is_same_run
    return is_unused and set(request.objections) <= set(approved.objections)


def look_up(machine: Machine, code: str) -> Request:
    """Return the call that waits under the code, or raise `UsageError`."""
    with _waiting(machine) as table:
        request = _find(table, "code", code.strip("`'\". ").lower()) if code.isascii() else None
    if request is None or request.passed:
        raise UsageError(
            f"no call waits under the code {code!r:.40}. A code lasts {LASTS // 60} minutes and is "
            "used once; have the agent send the call again for a new one"
        )
    return request


def approve(machine: Machine, seen: Request) -> None:
    """Approve the call that the human has seen, unless it has changed or expired since."""
    with _waiting(machine) as table:
        request = _find(table, "code", seen.code)
        if request is None or request.passed or request.objections != seen.objections:
            raise UsageError("the code has expired or changed meanwhile; run this again")
        if not request.is_approved:
            _put(table, request._replace(is_approved=True), LASTS)


def forget_expired(machine: Machine) -> None:
    if _file(machine).exists():
        with suppress(StoreError), _waiting(machine):
            pass


def _file(machine: Machine) -> Path:
    return machine.state / _FILE


@contextmanager
def _waiting(machine: Machine) -> Iterator[sqlite3.Connection]:
    """One transaction on the calls that have not expired."""
    file = _file(machine)
    with file_errors():
        machine.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(0o600)
    try:
        with closing(sqlite3.connect(file, timeout=_PATIENCE, isolation_level=None)) as table:
            table.execute("PRAGMA secure_delete = ON")
            table.execute("BEGIN IMMEDIATE")
            table.execute(_TABLE)
            table.execute("DELETE FROM waiting WHERE expires < ?", [time.time()])
            yield table
            table.commit()
    except sqlite3.Error as error:
        raise StoreError(f"{file}: cannot use it: {error}; if that lasts, delete it") from None


def _find(table: sqlite3.Connection, column: str, value: str) -> Request | None:
    row = table.execute(f"SELECT request FROM waiting WHERE {column} = ?", [value]).fetchone()
    return Request(**json.loads(row[0])) if row else None


def _put(table: sqlite3.Connection, request: Request, seconds: float) -> None:
    row = request.key, request.code, time.time() + seconds, json.dumps(request._asdict())
    table.execute("REPLACE INTO waiting VALUES (?, ?, ?, ?)", row)
