"""A prompt's `## Report` section, and the seat that the prompt is for."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from attrs import define, field

from ..shapes import Where

#: A prompt with such a name is for the seat that its folder names.
_ANONYMOUS = {"user", "system", "prompt", "skill", "index"}
_FENCE = re.compile(r"\s*(`{3,}+|~{3,}+)\s*+([^`\s]*+)[^`]*")
_HEADING = re.compile(r" {0,3}(#{1,2})\s++(.*)")
_TYPE_NAME = re.compile(r"`(?:\w+\.)*([A-Z]\w*)`|\b([A-Z]\w*)")
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\],\n]|[^\s"{}\[\],:]++', re.DOTALL)


class Mention(NamedTuple):
    """A word that may name a type."""

    name: str
    line: int
    in_backticks: bool


class Example(NamedTuple):
    text: str
    line: int

    def lines(self) -> dict[Where, int]:
        """The line of each key and each item. The text must be valid JSON."""
        lines: dict[Where, int] = {}
        line, previous = self.line, ""
        where: list[str | int] = []
        for token in _TOKEN.findall(self.text):
            if token in ("}", "]"):
                where.pop()
            elif token == "," and isinstance(where[-1], int):
                where[-1] += 1
            elif token.startswith('"') and previous in ("{", ",") and isinstance(where[-1], str):
                where[-1] = token[1:-1]
            if token not in (",", "\n", "}", "]"):
                lines.setdefault(tuple(where), line)
            if token in ("{", "["):
                where.append("" if token == "{" else 0)
            line += token.count("\n")
            previous = previous if token == "\n" else token
        return lines


@define(eq=False)
class Prompt:
    file: Path
    #: Of its `## Report` heading; None if it has none.
    line: int | None = None
    mentions: list[Mention] = field(factory=list)
    examples: list[Example] = field(factory=list)

    @property
    def seat(self) -> str:
        name = self.file.name.partition(".")[0]
        return self.file.parent.name if name.lower() in _ANONYMOUS else name


def read_prompt(file: Path, text: str) -> Prompt:
    prompt, in_report = Prompt(file), False
    for fence, group in groupby(_fenced_lines(text), key=lambda row: row[0]):
        rows = [(number, line) for _, number, line in group]
        if fence:
            body = "\n".join(line for _, line in rows)
            if in_report and (fence[1].startswith("json") or body.lstrip().startswith("{")):
                prompt.examples.append(Example(body, rows[0][0]))
            continue
        for number, line in rows:
            if heading := _HEADING.fullmatch(line):
                in_report = heading[1] == "##" and heading[2].strip("#*: \t").lower() == "report"
                prompt.line = prompt.line or (number if in_report else None)
            elif in_report:
                found = _TYPE_NAME.findall(line)
                prompt.mentions += (Mention(a or b, number, bool(a)) for a, b in found)
    return prompt


def _fenced_lines(text: str) -> Iterator[tuple[tuple[int, str] | None, int, str]]:
    """Each line that is no fence, after the line number and language of the fence it is in."""
    marks, fence = "", None
    for number, line in enumerate(text.split("\n"), 1):
        found = _FENCE.fullmatch(line)
        if found and fence is None:
            marks, fence = found[1], (number, found[2].lower())
        elif found and found[1].startswith(marks) and not found[2]:
            fence = None
        else:
            yield fence, number, line
