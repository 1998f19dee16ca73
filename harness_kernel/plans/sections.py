"""The tasks in the body of one section: its tables and its lists."""

import re
from collections.abc import Iterator, Sequence

from attrs import Factory, define

from . import items, markers, tables
from .markdown import Line, words
from .outline import Section, is_legend
from .tables import Header
from .tasks import Problem, Task

_GLOSS = re.compile(r"[`*_]*\s*(?:\[\w+\][`*]*\s*)?[:=→—…-]")
_ROW = re.compile(r"\s*\|")


@define
class BodyReader:
    """Remembers the last task header, since rows go on after blank lines, prose and headings."""

    problems: list[Problem] = Factory(list)
    _header: Header | None = None

    def read(self, section: Section) -> list[Task]:
        tasks: list[Task] = []
        legend_next = False
        for is_table, block in _blocks(section.lines):
            in_legend = legend_next or section.is_legend
            if is_table:
                tasks += self._table(block, explains=in_legend or section.is_summary)
            else:
                tasks += _list(block, in_legend=section.is_legend)
            last = next((line.text for line in reversed(block) if line.text.strip()), "")
            legend_next = not is_table and is_legend(last)
        return tasks

    def _table(self, lines: list[Line], explains: bool) -> Iterator[Task]:
        titles = [cell.text for cell in tables.split(lines[0])]
        if titles[:1] == [""] and lines[0].text.lstrip().startswith("||"):
            del titles[0]
        rows = [line for line in lines if not tables.is_delimiter(line)]
        header: Header | None
        if _is_header(lines, 0):
            rows = rows[1:]
            header = Header.of(titles).for_rows([tables.split(row) for row in rows])
            if header and explains and not header.columns.keys() & {"dod", "depends"}:
                header = None
            self._header = header or self._header
        elif explains or not rows:
            return
        else:
            header = self._header_for(rows)
        for row in rows if header else ():
            assert header
            yield from tables.read_row(row, header, self.problems)

    def _header_for(self, rows: list[Line]) -> Header | None:
        cells = [tables.split(row) for row in rows]
        if self._header and len(cells[0]) == self._header.width:
            return self._header
        if not (usual := Header(len(cells[0]), {}).for_rows(cells)):
            return None
        if not self._header:
            message = "these rows have no header, so the usual columns are assumed; add one"
            self.problems.append(Problem(rows[0].number, "no-header", message))
            self._header = tables.usual_header(usual.width)
        return self._header


def _is_header(lines: Sequence[Line], index: int) -> bool:
    if tables.is_delimiter(lines[index]):
        return False
    titles = [cell.text for cell in tables.split(lines[index])]
    if any(not marker.bare for marker in map(markers.opening_marker, titles[-1:]) if marker):
        return False
    underlined = index + 1 < len(lines) and tables.is_delimiter(lines[index + 1])
    return underlined or Header.of(titles).is_ledger


def _blocks(lines: list[Line]) -> Iterator[tuple[bool, list[Line]]]:
    """Each table, and each stretch between tables. Blank lines do not end a table."""
    filled = [line for line in lines if line.text.strip()]
    block: list[Line] = []
    in_table = bare_rows = False
    for index, line in enumerate(filled):
        piped = "|" in line.text and not items.ITEM.match(line.text)
        fenced_in = bool(_ROW.match(line.text))
        underlined = index + 1 < len(filled) and tables.is_delimiter(filled[index + 1])
        begins = piped and (fenced_in or underlined) and _is_header(filled, index)
        bare_rows = not fenced_in if begins else bare_rows and piped
        is_row = fenced_in or bare_rows or (in_table and piped and _lost_its_first_pipe(line))
        if block and (begins or is_row != in_table):
            yield in_table, block
            block = []
        in_table = is_row
        block.append(line)
    if block:
        yield in_table, block


def _lost_its_first_pipe(line: Line) -> bool:
    cells = tables.split(line)
    return (
        len(cells) > 2 and " " not in cells[0].text and bool(markers.opening_marker(cells[-1].text))
    )


def _list(lines: list[Line], in_legend: bool) -> Iterator[Task]:
    """What is indented under a task is its detail, unless it has a box and a marker itself."""
    found: list[tuple[Task, list[Line]]] = []
    parents: list[tuple[int, Task, list[Line]]] = []
    introduced_as_legend = False
    for line in lines:
        indent = len(line.text[: len(line.text) - len(line.text.lstrip())].expandtabs(4))
        while parents and indent < parents[-1][0] + 2:
            parents.pop()
        item = items.ITEM.match(line.text)
        if not item and not parents:
            introduced_as_legend = is_legend(line.text)
        task = item and not items.labelled(line) and items.read_item(line, item)
        if item and task and item["box"] is None:
            explains = in_legend or introduced_as_legend or _is_gloss(line.text[item.end() :])
            task = not (parents or explains) and task
        elif item and task and in_legend:
            task = not _is_gloss(line.text[item.end() :]) and items.has_marker(task) and task
        elif task and parents and not items.has_marker(task):
            task = not items.has_marker(parents[-1][1]) and task
        if task:
            found.append((task, []))
            parents.append((indent, *found[-1]))
        elif parents:
            parents[-1][2].append(line)
    return (items.with_details(task, details) if details else task for task, details in found)


def _is_gloss(text: str) -> bool:
    """Whether it says what a marker means, as in "`cc:WIP`: being worked on"."""
    if not (marker := next(markers.markers(text), None)):
        return False
    rest = text[: marker.start] + text[marker.end :]
    defines = not words(text[: marker.start]) and bool(_GLOSS.match(text, marker.end))
    return defines or markers.cell_status(words(rest)).status is marker.status
