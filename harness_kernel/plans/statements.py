"""What a plan says about itself, for the planning contract: labels and what follows them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import takewhile

from attrs import evolve, frozen

from ..model.stems import words
from .items import ITEM
from .markdown import Line
from .outline import Section

#: These may stand anywhere in a line, as in a phase's Purpose paragraph.
FIELDS = {
    "Spec delta": "spec[ _-]delta",
    "Spec skip reason": "spec[ _-]skip[ _-]reason",
    "team_validation_mode": r"team\\?[ _-]validation\\?[ _-]mode",
}
PERSPECTIVES = {
    "Product": "product|プロダクト",
    "Architecture": "architecture|アーキテクチャ",
    "Security": "security|セキュリティ",
    "QA": "qa|品質保証",
    "Skeptic": "s[kc]eptic|懐疑派?",
}
GATES = {
    "spec alignment": "spec alignment|(?:spec ?|仕様の?)整合性?",
    "memory check": "memory(?: check)?|(?:メモリ|記憶)(?:確認|チェック)?|車輪の再発明防止確?認?",
    "product fit": "product fit|プロダクト(?:適合性?|フィット)",
    "security gate": "(?:security|セキュリティ) ?(?:gate|check|ゲート)",
    "works in practice": "works in practice|実用性|動作確認",
}
#: These begin a line, a bullet, a table row or a heading.
_LABELS = {
    **PERSPECTIVES,
    **GATES,
    "perspectives": "perspectives?(?: run)?|観点|視点",
    "impact": "impacts?|影響(?:範囲)?",
    "required": "required|必須",
    "pre-approval": "pre ?approval|事前確認",
}
_NAMES = list(_LABELS)
_LABEL = re.compile(
    rf"(?:\d+ )?(?:{'|'.join(f'({pattern})' for pattern in _LABELS.values())})"
    r"(?: ?(?:perspective|review|gate|tasks|観点|視点|ゲート))?"
)
_FIELD = re.compile(
    rf"(?i)(?:{'|'.join(f'({pattern})' for pattern in FIELDS.values())})"
    r"[*_` ]*+(?:[:=(|]|は|$)[*_` ]*+"
)
_ENTRY = re.compile(r"[\W_]*+(?P<label>[^:|(—]{1,40}?)[*_` ]*(?:[:|(—]| - |$)")
_GATES_BELOW = re.compile(r"(?i)gates?\b|ゲート")


@frozen
class Statement:
    name: str
    line: int
    value: str


def statements(section: Section) -> list[Statement]:
    """Those of the heading and the body, but not of the sections beneath."""
    found = list(_in_heading(section))
    among_gates = bool(_GATES_BELOW.search(section.title))
    lines = [line for line in section.lines if line.text.strip()]
    for index, line in enumerate(lines):
        for statement in _in_line(lines, index):
            if statement.name == "Security" and _is_the_gate(found, among_gates):
                statement = evolve(statement, name="security gate")
            found.append(statement)
        if not ITEM.match(line.text) and line.text.rstrip(" *").endswith(":"):
            among_gates = bool(_GATES_BELOW.search(line.text))
        elif line.text.lstrip().startswith("|") and _GATES_BELOW.fullmatch(_label(line.text)):
            among_gates = True
    return found


def _is_the_gate(earlier: list[Statement], among_gates: bool) -> bool:
    """Security is a perspective and a gate. Its neighbours tell which."""
    last = earlier[-1].name if earlier else ""
    return last in GATES or (among_gates and last not in ("Product", "Architecture"))


def _label(text: str) -> str:
    entry = _ENTRY.match(text[:200])
    return words(entry["label"]) if entry else ""


def _name(text: str) -> str | None:
    label = _LABEL.fullmatch(_label(text))
    return _NAMES[label.lastindex - 1] if label and label.lastindex else None


def _in_heading(section: Section) -> Iterator[Statement]:
    title = section.heading.text[section.start :]
    field = _FIELD.search(title)
    name = list(FIELDS)[field.lastindex - 1] if field and field.lastindex else _name(title)
    if name:
        rest = title[field.end() :] if field else title.partition(":")[2]
        value = "\n".join([rest, *(line.text for line in section.lines)])
        yield Statement(name, section.heading.number, _normal(value))


def _in_line(lines: Sequence[Line], index: int) -> Iterator[Statement]:
    line = lines[index]
    fields = list(_FIELD.finditer(line.text))
    for field, following in zip(fields, [*fields[1:], None], strict=False):
        value = line.text[field.end() : following.start() if following else None]
        value += "" if following else _continued(lines, index, bool(words(value)))
        yield Statement(list(FIELDS)[(field.lastindex or 0) - 1], line.number, _normal(value))
    if (name := _name(line.text)) and (entry := _ENTRY.match(line.text[:200])):
        value = line.text[entry.end() :]
        value += _continued(lines, index, bool(words(value)))
        yield Statement(name, line.number, _normal(value))


def _continued(lines: Sequence[Line], index: int, has_value: bool) -> str:
    """The lines that go on with a label: its bullets, or the rest of its paragraph."""
    first = lines[index]
    bulleted = bool(ITEM.match(first.text))

    def goes_on(at: int) -> bool:
        line = lines[at]
        if line.indent > first.indent and ITEM.match(line.text):
            return True
        if line.text.lstrip().startswith("|") or _name(line.text) or _FIELD.search(line.text):
            return False
        adjacent = line.number == lines[at - 1].number + 1
        if ITEM.match(line.text):
            return not bulleted and not (has_value and at == index + 1 and not adjacent)
        return adjacent or (at == index + 1 and not has_value and not bulleted)

    following = takewhile(goes_on, range(index + 1, min(len(lines), index + 50)))
    return "".join(f"\n{lines[at].text}" for at in following)


def _normal(value: str) -> str:
    return unicodedata.normalize("NFC", value).strip()
