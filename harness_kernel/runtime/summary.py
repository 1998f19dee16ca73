"""The log by rule and subject."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from attrs import define, field

from ..ports.store import transaction
from .asks import Remedy


@define
class Line:
    """All that one rule had against one subject."""

    rule: str
    subject: str
    #: `ask` also where the host cannot ask, and so was sent a denial.
    decision: str
    enforced: bool
    last: datetime
    count: int = 0
    approved: int = 0
    #: With all of these in their files, its calls would not be asked about.
    exceptions: list[Remedy] = field(factory=list)


def summary(root: Path, entries: Iterable[Mapping[str, Any]], since: float) -> list[Line]:
    """Sum up entries of the log, which come latest first. The most frequent line leads."""
    lines: dict[tuple[str, str, bool], Line] = {}
    sessions = set()
    for entry in entries:
        rule, subject = entry["rule"] or entry["code"], entry["subject"] or entry["tool"]
        first = Line(rule, subject, entry["decision"], entry["enforced"], entry["time"])
        line = lines.setdefault((rule, subject, entry["enforced"]), first)
        line.count += 1
        sessions.add((entry["host"], entry["session"] or ""))
    with transaction(root) as store:
        asks = store.execute("SELECT * FROM asks WHERE time >= ?", [since]).fetchall()
    for ask in asks:
        asked = lines.get((ask["rule"], ask["subject"], True))
        if asked and (ask["host"], ask["session"]) in sessions:
            remedies = (Remedy(**each) for each in json.loads(ask["remedies"]))
            asked.decision, asked.approved = "ask", asked.approved + ask["approved"]
            asked.exceptions = list(dict.fromkeys([*asked.exceptions, *remedies]))
    return sorted(lines.values(), key=lambda line: (-line.count, line.rule, line.subject))
