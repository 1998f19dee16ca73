"""Which tables hold tasks, and what each column is."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from ..model.stems import words
from .markdown import Line
from .outline import PHASE
from .tables import Cell, Header, split

_ROLES = {
    "id": "id|no|nr|task id|task no|タスク ?id|番号|項番",
    "task": "tasks?|タスク名?|tarefa|tarea|任务|작업",
    "title": "(task )?(name|title)|名前|件名|タイトル",
    "description": "(タスク|作業|実装)?内容|(task )?description|contents?|conteúdo|contenido"
    "|descrição|descripción|説明|概要|詳細|details?|summary|what|項目|item|내용",
    "dod": "dod|definition of done|done when|acceptance( criteria)?|完了(条件|基準|の?定義)"
    "|受け?入れ?(条件|基準)",
    "depends": "depends( on)?|dependenc(y|ies)|deps?|blocked by|requires|依存(関係|先|タスク)?"
    "|前提|depende( de)?|depend[eê]ncias|依赖|의존",
    "status": "status|state|marker|状態|ステータス|状況|マーカー|estado|situação|状态|상태",
    "priority": "priority|prio|優先度|prioridade?",
    "wave": "wave|ウェーブ",
    # These give away a table that is about the tasks: a summary, a history, an order or a legend.
    "group": "phases?|フェーズ|fase|sprint|スプリント|milestone|version|バージョン",
    "sequence": "date|日付|日時|order|順序?|実行順序?",
    "meaning": "meaning|意味|count|件数",
}
_ROLE = re.compile("|".join(f"(?P<{role}>{names})" for role, names in _ROLES.items()))
_COUNT = re.compile(r"(?i)\d+(?: ?/ ?\d+)? ?(?:tasks?|件)?|\d+\.\w+ ?[~\u2013-] ?\d+\.\w+")
_SAMPLE = 200  # rows that are looked at to judge a table


def read(line: Line) -> Header:
    names = [cell.text for cell in split(line)]
    return _named(names[1:] if line.text.lstrip().startswith("||") else names)


def usual(width: int) -> Header:
    """For rows that have no header."""
    names = ["task", "description", "dod", "depends"][: width - 1]
    return _named([*names, *[""] * (width - len(names) - 1), "status"])


def is_ledger(header: Header) -> bool:
    """Whether the header alone shows that the rows are tasks."""
    has = header.columns.keys()
    return "status" in has and (bool(has & {"task", "dod"}) or has >= {"id", "depends"})


def of_tasks(header: Header, rows: Iterable[Sequence[Cell]], doubtful: bool) -> Header | None:
    """The header with its unnamed columns filled in, or None if the rows are not tasks.

    A table is `doubtful` under a heading such as Legend or Summary.
    """
    columns = dict(header.columns)
    sample = [row for row in islice(rows, _SAMPLE) if row]
    has = columns.keys()
    full = "dod" in has or ("task" in has and bool(has & {"description", "id", "depends"}))
    if not full and (doubtful or _is_about_tasks(header, sample)):
        return None
    if "dod" not in has and _sums_up_phases(header, sample):
        return None
    marked = Counter(i for row in sample for i, cell in enumerate(row) if cell.is_status)
    if "status" not in has:
        if not marked or (not full and 2 * marked.total() < len(sample)):
            return None
        columns["status"] = min(marked.most_common(1)[0][0], header.width - 1)
    elif not (marked or is_ledger(header) or _is_numbered_work(header, sample)):
        return None
    if columns["status"] == 0 and not has & {"task", "id"}:
        return None
    unnamed = [index for index in range(header.width) if index not in columns.values()]
    if unnamed[:1] == [0] and not has & {"id", "task"}:
        columns["task"] = unnamed.pop(0)
    described = "description" in has or has >= {"id", "task"} or has >= {"id", "title"}
    if unnamed and unnamed[0] <= 1 and not described:
        columns["description"] = unnamed[0]
    return Header(header.width, columns)


def _named(names: Sequence[str]) -> Header:
    columns: dict[str, int] = {}
    for index, name in enumerate(names):
        plain = "id" if name.strip("*_` ") == "#" else words(name.partition("(")[0])
        if (role := _ROLE.fullmatch(plain)) and role.lastgroup:
            columns.setdefault(role.lastgroup, index)
    return Header(len(names), columns)


def _is_about_tasks(header: Header, rows: Sequence[Sequence[Cell]]) -> bool:
    first = next((role for role, index in header.columns.items() if index == 0), None)
    names = [row[0].plain for row in rows]
    if first in ("group", "wave"):  # a row for each phase sums it up; several rows are its tasks
        return "task" not in header.columns or len(set(names)) == len(names)
    phases = bool(names) and all(PHASE.match(name) for name in names)
    # Such as `| Status | cc:wip |` above `| Owner | Ann |`.
    facts = "status" not in header.columns and "status" in _named(names).columns
    return phases or facts or first == "sequence" or "meaning" in header.columns


def _sums_up_phases(header: Header, rows: Sequence[Sequence[Cell]]) -> bool:
    """One row for each phase, with how many tasks it has or with no task at all."""
    phases, tasks, ids = (_column(header, role, rows) for role in ("group", "task", "id"))
    if not 1 < len(phases) == len(set(phases)):
        return False
    if tasks:
        numbered = tasks == [str(number) for number in range(1, len(tasks) + 1)]
        return not numbered and all(map(_COUNT.fullmatch, tasks))
    return all(map(PHASE.match, phases)) and all(id.isdigit() for id in ids)


def _is_numbered_work(header: Header, rows: Sequence[Sequence[Cell]]) -> bool:
    """Ids such as `1.2` or `T-3`, as against the plain numbers of a list of pull requests."""
    ids = _column(header, "id", rows)
    return bool(ids) and all(re.fullmatch(r"\d+(\.\w+)+|T-?\d+", id) for id in ids)


def _column(header: Header, role: str, rows: Sequence[Sequence[Cell]]) -> list[str]:
    column = header.columns.get(role)
    return [row[column].plain for row in rows if column is not None and column < len(row)]
