import pytest

from harness_kernel import plans
from support.plans import HEADER, found, row, summary, table

BOTH = "1.1=done 1.2=todo"


def tabled(*lines):
    header, *rows = (f"| {line} |" for line in lines)
    return "\n".join([header, "|---" * (header.count("|") - 1) + "|", *rows])


@pytest.mark.parametrize(
    ("header", "cells", "fields"),
    [
        ("Task | 内容 | DoD | Depends | Status", "1.1 | Add | Runs | 0.9", ("Runs", "0.9", "")),
        ("Task | Conteúdo  | DoD | Depends | 状態", "1.1 | Add | Runs | 0.9", ("Runs", "0.9", "")),
        ("Task | Inhalt | DoD | Depends | Stand", "1.1 | Add | Runs | 0.9", ("Runs", "0.9", "")),
        (
            "**TASK** | 内容 | 完了条件 | 依存 | ステータス",
            "1.1 | Add | Runs | -",
            ("Runs", "", ""),
        ),
        ("Task | 内容 | Status", "1.1 | Add", ("", "", "")),
        (
            "# | Task | Content | DoD | Depends | Status",
            "1.1 | A | Add | Runs | -",
            ("Runs", "", ""),
        ),
        (
            "# | Task | Content | DoD | Depends | Status",
            "7 | 1.1 | Add | Runs | -",
            ("Runs", "", ""),
        ),
        ("ID | タスク | 優先度 | 依存 | 状態", "1.1 | Add | P1 | 0.9", ("", "0.9", "P1")),
        ("Task | 内容 | DoD | Owner | Status", "1.1 | Add | Runs | Worker", ("Runs", "", "")),
        ("Task | 内容 | DoD | Priority | Status", "1.1 | Add | Runs | P2", ("Runs", "", "P2")),
        ("Task | 内容 | DoD | Status", "**1.1** | Add | Runs", ("Runs", "", "")),
        ("Step | 内容 | Files | 状態", "`1.1` | Add | a.py", ("", "", "")),
        ("ID | Title | Status", "[1.1](#one) | Add", ("", "", "")),
    ],
)
def test_columns_go_by_their_header(header, cells, fields):
    (task,) = plans.parse(tabled(header, f"{cells} | cc:wip")).tasks
    assert (task.id, task.description, task.status, task.line) == ("1.1", "Add", "wip", 3)
    assert (task.dod, task.depends, task.priority) == fields
    assert task.raw == f"| {cells} | cc:wip |"


