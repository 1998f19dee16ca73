"""Status markers, what follows them, tags and ids. Patterns here expect folded text."""

import re
from collections.abc import Iterator

from attrs import frozen

from ..model.stems import words
from .tasks import Status

#: What `mark` writes.
SPELLINGS = {
    Status.REQUESTED: "pm:requested",
    Status.TODO: "cc:todo",
    Status.WIP: "cc:wip",
    Status.DONE: "cc:done",
    Status.APPROVED: "pm:approved",
    Status.BLOCKED: "cc:blocked",
    Status.WITHDRAWN: "cc:withdrawn",
}
#: What may follow `cc:`, `pm:` or `cursor:`.
_NAMES = {
    **{status.value: status for status in SPELLINGS},
    "pending": Status.REQUESTED,
    "依頼中": Status.REQUESTED,
    "完了": Status.DONE,
    "完了済": Status.DONE,
    "confirmed": Status.APPROVED,
    "確認済": Status.APPROVED,
}
#: What a status cell with no marker may say instead.
_PLAIN = {
    **{status.value: status for status in SPELLINGS},
    **dict.fromkeys(("to do", "not started", "未着手"), Status.TODO),
    **dict.fromkeys(("in progress", "進行中", "作業中"), Status.WIP),
    **dict.fromkeys(("complete", "completed", "完了", "完了済", "完了済み"), Status.DONE),
}
BOXES = {" ": Status.TODO, "": Status.TODO, "x": Status.DONE, "✓": Status.DONE, "✔": Status.DONE}
_BARE = {"blocked": Status.BLOCKED, "in_progress": Status.WIP}

_MARKER = re.compile(
    r"""(?ix) (?<![a-z0-9/.-]) (?:
        (?P<owner>cc|pm|cursor) [ ]?:(?P<gap>[ ])?
        (?P<name> [a-z]++(?:[_-][a-z]++)*+ | [^\W\x00-\x7f]++ )
        | \[ (?P<boxed> in\\?_progress | blocked ) \\?\]
        | (?P<bare> blocked ) (?![a-z0-9-]|_[a-z])
    )"""
)
_LEAD = re.compile(r"[\W_]*")
_ASIDE = re.compile(r"[(\[:,—]| - |\d")
_COMMIT = re.compile(r"(?<![0-9A-Za-z#-])(?!20\d{6}\b)[0-9a-f]{7,40}(?![0-9A-Za-z-])")
_TAG = re.compile(r"(?<![A-Za-z0-9/\\])\[([A-Za-z][\w-]{0,30}(?::[^\[\]]{1,200})?)\](?![(/])")
_NOT_TAGS = frozenset({"unreleased", "x", *_BARE})

#: An id has a digit, and is otherwise opaque.
ID = r"(?:(?i:issue|pr) ?)?\#?(?=[A-Za-z._-]{0,24}\d)[A-Za-z0-9]++(?:[._-][A-Za-z0-9]++)*+"
_LEADING_ID = re.compile(
    rf"[\W_]{{0,8}}?(?:\[[^\]]{{1,30}}\][`\s]*)*(?:(?i:task|タスク) ?)?"
    rf"(?P<id>{ID}|[a-z]++(?:_[a-z]++)++(?=[*`]*+:))"
    r"(?P<end>[*_`\]]*+(?:\s*+:(?:[*_`]++(?=\s))?|[.)]\s|\s++[-—]\s|\s|$))"
)
_UNMISTAKABLE_ID = re.compile(r"\d+(\.\w+)+(-\w+)*|[A-Z]+[.-]?\d+([.-]\w+)*[a-z]?|.*#\d+")


@frozen
class Marker:
    status: Status
    start: int
    end: int
    #: The word `blocked` alone, which prose may also hold.
    bare: bool = False


def markers(text: str) -> Iterator[Marker]:
    for found in _MARKER.finditer(text):
        if word := found["boxed"] or found["bare"]:
            yield Marker(_BARE[word.lower().replace("\\", "")], *found.span(), bool(found["bare"]))
        elif status := _NAMES.get(found["name"].lower().removesuffix("み")):
            yield Marker(status, *found.span())
        # `cursor:ask` is a skill, and `cc: alice` is prose.
        elif found["owner"].lower() != "cursor" and not found["gap"]:
            yield Marker(Status.UNKNOWN, *found.span())


def opening_marker(text: str) -> Marker | None:
    """The marker that the text begins with, ticks and emphasis aside."""
    first = next(markers(text), None)
    return first if first and _LEAD.fullmatch(text, 0, first.start) else None


def cell_status(text: str) -> Marker:
    """The first marker of a status cell. Failing that, the cell's words, its box or its tick."""
    if first := next(markers(text), None):
        return first
    if box := re.match(r"\[(.?)\]", text):
        return Marker(BOXES.get(box[1].lower(), Status.UNKNOWN), *box.span())
    said = _ASIDE.split(text, maxsplit=1)[0].rstrip() or text
    ticked = said.startswith(("✅", "✔", "✓", "☑")) and not words(said)
    return Marker(Status.DONE if ticked else _PLAIN.get(words(said), Status.UNKNOWN), 0, len(said))


def note(suffix: str) -> str:
    """What follows a marker, without the ticks or stars that close around it."""
    return (suffix.replace("`", "", 1) if suffix.count("`") % 2 else suffix).lstrip("*_").strip()


def commits(suffix: str) -> tuple[str, ...]:
    return tuple(_COMMIT.findall(suffix))


def tags(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tag for tag in _TAG.findall(text) if tag.lower() not in _NOT_TAGS))


def leading_id(text: str) -> re.Match[str] | None:
    """The id of `T001: Add login` or `1.2 Add login`, and none for `OAuth2 login`."""
    found = _LEADING_ID.match(text)
    if found and re.fullmatch(r"20\d\d-\d\d-\d\d", found["id"]):
        return None
    if found and (found["end"].strip(" \t*_`]") or _UNMISTAKABLE_ID.fullmatch(found["id"])):
        return found
    return None


def is_nothing(text: str) -> bool:
    """Whether a cell is empty, or only says so."""
    return words(text) in ("", "none", "n a", "na", "なし", "無し", "ー", "tbd")
