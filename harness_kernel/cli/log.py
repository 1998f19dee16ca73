"""`harness log`"""

import argparse
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from attrs import asdict

from ..dialects.table import protocol
from ..model.text import one_line
from ..runtime.log import SHORT_ID, check_writable, last_verdicts, latest
from ..runtime.summary import Line, summary
from .state import add_store_options, count, root_of
from .tables import Row, print_rows

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_NEVER_RAN = "No hook has stored anything for this project; `harness doctor` checks the hooks."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", help="only this host's")
    parser.add_argument("--session", metavar="ID", help="only this session's; the id's end will do")
    parser.add_argument("--decision", choices=("warn", "ask", "deny"), help="only these")
    parser.add_argument("--last", type=count, metavar="N", help="only the latest N")
    when = "only from this date or time on, or in the last 30m, 12h, 7d or 2w"
    parser.add_argument("--since", type=_moment, default=0.0, metavar="WHEN", help=when)
    sums = "count what was stopped by rule and subject, with the exceptions that would end asks"
    parser.add_argument("--summary", action="store_true", help=sums)
    add_store_options(parser)


def run(options: argparse.Namespace) -> int:
    if options.host:
        protocol(options.host)  # a misspelt one would look like a clean log
    root = root_of(options)
    shown = (_print_summary if options.summary else _print_entries)(options, root)
    check_writable(root)  # or else the log would look complete
    if not shown:
        has_run = last_verdicts(root) or list(latest(root, last=1))
        print_rows(options, [], empty="No verdicts to show." if has_run else _NEVER_RAN)
    return 0


def _moment(text: str) -> float:
    """An argparse type. A time with no zone is local."""
    if ago := re.fullmatch(r"(\d{1,9}) ?([smhdw])", text):
        return time.time() - int(ago[1]) * _SECONDS[ago[2]]
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        problem = f"{text!r} is neither a date, as 2026-03-02, nor a span, as 7d"
        raise argparse.ArgumentTypeError(problem) from None


def _entries(options: argparse.Namespace, root: Path, decision: str | None) -> Iterator[Row]:
    return latest(
        root,
        host=options.host or None,
        decision=decision,
        session=options.session or None,
        last=options.last,
        since=options.since,
    )


def _print_entries(options: argparse.Namespace, root: Path) -> int:
    entries = _entries(options, root, options.decision)
    if rows := list(entries if options.json else map(_row, entries)):
        print_rows(options, rows[::-1])
    return len(rows)


def _print_summary(options: argparse.Namespace, root: Path) -> int:
    """A warning stops nothing, so warnings are summed up only when they are asked for."""
    warnings = options.decision == "warn"
    entries = (e for e in _entries(options, root, None) if (e["decision"] == "warn") == warnings)
    lines = summary(root, entries, options.since)
    lines = [line for line in lines if options.decision in (None, line.decision)]
    if lines:
        print_rows(options, [(asdict if options.json else _summed_row)(line) for line in lines])
    if not options.json:
        _print_exceptions([line for line in lines if line.approved])
    return len(lines)


def _summed_row(line: Line) -> Row:
    return {
        "count": line.count,
        "decision": line.decision if line.enforced else f"would {line.decision}",
        "approved": line.approved if line.decision == "ask" and line.enforced else None,
        "rule": line.rule,
        "subject": line.subject,
        "last": line.last,
    }


def _print_exceptions(approved: Sequence[Line]) -> None:
    """All that this prints is TOML, and has each entry once."""
    for remedy in dict.fromkeys(remedy for line in approved for remedy in line.exceptions):
        print(f"\n# To end an ask that was approved, add this to {one_line(remedy.file)}:")
        print(remedy.toml, end="")
    for line in (line for line in approved if not line.exceptions):
        print(one_line(f"# No narrow exception to {line.rule} was found for {line.subject}."))


def _row(entry: Mapping[str, Any]) -> Row:
    return {
        "time": entry["time"],
        "host": entry["host"],
        "session": entry["session"] and entry["session"][-SHORT_ID:],
        "decision": entry["decision"] if entry["enforced"] else f"would {entry['decision']}",
        "rule": entry["rule"] or entry["code"],
        "tool": entry["tool"],
        "subject": entry["subject"],
    }
