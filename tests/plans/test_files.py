"""Whole files, with legends, summaries and damage around the tasks."""

from pathlib import Path

import pytest

from harness_kernel import plans
from harness_kernel.plans import Tally
from support.plans import row, summary, table

TALLIES = {
    "checklist": Tally(8, requested=1, todo=2, wip=1, done=2, approved=1, blocked=1),
    "marked-headings": Tally(7, todo=3, done=4),
    "headings-as-tasks": Tally(4, todo=1, wip=1, done=1, approved=1),
    "tables": Tally(
        19, requested=1, todo=3, wip=2, done=6, approved=1, blocked=1, withdrawn=1, unknown=4
    ),
}
SAVED = {
    "clean": str,
    "by Notepad": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "in capitals": str.upper,
    "with wide colons": lambda text: text.replace("cc:", "cc\uff1a"),
    "padded": lambda text: text.replace(" | ", "   |   ").replace("\n", "  \n"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", TALLIES)
def test_a_whole_file_tallies_as_a_reader_would(name, saved):
    text = Path(__file__).with_name("files").joinpath(f"{name}.md").read_text("utf-8")
    assert plans.parse(SAVED[saved](text)).tally() == TALLIES[name]


def headed(header, *rows):
    return "".join(f"| {line} |\n" for line in (header, "---|" * header.count("|") + "---", *rows))


@pytest.mark.parametrize(
    "overview",
    [
        ("Phase | 内容 | Tasks | Status", "1 | Carts | 4 | cc:done", "2 | Tax | 3 | cc:todo"),
        ("Phase | Tasks | Depends | Status", "1 | 4/4 | - | cc:done", "2 | 2.1-2.4 | 1 | cc:wip"),
        ("# | Phase | 内容 | 状態", "1 | Phase 1 | Carts | cc:done", "2 | Phase 2 | Tax | cc:todo"),
        ("Phase | cc:todo | cc:wip | cc:done", "1 | 4 | 1 | 2"),
        ("項目 | 値", "Status | cc:wip", "Owner | Ann"),
    ],
)
def test_an_overview_holds_no_tasks(overview):
    plan = plans.parse(f"{headed(*overview)}\n## Phase 1\n{table(row('1.1'))}")
    assert ([task.id for task in plan.tasks], plan.problems) == (["1.1"], ())


@pytest.mark.parametrize("ids", [("1", "2"), ("1.1", "2.1")])
def test_phases_of_one_task_each_are_no_overview(ids):
    rows = (f"Phase {number} | {id} | Carts | cc:todo" for number, id in enumerate(ids, 1))
    plan = plans.parse(headed("Phase | Task | Content | Status", *rows))
    assert tuple(task.id for task in plan.tasks) == ids


def test_an_ellipsis_or_a_total_is_no_task():
    rows = row("1.1"), "| ... | ... | … | | |\n", "| **合計** | 1 | | | - |\n", row("total")
    assert summary(table(*rows)) == "1.1=todo total=todo"
