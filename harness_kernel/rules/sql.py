"""Finds the SQL statements that lose data."""

import re
from collections.abc import Iterator

from ..model.effects import Run

CLIENTS = "psql pgcli mysql mariadb sqlite3 duckdb sqlcmd clickhouse-client".split()
_ESCAPE_WITH_BACKSLASH = ("mysql", "mariadb", "clickhouse-client")
_OPTIONS = ("command", "execute", "cmd", "query")

_QUOTES_AND_COMMENTS = r"""(?s)'[^']*'?|"[^"]*"?|`[^`]*`?|--[^\n]*|/\*.*?(?:\*/|\Z)"""
_LOSS = (
    r"(?is)\s*(?:(DROP|TRUNCATE)\s++\S|(?>WITH\s.*?\b(?=DELETE\s))?(DELETE)\s(?!.*\bWHERE\b)"
    r"|ALTER\s+TABLE\s.*\b(DROP)\s++"
    r"(?!(?:CONSTRAINT|DEFAULT|NOT|INDEX|KEY|PRIMARY|FOREIGN|CHECK|IDENTITY|EXPRESSION)\b))"
)


def lossy_statement(run: Run) -> str | None:
    """The keyword of the first `DROP`, `TRUNCATE` or `DELETE` without `WHERE` that it is given."""
    texts: list[str] = [text for option in _OPTIONS for text in run.options.get(option, ())]
    if run.program in ("sqlite3", "duckdb"):
        texts += run.operands[1:]
    for text in (*texts, run.stdin.text):
        if run.program in _ESCAPE_WITH_BACKSLASH:
            text = re.sub(r"\\[\\'\"]", "", text)
        for statement in _statements(re.sub(_QUOTES_AND_COMMENTS, _blanked, text)):
            if loss := re.match(_LOSS, statement):
                return "".join(loss.groups("")).upper()
    return None


def _blanked(match: re.Match[str]) -> str:
    return " " if match[0][0] in "-/" else " name "


def _statements(text: str) -> Iterator[str]:
    """Each statement without its subqueries, and each subquery on its own."""
    levels: list[list[str]] = [[]]
    for piece in re.split(r"([();])", text):
        if piece == "(":
            levels.append([])
        elif piece == ")" and len(levels) > 1:
            yield " ".join(levels.pop())
        elif piece == ";":
            yield from map(" ".join, levels)
            levels = [[]]
        else:
            levels[-1].append(piece)
    yield from map(" ".join, levels)
