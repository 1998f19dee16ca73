"""Table rows to tasks. Columns go by their header."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from attrs import frozen

from . import markers
from .markdown import CODE_SPAN, Line, words
from .tasks import Place, Problem, Task

_HEADERS = {
    "id": "id|no|nr|task id|task no|タスク ?id|番号|項番",
    "task": "tasks?|タスク名?|tarefa|tarea|任务|작업|name|title|名前|件名|タイトル",
    "description": "(タスク|作業|実装)?内容|(task )?description|contents?|conteúdo|contenido"
    "|descrição|descripción|説明|概要|詳細|details?|summary|what|項目|item|내용",
    "dod": "dod|definition of done|done when|acceptance( criteria)?|完了(条件|基準|の?定義)"
    "|受け?入れ?(条件|基準)",
    "depends": "depends( on)?|dependenc(y|ies)|deps?|blocked by|requires|依存(関係|先|タスク)?"
    "|前提|depende( de)?|depend[eê]ncias|依赖|의존",
    "status": "status|state|marker|状態|ステータス|状況|マーカー|estado|situação|状态|상태",
    "priority": "priority|prio|優先度|prioridade?",
    "wave": "wave|ウェーブ",
    # The rows of a table that begins with one of these are not tasks but stand for several.
    "group": "phases?|フェーズ|fase|sprint|スプリント|milestone|section|セクション"
    "|version|バージョン|date|日付|日時|order|順序?|実行順序?|category|カテゴリ",
}
_HEADER = re.compile("|".join(f"(?P<{role}>{names})" for role, names in _HEADERS.items()))
_DELIMITER = re.compile(r"(?=.*\|)(?=.*[-—\u2013])[\s|:+—\u2013-]+")
_PIPE = re.compile(r"\\.|\|")
_PIPE_OUTSIDE_CODE = re.compile(rf"\\.|{CODE_SPAN.pattern}|\|")
_ID = re.compile(markers.ID)
_IDS = re.compile(rf"[-—]|(?i:phase )?{markers.ID}(\s*[,/~]\s*{markers.ID})*")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_EMPHASIS = "*_`~ "


@frozen
class Cell:
    start: int
    raw: str
    text: str


_NO_CELL = Cell(-1, "", "")


@frozen
class Header:
    width: int
    #: Each role's column.
    columns: Mapping[str, int]

    @classmethod
    def of(cls, names: Sequence[str]) -> "Header":
        columns: dict[str, int] = {}
        for index, name in enumerate(names):
            plain = "id" if name.strip(_EMPHASIS) == "#" else words(name.partition("(")[0])
            if (role := _HEADER.fullmatch(plain)) and role.lastgroup:
                columns.setdefault(role.lastgroup, index)
        return cls(len(names), columns)

    @property
    def is_ledger(self) -> bool:
        """Whether the header alone shows that the rows are tasks."""
        has = self.columns.keys()
        return "status" in has and bool(has & {"task", "dod", "depends"}) and not self.is_summary

    @property
    def is_summary(self) -> bool:
        has = self.columns.keys()
        if "dod" in has:
            return False
        if "task" in has and has & {"description", "id", "depends"}:
            return False
        first = next((role for role, index in self.columns.items() if index == 0), None)
        return first in ("group", "wave") or (first == "status" and not has & {"task", "id"})

    def for_rows(self, rows: Sequence[Sequence[Cell]]) -> "Header | None":
        """The header that these rows are tasks under, with the columns that it leaves unnamed."""
        if self.is_summary:
            return None
        marked = [i for row in rows for i, cell in enumerate(row) if i and _is_status(cell)]
        if not (marked or self.is_ledger):
            return None
        columns = dict(self.columns)
        if "status" not in columns:
            columns["status"] = min(max(set(marked), key=marked.count), self.width - 1)
        unnamed = [index for index in range(self.width) if index not in columns.values()]
        if unnamed[:1] == [0] and not columns.keys() & {"id", "task"}:
            columns["task"] = unnamed.pop(0)
        titled = columns.keys() >= {"id", "task"} or "description" in columns
        if unnamed and not titled and unnamed[0] <= 1:
            columns["description"] = unnamed[0]
        return Header(self.width, columns)


def usual_header(width: int) -> Header:
    """For rows that have none."""
    names = ["task", "description", "dod", "depends"][: width - 1]
    return Header.of([*names, *[""] * (width - len(names) - 1), "status"])


def is_delimiter(line: Line) -> bool:
    return bool(_DELIMITER.fullmatch(line.text)) and (
        "--" in line.text or all(cell.text for cell in split(line))
    )


def split(line: Line, pipes: re.Pattern[str] = _PIPE) -> list[Cell]:
    cuts = [found.start() for found in pipes.finditer(line.text) if found[0] == "|"]
    if cuts and line.raw[cuts[0]] == line.raw[cuts[-1]] == "|":  # full-width ones are then text
        cuts = [cut for cut in cuts if line.raw[cut] == "|"]
    cells = []
    for before, after in pairwise([-1, *cuts, len(line.text)]):
        padded = line.text[before + 1 : after]
        text = padded.strip()
        start = after - len(padded.lstrip()) if text else min(before + 2, after)
        cells.append(Cell(start, line.raw[start : start + len(text)].replace("\\|", "|"), text))
    return cells[not cells[0].text : len(cells) - (not cells[-1].text)]


def read_row(line: Line, header: Header, problems: list[Problem]) -> Iterator[Task]:
    """The tasks on one line: one, unless it is blank, a subheading or several rows fused."""
    cells = split(line)
    filled = [cell for cell in cells if cell.text]
    if not filled or (len(filled) == 1 and _is_subheading(filled[0])):
        return
    found = len(cells)
    if found > header.width and len(tighter := split(line, _PIPE_OUTSIDE_CODE)) >= header.width:
        cells = tighter
    rows = list(_unfuse(cells, header))
    if len(rows) > 1:
        message = f"{len(rows)} rows share this line; put each on its own"
        problems.append(Problem(line.number, "fused-row", message))
    elif found != header.width:
        fix = "write a pipe in a cell as \\|" if found > header.width else "add what is missing"
        message = f"the row has {found} cells and its header {header.width}; {fix}"
        problems.append(Problem(line.number, "ragged-row", message))
    for row in rows:
        raw = line.raw
        if len(rows) > 1:
            raw = f"| {raw[row[0].start : row[-1].start + len(row[-1].text)]} |"
        yield _task(line.number, raw, _align(row, header))


def _is_status(cell: Cell) -> bool:
    marker = markers.opening_marker(cell.text)
    return bool(marker) and not (marker and marker.bare and cell.text[marker.end :][1:2].isalpha())


def _is_subheading(cell: Cell) -> bool:
    return not _ID.fullmatch(cell.text.strip(_EMPHASIS)) and cell.text[0] in "*_.…"


def _unfuse(cells: list[Cell], header: Header) -> Iterator[list[Cell]]:
    column, start = header.columns["status"], 0
    statuses = [i for i, cell in enumerate(cells) if len(cells) > header.width and _is_status(cell)]
    while start < len(cells):
        while len(cells) - start > header.width and cells[start].text in ("", "\\n"):
            start += 1
        while statuses and statuses[0] < start + column:
            del statuses[0]
        end = (statuses[0] - column if statuses else start) + header.width
        rest = [cell.text for cell in cells[end : end + header.width + 1]]
        another = (statuses and statuses[-1] > end) or len(rest) >= header.width
        if not (another and any(rest)):
            end = len(cells)
        yield cells[start:end]
        start = end


def _align(cells: list[Cell], header: Header) -> dict[str, Cell]:
    """Each role's cell. A ragged row is held by its two ends: the id, and the marker."""
    columns, column = dict(header.columns), header.columns["status"]
    if len(cells) != header.width:
        marked = [index for index, cell in enumerate(cells) if _is_status(cell)]
        at = next((index for index in marked if index >= column), marked[-1] if marked else column)
        for role, index in header.columns.items():
            if index >= column or (role == "depends" and at > column):
                columns[role] = index + at - column
            elif index >= at:
                del columns[role]
        lost_depends = "depends" in header.columns and "depends" not in columns
        if lost_depends and columns.get("dod") == at - 1 and _IDS.fullmatch(cells[at - 1].text):
            columns["depends"] = columns.pop("dod")
    return {role: cells[index] for role, index in columns.items() if index < len(cells)}


