"""A session's memory in the state store, where each run of the hook finds it.

No trouble with the store may change a verdict, so nothing here raises.
"""

import json
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from ..guard.session import refusal_of
from ..model.call import ToolCall
from ..model.effects import Discard, Fetch, Opaque, PathEffect, Query, Remote, Run, Variable
from ..model.memory import Note
from ..model.verdict import Decision, Verdict
from ..model.words import readable
from ..ports.store import NewerStoreError, StoreError, insert, storable, transaction
from ..ports.store_folder import state_folder

#: After this many seconds without a call, a session's count of refusals starts again.
FORGET_AFTER = 30 * 60
#: The time of a session's last call is kept to this many seconds: each write waits for the disk.
SEEN_WITHIN = 60
#: Two hooks that are asked about the same call within this many seconds are asked about one call.
TWINS_WITHIN = 15
NOTES_LAST = 30 * 24 * 3600
#: Rows of the log that the database could not take.
OVERFLOW = "overflow.jsonl"

_HOOK_PATIENCE = 0.3
_SERVER = r"(?:[\w+]+://)?+(?:[^/?#]*@)?+([\w.-]+)(?::\d+)?(?:[/?#]|$)"
_FIRST_CALL = ("session", "first call")
_LAST_CALL = "last call"
_NOTE = "host = ? AND session = ? AND topic = ?"


def digest_of(call: ToolCall) -> str:
    """Return a name for the call that gives none of its arguments away."""
    text = json.dumps([call.tool, call.args], sort_keys=True, default=repr)
    return sha256(text.encode()).hexdigest()[:32]