LAYOUTS = {
    "status in the middle": tabled(
        "Task | 内容 | Status | DoD", "1.1 | a | cc:done | cc:wip goes", "1.2 | b | cc:todo | x"
    ),
    "status first": tabled("Status | Task", "cc:done | 1.1 Add", "cc:todo | 1.2: Drop"),
    "a phase column": tabled("Phase | Task | Status", "1 | 1.1 A | cc:done", "1 | 1.2 B | cc:todo"),
    "plain words": tabled("ID | 内容 | 状態", "1.1 | a | ✅ 完了", "1.2 | b | 未着手"),
    "no outer pipes": "Task | 内容 | Status\n--- | :-: | ---\n1.1 | a | cc:done\n1.2 | b | cc:todo",
    "no delimiter": "| Task | 内容 | Status |\n| 1.1 | a | cc:done |\n| 1.2 | b | cc:todo |",
    "a subheading row": table(row("1.1", "cc:done"), "| **Web** | | | | |\n", row("1.2")),
    "an empty row": table(row("1.1", "cc:done"), "| | | | | |\n", row("1.2")),
    "a repeated header": table(row("1.1", "cc:done"), HEADER, row("1.2")),
    "rows after a blank": table(row("1.1", "cc:done"), "\n", row("1.2")),
    "rows after prose": table(row("1.1", "cc:done"), "\nLater, we added:\n\n", row("1.2")),
    "rows after a heading": table(row("1.1", "cc:done"), "## More\n", row("1.2")),
    "rows after another table": table(
        row("1.1", "cc:done"), tabled("Key | Value", "a | 1", "b | 2"), "\n\n", row("1.2")
    ),
    "a stray delimiter": table(row("1.1", "cc:done"), "|---|---|---|---|---|\n", row("1.2")),
    "checklist": "- [x] 1.1 Add `cc:完了` (2026-01-02)\n  - detail\n- [ ] 1.2 Drop `cc:TODO`",
    "marker first": "* [x] **cc:DONE** 1.1: Add\n+ [ ] **cc:TODO** **1.2** Drop",
    "numbered boxes": "1. [X] Task 1.1: Add\n2) [ ] 1.2 - Drop",
    "no box": "- `cc:done` 1.1 Add it\n- 1.2 Drop it `cc:todo`\n- Use `cc:wip` while you work",
    "boxes under a stale heading": "## Phase 1 `cc:WIP`\n- [x] 1.1 Add\n- [ ] 1.2 Drop",
    "boxes under a numbered heading": "### 3.1 Web `cc:完了`\n- [x] 1.1 Add\n- [ ] 1.2 Drop",
    "the marker beats the box": "- [ ] 1.1 Add `cc:done`\n- [x] 1.2 Drop `cc:todo`",
    "steps of a marked task": "- [x] 1.1 A `cc:done`\n  - [ ] step\n\t- [ ] 1.2 B `cc:todo`",
    "boxes in boxes": "- [x] 1.1 Add\n  - [ ] 1.2 Drop\n  - remark",
    "a title about markers": "- [x] 1.1 Read `cc:wip` too `cc:done`\n- [ ] 1.2 Say `cc:done` less",
    "a title about blocking": "- [x] 1.1 List blocked users\n- [ ] 1.2 Show who is blocked",
    "a marker beneath": "- [ ] 1.1 Add\n  - Status: `cc:done`\n- [ ] 1.2 B\n  - Status: stuck",
    "headings": "### 1.1 Add\n- マーカー: `cc:完了`\n- [ ] step\n### 1.2: B\n**Status**: cc:todo",
    "marked headings": "## Done `cc:done`\n### 1.1 Add `cc:done`\nText\n### Task 1.2: B `cc:todo`",
    "headings in words": "### 1.1 — Add\nStatus: Done\n### 1.2 — Drop\nStatus: Not started",
    "nested headings": "## 1. All\nStatus: cc:wip\n### 1.1 A `cc:done`\n### 1.2 B `cc:todo`",
    "straight after a legend": "## Legend\n- `cc:wip`: begun\n\n- [x] 1.1 Add\n- [ ] 1.2 Drop",
    "a section about a row": table(row("1.1", "cc:done"), row("1.2")) + "### 1.1 More `cc:done`",
    "an empty group": "### 3.1 A `cc:wip`\n- [x] 1.1 A\n- [ ] 1.2 B\n### 3.2 B `cc:todo`\nLater.",
    "a status line over boxes": "## Sprint 3\nStatus: `cc:wip`\n- [x] 1.1 Add\n- [ ] 1.2 Drop",
    "mixed": table(row("1.1", "cc:done")) + "- [ ] 1.2 Drop `a | b` `cc:todo`",
    "under a title with history in it": "## Search history\n"
    + tabled("Task | 内容 | Status", "1.1 | a | cc:done", "1.2 | b | cc:todo"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts(name):
    assert summary(LAYOUTS[name]) == BOTH
    assert not plans.parse(LAYOUTS[name]).problems


NOT_TASKS = {
    "legend table": "## マーカー凡例\n"
    + tabled("記号 | 説明", "`cc:TODO` | 未着手", "`blocked` | 停止"),
    "legend, marker last": "## Status Marker Legend\n" + tabled("When | Status", "Begun | cc:wip"),
    "legend with no heading": tabled("Marker | Meaning | Next", "`cc:todo` | Not begun | `cc:wip`"),
    "legend, meaning first": tabled("Meaning | Marker", "Not begun | `cc:todo`"),
    "transitions": tabled("From | To", "`cc:todo` | `cc:wip`"),
    "legend line": "## 凡例\n`[P]` = 並列可 / `cc:TODO` / `cc:WIP` / `blocked`",
    "legend line with a label": "## Rules\nマーカー: `cc:TODO` 未着手 / `cc:WIP` 作業中",
    "legend bullets": "## Legend\n- `cc:wip` somebody is on it\n- [ ] Not started\n- [x] `cc:done`",
    "legend bullets with no heading": "- `cc:TODO`: 未着手\n- `cc:WIP` 作業中\n- `cc:done` = built",
    "house rules": "- `cc:wip` は同時に1つまで\n- When it is built, write `cc:done`",
    "restated bullets": "1. 1.1 first `cc:done`\n2. Phase 2: `cc:todo`",
    "ordering with statuses": tabled("順序 | Task | 内容 | 状態", "1 | 1.1 | a | cc:done"),
    "components": tabled("Service | Depends | Status", "crawler | browser | untested"),
    "a numbered chapter": "## 1. Overview\nStatus: draft",
    "state flow": "- `pm:requested → cc:todo → cc:wip`\n\nA task goes from `cc:todo` to `cc:wip`.",
    "comment": "<!-- e.g.\n- [ ] T9: x `cc:todo`\n" + table(row("9.9")) + "-->",
    "fence": "````md\n```\n- [ ] T9: x `cc:todo`\n```\n" + table(row("9.9")) + "````",
    "tilde fence in a list": "- Example:\n  ~~~\n  - [ ] T9: x\n  ~~~",
    "quoted header": "> Use `| Task | 内容 | DoD | Depends | Status |`.\n\n`| Task | Status |`",
    "quoted comment": "Write `<!--` to begin a comment.",
    "summary of phases": tabled("Phase | Tasks | Status", "1 | 4 | cc:done", "2 | 3 | cc:wip"),
    "summary of named phases": tabled("項目 | 状態", "Phase 1: API | cc:完了", "Phase 2 | cc:WIP"),
    "counts": tabled("Status | Count", "cc:done | 3"),
    "history": tabled("日付 | タスク | 状態", "2026-01-02 | 初期化 | cc:完了"),
    "ordering": tabled("Order | Task | Depends", "1 | 1.1 | -"),
    "restated ids": tabled("Task | Status", "1.1 | cc:done", "1.2 | cc:todo"),
    "restated rows": "## Progress summary\n" + tabled("Task | 内容 | Status", "1.1 | a | cc:done"),
    "pull requests": tabled("# | Title | Status", "13 | Add a thing | OPEN"),
    "services": tabled("項目 | 状態", "CI | ✅ green"),
    "phase heading": "## Phase 7: Later `cc:TODO`\nStatus: cc:todo",
    "link": "- [x](https://example.com) and\n- [Phase 1](archive.md)",
    "skills": "- Ask through `cursor:ask`\n- cc: the team",
}


@pytest.mark.parametrize("name", NOT_TASKS)
def test_things_that_are_not_tasks(name):
    tasks = "\n\n## Phase 1\n" + table(row("1.1", "cc:done"), row("1.2"))
    for text in (NOT_TASKS[name] + tasks, f"{tasks}\n## Notes\n{NOT_TASKS[name]}"):
        assert summary(text) == BOTH
        assert not plans.parse(text).problems


def test_bullets_with_no_box_count_unless_they_are_a_legend():
    assert summary("- Add it `cc:done`\n- Drop it `cc:todo`") == "L1=done L2=todo"
    assert summary("- [x] T1: Add\n- **cc:TODO**: Types\n  - in a.ts") == "T1=done L2=todo"
    assert summary("- `cc:todo`: waits\n- `cc:wip`: begun\n- `cc:done`: built") == ""


def test_a_row_that_runs_into_the_remains_of_another_is_one_task():
    plan = plans.parse(table(row("1.1"), row("1.2", "cc:done", "1.1 | Build | Passes | -")))
    assert (plan.tasks[1].status, plan.tasks[1].depends) == ("done", "1.1")
    assert found(plan.problems) == [(4, "ragged-row")]


def test_front_matter_is_skipped_but_a_rule_is_not():
    assert summary("---\n_harness_version: 1\nlist:\n  - [x] a\n---\n- [ ] T1: b") == "T1=todo"
    assert summary("---\n\n- [x] T1: a\n\n---\n- [ ] T2: b") == "T1=done T2=todo"


@pytest.mark.parametrize(
    "id",
    "1.1|119.3|111.2.3|83.3a|7.X-spike|T001|B.2|CS.1|GEO-6.R1|OPT-01|S78-C02b|S90-002-f1|160-005a"
    "|M13|Issue #126|commit_plan".split("|"),
)
def test_ids_are_opaque(id):
    assert summary(table(row(id))) == summary(f"- [ ] {id}: Add it") == f"{id}=todo"


@pytest.mark.parametrize(
    "title", ["OAuth2 login", "3 retries at most", "2026-01-02: Ship", "E2E tests"]
)
def test_a_task_with_no_id_goes_by_its_line(title):
    (task,) = plans.parse(f"\n- [ ] {title}").tasks
    assert (task.id, task.description) == ("L2", title)


@pytest.mark.parametrize(
    ("heading", "id"),
    [
        ("Phase 3: API", "3"),
        ("🔴 Phase 5a: API [P1]", "5a"),
        ("Phase MKT-2: Ads", "MKT-2"),
        ("フェーズ3: 基盤", "3"),
        ("✅ フェーズ３\uff1a基盤 `cc:完了`", "3"),
        ("現在のフェーズ: フェーズ5", "5"),
        ("Wave 2", "2"),
        ("§128 Recall — cc:WIP", "128"),
    ],
)
def test_a_phase_holds_the_tasks_of_its_subsections(heading, id):
    (phase,) = plans.parse(f"## {heading}\n- [x] a\n### After Phase 9\n- [ ] b").phases
    assert (phase.id, phase.title, phase.tally()) == (id, heading, plans.Tally(2, todo=1, done=1))


def test_a_phase_keeps_its_marker_tags_and_purpose():
    (phase,) = plans.parse("## Phase 1: A [P2] `cc:完了`\nPurpose: Ship.\n- [ ] a").phases
    assert (phase.status, phase.tags, phase.purpose) == ("done", ("P2",), "Ship.")


def test_status_sections_stand_in_for_phases():
    plan = plans.parse("## 進行中のタスク\n- [ ] a `cc:WIP`\n## Not Started\nArchive\n---\n- [x] b")
    assert [(phase.id, phase.title) for phase in plan.phases] == [
        ("", "進行中のタスク"),
        ("", "Archive"),
    ]


def test_a_checklist_item_has_its_fields():
    text = "- [ ] T004: Orders `cc:TODO` [P] depends:T001,T003\n  - DoD: lists them\n  - more"
    (task,) = plans.parse(text).tasks
    assert (task.description, task.depends, task.dod) == ("Orders", "T001,T003", "lists them")
    assert task.tags == ("P",)


A, B = row("1.1", "cc:done"), row("1.2", depends="1.1")
DAMAGE = {
    "two pipes": (A + "|" + B, "ragged-row"),
    "two pipes apart": (A + "| " + B, "ragged-row"),
    "a pipe in code": (A + B.replace("a part", "`a|b || c`"), "ragged-row"),
    "a pipe in text": (A + B.replace("passes", "passes | fails"), "ragged-row"),
    "a pipe in the note": (A + B.replace("cc:todo", "cc:todo (a|b)"), "ragged-row"),
    "a cell too many": (A + B.replace("\n", " |\n"), "ragged-row"),
    "no DoD cell": (A + B.replace(" Its test passes |", ""), "ragged-row"),
    "fused": ("\n" + A.strip() + B, "fused-row"),
    "fused on one pipe": ("\n" + A.strip() + B[1:], "fused-row"),
    "fused by a backslash": ("\n" + A.strip() + "\\n" + B, "fused-row"),
    "fused and ragged": ("\n" + A.strip().replace("a part", "a|b") + B, "fused-row"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_damaged_rows_count_and_are_reported(name):
    rows, kind = DAMAGE[name]
    plan = plans.parse(HEADER + rows)
    assert summary(HEADER + rows) == BOTH
    assert found(plan.problems) == [(4, kind)]
    assert plan.tasks[1].depends == "1.1"


@pytest.mark.parametrize("stray", ["|", " || ", "\uff5c"])
@pytest.mark.parametrize("at", range(4))
def test_a_line_of_pipes_with_no_cell_is_blank(stray, at):
    lines = table(A, B).splitlines()
    lines.insert(at, stray)
    assert summary("\n".join(lines)) == BOTH
    assert summary(f"{stray}\n|---|\n{A}{B}") == BOTH


def test_a_lost_outer_pipe_or_an_escaped_one_is_no_damage():
    plan = plans.parse(table(A[:-2] + "\n", B[1:].replace("a part", r"a\|b")))
    assert [task.description for task in plan.tasks] == ["Build a part", "Build a|b"]
    assert not plan.problems


def test_a_row_that_lost_its_status_is_unknown():
    plan = plans.parse(table("| 1.1 | Build it |\n"))
    assert plan.tally() == plans.Tally(1, unknown=1)
    assert found(plan.problems) == [(3, "ragged-row"), (3, "unknown-status")]


def test_rows_with_no_header_count():
    assert summary(A + B) == BOTH
    assert found(plans.parse(A + B).problems) == [(1, "no-header")]


def test_a_repeated_id_counts_twice():
    plan = plans.parse(table(A, A))
    assert (plan.tally().done, found(plan.problems)) == (2, [(4, "duplicate-id")])


@pytest.mark.parametrize(("opening", "total"), [("```", 1), ("<!-- note", 2)])
def test_what_is_never_closed_is_reported(opening, total):
    plan = plans.parse(f"- [x] a\n{opening}\n- [ ] b")
    assert (plan.tally().total, found(plan.problems)) == (total, [(2, "unclosed")])
