from pathlib import Path

import pytest

from harness_kernel import prompts

ROW = "| 3.2 | 期限切れを拒否 [tdd:required] | `pytest` passes | 3.1 | cc:TODO |"
PLAN = f"""\
## Phase 3: Login

| Task | 内容 | DoD | Depends | Status |
|---|---|---|---|---|
| 3.1 | Issue tokens | A token is signed | - | cc:完了 |
{ROW}
| 3.20 | Log out | The token is void | 3.2 | cc:TODO |
| 4 | Once | Done once | - | cc:TODO |
| 4 | Twice | Done twice | - | cc:TODO |
"""


@pytest.fixture(autouse=True)
def plan_file(repo):
    Path("Plans.md").write_text(PLAN, "utf-8-sig", newline="\r\n")


def test_a_contract_alone_needs_no_plan(harness):
    Path("Plans.md").unlink()
    assert harness("prompt", "release") == (0, prompts.contract("release"), "")


def test_a_contract_with_one_tasks_row(harness, monkeypatch):
    Path("src").mkdir()
    monkeypatch.chdir("src")
    status, out, _ = harness("prompt", "work", "3.2")
    task = (
        f"\n## Task\n\nLine 6 of the plan:\n\n```text\n{ROW}\n```\n\n"
        "- Id: 3.2\n- Phase: Phase 3: Login\n- Description: 期限切れを拒否 [tdd:required]\n"
        "- DoD: `pytest` passes\n- Depends: 3.1\n- Status: todo\n"
    )
    assert task in out
    assert (status, out.replace(task, "")) == (0, prompts.contract("work"))


def test_a_checklist_in_another_file(harness):
    Path("todo.md").write_text("- [ ] T001: Add a login page `cc:wip`\n")
    _, out, _ = harness("prompt", "review", "T001", "--plan", "todo.md")
    assert "- Description: Add a login page\n- DoD: none is stated\n- Status: wip\n" in out


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["wrok"], "invalid choice"),
        (["work", "3.9"], "no task '3.9'"),
        (["work", "4"], "L8, L9"),
        (["work", "3.2", "--plan", "none.md"], "none.md: cannot read"),
        (["work", "--plan", "Plans.md"], "--plan goes with"),
    ],
)
def test_a_mistake_prints_no_prompt(harness, argv, message):
    status, out, err = harness("prompt", *argv)
    assert (status, out) == (2, "")
    assert message in err
