"""Any text is a plan that can be checked and shown, and its line ends make no difference."""

import json
import tempfile
from pathlib import Path

import attrs
from engine import TESTS, fuzz, instrument, literals

instrument("plans")

from harness_kernel import Policy, plans  # noqa: E402
from harness_kernel.plans import views  # noqa: E402

POLICY = Policy.parse("checks.planning_contract = true")
HEADER = "| Task | 内容 | DoD | Depends | Status |\n|---|---|---|---|---|\n"
WORDS = [
    HEADER,
    *("\n## Phase 1: ", "\n### ", "\n- [ ] ", "\n- [x] ", "\n  - DoD: ", "\n1. ", "\n> ", "\n    "),
    *("all above", "Phase 1", "Wave 2", " or ", "Spec skip reason: ", "\r\n", "\n```\n", " | "),
    *r"""cc:todo cc:WIP cc:完了 pm:確認済 blocked depends: 1.1 1.1-1.3 T1..T9 [lane:fast] [P] \| `
    ** ~~ <!-- --> <br> <details> --- === ² ٣ １ ｜ 〜 İ ß team_validation_mode:""".split(),  # noqa: RUF001
]


def target(text):
    plan = attrs.evolve(plans.parse(text), path=Path(EMPTY, "Plans.md"))
    total, *counts = attrs.astuple(plan.tally())
    assert total == sum(counts) == len(plan.tasks)
    for problem in plans.check(plan, POLICY).problems:
        assert problem.message
    assert set(plan.ready()) | {task for wave in plan.waves() for task in wave} <= set(plan.tasks)
    assert json.dumps([views.plan_as_data(plan), *views.progress(plan), *views.mermaid(plan)])
    if "\r" not in text:
        assert plans.parse(text.replace("\n", "\r\n")).tasks == plan.tasks


def seeds():
    texts = literals("plans/test_*.py", "cli/test_plans.py")
    rows = (f"{HEADER}| 1.1 | Add it | Runs | {text} | cc:todo |\n" for text in texts)
    pages = (TESTS.parent / "docs/plans.md", TESTS.parent / "harness_kernel/prompts/plan.md")
    blocks = [block for page in pages for block in page.read_text("utf-8").split("```")]
    return [*texts, *(f"{row}| 1.2 | B | C | 1.1 | cc:done |\n" for row in rows), *blocks]


with tempfile.TemporaryDirectory() as EMPTY:
    fuzz(target, seeds(), WORDS)