class StoredMemory(NamedTuple):
    """The `Memory` of one session, for one of the hooks that guard it."""

    root: Path
    host: str
    session: str | None
    #: Tells this hook from others that are installed beside it.
    hook: str = ""
    #: Names one run of that hook.
    attempt: str = ""

    @property
    def _key(self) -> tuple[str, str]:
        return self.host, storable((self.session or "")[:200])

    def recall(self, topic: str) -> Mapping[str, str]:
        with suppress(Exception), transaction(self.root, patience=_HOOK_PATIENCE) as store:
            rows = store.execute(f"SELECT key, value FROM notes WHERE {_NOTE}", (*self._key, topic))
            return {json.loads(key): value for key, value in rows}
        return {}

    def note(self, notes: Iterable[Note]) -> None:
        if notes := list(notes):
            with suppress(Exception), self.writing() as store:
                store.execute("DELETE FROM notes WHERE time < ?", (time.time() - NOTES_LAST,))
                for note in notes:
                    self.put(store, note)

    def take(self, topic: str, key: str) -> str | None:
        """Return a note's value and forget it. Of hooks that ask at once, one gets it."""
        if key in self.recall(topic):
            with suppress(Exception), self.writing() as store:
                row = self.get(store, topic, key)
                where = (*self._key, topic, json.dumps(key))
                store.execute(f"DELETE FROM notes WHERE {_NOTE} AND key = ?", where)
                return row["value"] if row else None
        return None

    def first_seen(self) -> float | None:
        """Return when the session's first call was judged, if that is known."""
        topic, key = _FIRST_CALL
        noted = self.recall(topic).get(key)
        return float(noted) if noted else None

    def record(self, call: ToolCall, verdict: Verdict, *, enforced: bool) -> int:
        with suppress(Exception):
            entry = _entry(call, self._key[1] or None, verdict, enforced)
            refusal = refusal_of(call, verdict, enforced=enforced)
            try:
                with self.writing() as store:
                    return self._record(store, call, entry, refusal and storable(refusal))
            except NewerStoreError:
                pass
            except StoreError:
                if verdict.decision is not Decision.ALLOW:
                    with (state_folder(self.root) / OVERFLOW).open("ab", buffering=0) as overflow:
                        overflow.write(f"\n{json.dumps(entry)}".encode())
        return 0

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with transaction(self.root, write=True, patience=_HOOK_PATIENCE) as store:
            yield store

    def get(self, store: sqlite3.Connection, topic: str, key: str) -> Any:
        query = f"SELECT value, time FROM notes WHERE {_NOTE} AND key = ?"
        return store.execute(query, (*self._key, topic, json.dumps(key))).fetchone()

    def put(self, store: sqlite3.Connection, note: Note) -> None:
        row = (*self._key, note.topic, json.dumps(note.key), storable(note.value), time.time())
        store.execute("REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?)", row)

    def _record(
        self, store: sqlite3.Connection, call: ToolCall, entry: dict[str, Any], refusal: str | None
    ) -> int:
        """Log and count a call once, by the strictest verdict of the hooks that judged it."""
        query = "SELECT seen, refusal, repeats FROM sessions WHERE host = ? AND id = ?"
        seen, last, repeats = store.execute(query, self._key).fetchone() or (0, None, 0)
        now, decision, digest = entry["time"], Decision(entry["decision"]), digest_of(call)
        if not seen:
            self.put(store, Note(*_FIRST_CALL, str(now)))
        twin = self._twin(store, digest, now)
        if twin and decision <= Decision(twin["decision"]):
            self._remember_call(store, digest, twin)
            return int(repeats) if refusal else 0
        if twin:
            store.execute("DELETE FROM verdicts WHERE rowid = ?", (twin["row"],))
            last, repeats = twin["streak"]
        elif decision is Decision.ALLOW and last is None and abs(now - seen) < SEEN_WITHIN:
            return 0
        streak = last, repeats
        goes_on = refusal == last and now - seen < FORGET_AFTER
        repeats = 0 if refusal is None else repeats + 1 if goes_on else 1
        row = insert(store, "verdicts", **entry) if decision is not Decision.ALLOW else None
        hooks = twin["hooks"] if twin else {}
        noted = {"hooks": hooks, "decision": decision.value, "row": row, "streak": streak}
        self._remember_call(store, digest, noted)
        store.execute(
            "REPLACE INTO sessions (host, id, seen, refusal, repeats) VALUES (?, ?, ?, ?, ?)",
            (*self._key, now, refusal, repeats),
        )
        return int(repeats)

    def _twin(self, store: sqlite3.Connection, digest: str, now: float) -> Any:
        """Return what was just noted of this call by another hook, or by this very run."""
        row = self.get(store, _LAST_CALL, digest)
        noted = json.loads(row["value"]) if row and now - row["time"] < TWINS_WITHIN else None
        if noted and self.hook in noted["hooks"]:
            return noted if self.attempt and noted["hooks"][self.hook] == self.attempt else None
        return noted

    def _remember_call(self, store: sqlite3.Connection, digest: str, noted: Any) -> None:
        stale = (*self._key, _LAST_CALL, time.time() - TWINS_WITHIN)
        store.execute(f"DELETE FROM notes WHERE {_NOTE} AND time < ?", stale)
        value = json.dumps(noted | {"hooks": noted["hooks"] | {self.hook: self.attempt}})
        self.put(store, Note(_LAST_CALL, digest, value))


def _entry(call: ToolCall, session: str | None, verdict: Verdict, enforced: bool) -> dict[str, Any]:
    """A row of the log. Not the reason or the arguments: either may quote a secret."""
    return {
        "time": time.time(),
        "host": call.host,
        "session": session,
        "tool": storable(call.tool[:200]) if isinstance(call.tool, str) else "",
        "decision": verdict.decision.value,
        "rule": verdict.rule,
        "code": verdict.code and verdict.code.value,
        "subject": subject_of(verdict),
        "enforced": enforced,
    }


def subject_of(verdict: Verdict) -> str | None:
    """What the deciding rule objected to, in names alone: a program, a path or a server."""
    strictest = max(verdict.findings, key=lambda finding: finding.decision, default=None)
    match strictest and strictest.effect:
        case Run(program=program, subcommand=subcommand):
            subject = " ".join(("run", program, *subcommand))
        case PathEffect() | Discard() | Variable() as effect:
            subject = str(effect)
        case Query(language=language):
            subject = f"query {language}"
        case Remote(machine=machine):
            subject = f"on {machine.rpartition('@')[2]}"
        case Fetch(url=url):
            server = re.match(_SERVER, url)
            subject = f"fetch {server[1]}" if server else "fetch"
        case Opaque(kind=kind):
            subject = f"unknown {kind}"
        case _:
            return None
    return readable(subject[:300])
