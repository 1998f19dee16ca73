"""Before `harness run --plan` starts: which plan it works through, and the human's approval."""

import sys
from contextlib import suppress
from pathlib import Path

import attrs

from .. import decisions, plans
from ..model.errors import UsageError
from ..model.text import one_line
from ..ports import plan_files
from ..ports.git import GitError
from ..runs import Run
from ..runs.branch import Branch, with_plan
from ..runs.orders import Order

_APPROVE = "Approve"


def take_plan(order: Order, given: str) -> Order:
    """Return the order, starting from a commit that has the plan as it is on disk."""
    file = (plan_files.locate(given) if given else plan_files.find(Path())).resolve()
    text = plan_files.read(file)
    if not file.is_relative_to(order.top):
        raise UsageError(f"{file} is outside the repository, so a run cannot commit its marks")
    path = file.relative_to(order.top).as_posix()
    plan = plans.parse(text)
    if not plan.tasks:
        raise UsageError(f"{path} has no task; see `harness plans check`")
    for problem in plan.problems:  # each may be why a task is left out
        _say(f"{path}: {problem}")
    return attrs.evolve(order, plan=path, commit=with_plan(order.checkout, path, text.encode()))


def check_branch(run: Run, order: Order) -> None:
    """Refuse to resume a run whose branch cannot be moved, and say if the plan has moved on."""
    branch = _branch(run, order)
    if _has_branch(run):
        try:
            branch.move_to(branch.tip())
        except GitError:
            raise UsageError(f"{branch.name} is checked out; switch away from it first") from None
    with suppress(plans.PlanError):
        if plan_files.read(Path(order.top, branch.plan)) != branch.plan_text(order.commit):
            _say(f"Your {branch.plan} has changed. The run keeps to the one on {branch.name}.")


def get_approval(run: Run, order: Order, *, wanted: bool) -> bool:
    """Tell whether the run may go ahead. One that was approved needs it again after an edit."""
    branch, approved = _branch(run, order), run._settings.get("approved", [])
    commit = branch.tip() if _has_branch(run) else order.commit
    version = branch.plan_version(commit)
    if version in approved or not (wanted or approved):
        return True
    title = f"Run {branch.plan} on {order.host}, checked by `{order.test}`?"
    options = (decisions.Option(_APPROVE), decisions.Option("Cancel"))
    question = decisions.Question("approval", title, options=options)
    request = decisions.Request("Approve the plan", (question,), branch.plan_text(commit))
    match decisions.ask_user(request, decisions.Terminal.attached(), role="orchestrator"):
        case decisions.Answered(answers=answers) if answers[question.id].values == (_APPROVE,):
            run._keep(approved=[version])
            return True
        case decisions.HumanRequired():
            what = (
                f"{branch.plan} has changed since it was approved, and" if approved else "the plan"
            )
            raise UsageError(f"{what} needs the approval of a human at a terminal")
    return False


def _branch(run: Run, order: Order) -> Branch:
    return Branch(order.checkout, run.id, order.plan or "")


def _has_branch(run: Run) -> bool:
    return any(phase.status == "passed" for phase in run._earlier.phases) if run._earlier else False


def _say(line: str) -> None:
    print(one_line(line), file=sys.stderr)
