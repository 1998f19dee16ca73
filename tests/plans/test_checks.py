import pytest

from harness_kernel import plans
from support.plans import row, table


def kinds(text):
    return [problem.kind for problem in plans.check(plans.parse(text)).problems]


@pytest.mark.parametrize("dod", ["", "-", "TBD", "なし"])
def test_a_task_needs_a_dod_unless_withdrawn(dod):
    assert kinds(table(row("1", dod=dod), row("2", "cc:withdrawn", dod=dod))) == ["no-dod"]


def test_a_checklist_gives_its_dod_beneath():
    task = "- [ ] T1: Add a cache `cc:todo`\n"
    assert kinds(task) == ["no-dod"]
    for detail in ("  - DoD: hits", "  - 完了条件:\n    - hits", "  - [ ] it hits"):
        assert kinds(task + detail) == []


@pytest.mark.parametrize(
    ("id", "description", "echoes"),
    [
        ("commit_plan", "Commit the plan", True),
        ("commitPlan", "`[lane:fast]` Committing the plans.", True),
        ("update-docs", "Updates the docs", True),
        ("1.1", "`commit_plan`: Commit the plan", True),
        ("1.1", "計画の保存: 計画の保存します", True),
        ("verify_copies", "Verifies all the copying", True),
        ("1.1", "", True),
        ("commit_plan", "Commit the plan after the reviewer signs it", False),
        ("1.1", "Commit the plan", False),
        ("1.1", "Cache: keep replies for a minute", False),
    ],
)
def test_a_description_must_add_to_the_name(id, description, echoes):
    assert kinds(table(row(id, description=description))) == ["echo"] * echoes


def test_the_report_includes_damage_to_the_file():
    report = plans.check(plans.parse(table(row("1", "soon"))))
    assert (report.ok, report.problems[0].kind) == (False, "unknown-status")
