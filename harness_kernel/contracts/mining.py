"""Finds the top-level JSON in a reply, outside its reasoning, in time linear in its length."""

import json
import re
from typing import Any, NamedTuple, NoReturn

from .decoding import decode
from .failures import FailureClass, ReplyError

MAX_REPLY_BYTES = 5_000_000
MAX_DEPTH = 100

_REASONING = r"(?i:think|thinking|thought|reasoning)"
_LANDMARK = re.compile(
    rf"""
      (?P<brackets> [{{\[] [\s{{\[]*+ )
    | (?<=`) </?{_REASONING}> `(?!`)  # a tag that is only named
    | < (?P<closing>/)? (?P<tag>{_REASONING}) (?:\s[^<>\n]{{0,80}})? >
    | (?P<stray> ^[ \t]*+ | ,[ \t]*+ ) "status" \s*+ :
    """,
    re.VERBOSE | re.MULTILINE,
)
#: What follows the brace of something meant as an object, valid or not. `{x}` is prose.
_FIRST_KEY = re.compile(
    r"""
      " [^"\n]*+ (?:"|\Z) | (?:\\[nrt]|[ ])*+ \\++" | ['\u2018\u201c] | /[/*] | \#[ ]
    | [\w-]++ \s*+ : | (?:`{3,}+\s*+)? \Z
    """,
    re.VERBOSE,
)
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_FOREIGN_STRING = r"""(?<!\w)'(?:[^'\\\n]++|\\.)*+'?|"(?:[^"\\\n]++|\\.)*+"?|\\."""
_STRUCTURE = rf"(?P<open>[{{\[])|(?P<close>[}}\]])|(?P<end>`|</?{_REASONING}>)"
_JSON_TOKEN = re.compile(rf"{_STRING}|{_STRUCTURE}", re.DOTALL)
_FOREIGN_TOKEN = re.compile(rf"{_FOREIGN_STRING}|{_STRUCTURE}")
_CLOSING_TAG = re.compile(rf"</{_REASONING}>")
_CLOSING_TAG_LINE = re.compile(rf"^</{_REASONING}>|</{_REASONING}>\r?$", re.MULTILINE)


class Span(NamedTuple):
    """A stretch of the reply that is JSON, or was meant to be."""

    start: int
    text: str
    value: Any = None
    #: Why it is not JSON, and where in the reply.
    error: str | None = None
    error_at: int = 0
    truncated: bool = False


def mine(reply: str) -> list[Span]:
    if len(reply) > MAX_REPLY_BYTES or len(reply.encode(errors="replace")) > MAX_REPLY_BYTES:
        raise ReplyError(FailureClass.OVERSIZE, "the reply is over 5 MB; send a short one")
    spans: list[Span] = []
    reasoning = None  # the tag of the block that we are in
    position = 0
    while found := _LANDMARK.search(reply, position):
        position = found.end()
        if tag := (found["tag"] or "").lower():
            if not found["closing"]:
                reasoning = reasoning or tag
            elif reasoning is None:  # some models leave the opening tag out
                spans.clear()
            elif reasoning == tag:
                reasoning = None
        elif span := _span_at(reply, found):
            position = span.start + len(span.text)
            # A broken draft may have run on past the end of the reasoning. Going back only to
            # the last such tag means that no text is read more than twice.
            closing = _CLOSING_TAG if reasoning else _CLOSING_TAG_LINE
            if span.error and (tags := list(closing.finditer(span.text))):
                position = span.start + tags[-1].start()
            if reasoning is None:
                spans.append(span)
    if reasoning:
        problem = f"the reply ends inside <{reasoning}>, so it has no answer; send the report"
        raise ReplyError(FailureClass.NO_JSON, problem)
    return spans


def _span_at(reply: str, found: re.Match[str]) -> Span | None:
    start, after = found.span()
    if found["stray"] is not None:
        return Span(start, found[0], error="a key is outside any object", error_at=start)
    brackets = found["brackets"] or ""
    if brackets.count("{") + brackets.count("[") > MAX_DEPTH:
        _too_deep()
    if not brackets.rstrip().endswith("{") or not _FIRST_KEY.match(reply, after):
        return None
    tokens = _JSON_TOKEN if reply.startswith('"', after) else _FOREIGN_TOKEN
    end, closed = _extent(reply, start, tokens)
    text = reply[start:end]
    try:
        return Span(start, text, decode(text))
    except json.JSONDecodeError as error:
        # The decoder blames the start of a word, a number or an escape that was cut short.
        cut = error.msg.startswith("Unterminated") or re.fullmatch(
            r"[\w.+\\-]{0,12}", text[error.pos :].strip()
        )
        return Span(start, text, None, error.msg, start + error.pos, bool(cut) and not closed)


def _extent(reply: str, start: int, tokens: re.Pattern[str]) -> tuple[int, bool]:
    """Where the brackets at `start` end, and whether they were closed there."""
    depth = 0
    for token in tokens.finditer(reply, start):
        if token.lastgroup == "end":
            return token.start(), False
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if depth == 0:
            return token.end(), True
        if depth > MAX_DEPTH:
            _too_deep()
    return len(reply), False


def _too_deep() -> NoReturn:
    raise ReplyError(FailureClass.OVERSIZE, f"the reply nests more than {MAX_DEPTH} levels deep")
