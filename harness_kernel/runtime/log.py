"""Reading what the hook has noted: the log of verdicts, and the sessions that it has seen."""

import errno
import json
import mmap
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from heapq import merge
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..model.errors import UsageError
from ..ports.store import file_errors, moment, storable, transaction
from ..ports.store_folder import folder_in
from .roles import check_id, circumstances
from .sessions import OVERFLOW

#: The log shows this many characters from the end of a session's id.
SHORT_ID = 8

_BRIEF_PATIENCE = 0.3
#: No host's whole id looks so.
_PART_OF_A_UUID = r"[0-9a-f]{4,8}"
# Rows are added as they happen, so the latest are found without a sort or an index.
_LATEST = """
SELECT * FROM verdicts
WHERE (:host IS NULL OR host = :host) AND (:decision IS NULL OR decision = :decision)
AND (:session IS NULL OR substr(session, -length(:session)) = :session) AND time >= :since
ORDER BY rowid DESC
"""


def last_verdicts(root: Path) -> Mapping[str, datetime]:
    """When each host's hook last gave a verdict, to a minute. Empty if the store cannot be read."""
    with suppress(Exception), transaction(root, patience=_BRIEF_PATIENCE) as store:
        rows = store.execute("SELECT host, max(seen) FROM sessions GROUP BY host")
        return {host: moment(seen) for host, seen in rows}
    return {}


def known_sessions(root: Path) -> list[dict[str, Any]]:
    """The sessions that a hook has seen or that have a setting, the latest first."""
    with transaction(root) as store:
        rows = store.execute("SELECT id, host, seen FROM sessions ORDER BY seen DESC")
        sessions = [{**row, "seen": moment(row["seen"])} for row in rows if row["id"]]
    assigned = {folder.name for folder in folder_in(root).glob("sessions/*/")}
    for id in sorted(assigned - {session["id"] for session in sessions}):
        sessions.append({"id": id, "host": None, "seen": None})
    for session in sessions:
        session["role"], session["unattended"] = circumstances(root, session["id"], {})
    return sessions


def full_id(root: Path, given: str) -> str:
    """Return the id of the session that a user means, who may have given only its end.

    An id that no hook has seen stays as it is, since that session may be yet to start. Raises
    `UsageError` for a part of an id that fits several sessions, or none.
    """
    check_id(given)
    with transaction(root, oldest=1) as store, file_errors():
        seen = {row["id"] for row in store.execute("SELECT id FROM sessions")}
        seen |= {entry["session"] or "" for entry in _overflow(root)}
    is_part = bool(re.fullmatch(_PART_OF_A_UUID, given))
    if given in seen or (len(given) < SHORT_ID and not is_part):
        return given
    fitting = sorted(id for id in seen if id.endswith(given) or (is_part and id.startswith(given)))
    if len(fitting) > 1:
        raise UsageError(f"{given} fits several sessions; give one of {', '.join(fitting[:5])}")
    if is_part and not fitting:
        raise UsageError(f"no session's id ends in {given}; see `harness session list`")
    return fitting[0] if fitting else given


def latest(
    root: Path,
    *,
    host: str | None = None,
    decision: str | None = None,
    session: str | None = None,
    last: int | None = None,
    since: float = 0.0,
) -> Iterator[dict[str, Any]]:
    """Yield the verdicts that were not allow, the latest first. `session` is an id's end.

    The log is read a row at a time, and only until `last` verdicts are found.
    """
    wanted = {"host": host, "decision": decision, "session": session and storable(session)}

    def is_wanted(entry: Mapping[str, Any]) -> bool:
        if entry["time"] < since:
            return False
        is_of_kind = host in (None, entry["host"]) and decision in (None, entry["decision"])
        return is_of_kind and (entry["session"] or "").endswith(session or "")

    with transaction(root, oldest=1) as store, file_errors():
        stored = map(dict, store.execute(_LATEST, {**wanted, "since": since}))
        spilt = filter(is_wanted, _overflow(root))
        for entry in islice(merge(stored, spilt, key=itemgetter("time"), reverse=True), last):
            yield entry | {"time": moment(entry["time"]), "enforced": bool(entry["enforced"])}


def check_writable(root: Path) -> None:
    """Raise `StoreError` if a hook of this user could store nothing. It writes nothing."""
    folder = folder_in(root)
    with file_errors():
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise OSError(errno.ENOTDIR, "it is not a folder", nearest)
        for path in (nearest, *folder.glob("state.db*")):
            if not os.access(path, os.W_OK) and path.exists():
                raise OSError(errno.EACCES, "this user cannot write to it", path)
        if not shutil.disk_usage(nearest).free:
            raise OSError(errno.ENOSPC, "the disk is full", nearest)


def _overflow(root: Path) -> Iterator[dict[str, Any]]:
    """Yield the rows that the database could not take, the latest first."""
    path = folder_in(root) / OVERFLOW
    if not path.exists() or not path.stat().st_size:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        end = len(content)
        while end > 0:
            start = content.rfind(b"\n", 0, end)
            with suppress(ValueError):  # cut short by a crash
                yield json.loads(content[start + 1 : end])
            end = start
