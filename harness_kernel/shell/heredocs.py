"""The bodies of heredocs, which start on the line after their operator."""

import re

from ..model.memo import Memo
from .escapes import unescape
from .scanner import Scanner, compiled
from .syntax import Text, Token

_QUOTING = r"""(?s)\$'((?:[^'\\]|\\.)*)'|'([^']*)'|\$?"((?:[^"\\]|\\.)*)"|\\(.)"""
_QUOTED_ESCAPE = r"""\\([\\"$`])"""


def read_body(scanner: Scanner, marker: str, *, strip_tabs: bool, in_substitution: bool) -> Token:
    """Read up to and past the line that holds the marker, which is given as it was typed."""
    delimiter, expands = _DELIMITERS[marker]
    text, start = scanner.text, scanner.position
    lines = []
    if not (expands or strip_tabs):  # no line before the one that holds the delimiter can end it
        found = text.find(delimiter, start)
        if (skipped := text.rfind("\n", start, found if found >= 0 else None)) >= 0:
            lines.append(text[start:skipped])
            scanner.position = skipped + 1
    while (end := scanner.position) < len(text):
        line = _next_line(scanner, join_continued=expands)
        line = line.lstrip("\t") if strip_tabs else line
        if line == delimiter:
            break
        if in_substitution and line.startswith(delimiter) and ")" in line[len(delimiter) :]:
            # Bash accepts `EOF)`, and reads on after the delimiter.
            scanner.position = max(text.find(delimiter, end), end) + len(delimiter)
            break
        lines.append(line)
    body = "\n".join((*lines, ""))
    if not expands:
        return Token((Text(body, True),), scanner.span(start, end), body)
    return Token(tuple(scanner.expanded_text(body, start, end)), scanner.span(start, end))


def _delimiter(marker: str) -> tuple[str, bool]:
    """Return the line that ends the body, and whether the body is expanded."""
    marker = marker.replace("\\\n", "")
    delimiter = compiled(_QUOTING).sub(_unquoted, marker)
    return delimiter, delimiter == marker


_DELIMITERS = Memo(_delimiter)


def _next_line(scanner: Scanner, *, join_continued: bool) -> str:
    pieces: list[str] = []
    while True:
        end = scanner.text.find("\n", scanner.position)
        line = scanner.text[scanner.position : end if end >= 0 else None]
        scanner.position += len(line) + (end >= 0)
        if not (join_continued and end >= 0 and (len(line) - len(line.rstrip("\\"))) % 2):
            return "".join((*pieces, line)) if pieces else line
        pieces.append(line[:-1])


def _unquoted(match: re.Match[str]) -> str:
    ansi_c, single, double, escaped = match.groups("")
    double = double and compiled(_QUOTED_ESCAPE).sub(r"\1", double)
    return unescape(ansi_c) + single + double + escaped