def _task(number: int, raw: str, cells: Mapping[str, Cell]) -> Task:
    id, name, body, dod, depends, status, priority, wave = (
        cells.get(role, _NO_CELL) for role in list(_HEADERS)[:-1]
    )
    if body is _NO_CELL and not (id is _NO_CELL and _ID.fullmatch(_plain(name))):
        name, body = body, name
    elif id is _NO_CELL or _ID.fullmatch(_plain(name)):
        id, name = name, _NO_CELL
    written = _plain(id)
    if (" " in written or not written) and (leading := markers.leading_id(id.text or body.text)):
        written, name = leading["id"], id
    marker = markers.cell_status(status.text)
    note = status.raw[marker.end :].lstrip("`*_").strip()
    span = (status.start + marker.start, status.start + marker.end)
    declared = re.search(r"\d{1,6}", wave.text)
    return Task(
        id=f"L{number}" if markers.is_nothing(written) else written,
        description=body.raw,
        status=marker.status,
        line=number,
        raw=raw,
        title=name.raw,
        dod="" if markers.is_nothing(dod.text) else dod.raw,
        depends="" if markers.is_nothing(depends.text) else depends.raw,
        note=note,
        commits=markers.commits(status.text[marker.end :]),
        tags=markers.tags(f"{name.text} {body.text}"),
        priority=_plain(priority),
        wave=int(declared[0]) if declared else None,
        place=Place(number, None if status is _NO_CELL else span),
    )


def _plain(cell: Cell) -> str:
    return _LINK.sub(r"\1", cell.text).strip(_EMPHASIS)
