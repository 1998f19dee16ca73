"""The chains of `harness run`. Each is a plain function, to read and to copy."""

import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from .. import prompts
from ..contracts import BuildOutput, FixOutput, Gate, PlanOutput, ReviewOutput, ScoutOutput
from ..model.context import Role
from . import processes
from .agent import Agent
from .run import Run

#: Gives a new session, in a role.
Hire = Callable[[Role], Agent]

_OUTPUT_KEPT = 20_000


def scout(run: Run, question: str, folder: Path, hire: Hire, gates: Sequence[Gate]) -> ScoutOutput:
    with run.phase("scout", "Answer the question from the code", seat="scout") as phase:
        prompt = prompts.contract("scout", question)
        report = phase.call(
            hire("reviewer"), prompt, output_type=ScoutOutput, gates=gates, root=folder
        )
    run.finish(accepted=True)
    return report


def plan_build_test(
    run: Run,
    request: str,
    folder: Path,
    hire: Hire,
    gates: Sequence[Gate],
    *,
    test: Callable[[Run], str | None],
    fixes: int,
    reviewer: Hire | None = None,
) -> None:
    """`test` gives what failed, or None. It has the last word on every fix."""
    with run.phase("plan", "Decide what to change, and how to tell", seat="plan") as phase:
        prompt = prompts.contract("plan", request)
        plan = phase.call(
            hire("orchestrator"), prompt, output_type=PlanOutput, gates=gates, root=folder
        )
    task = f"{request}\n\n{_handover(plan)}".strip()

    with run.phase("build", "Make the change that was planned", seat="work") as phase:
        prompt = prompts.contract("work", task)
        phase.call(hire("worker"), prompt, output_type=BuildOutput, gates=gates, root=folder)

    while (failure := test(run)) and fixes:
        fixes -= 1
        with run.phase("fix", "Make the failing check pass", seat="fix") as phase:
            prompt = prompts.contract("fix", f"{task}\n\n{failure}")
            phase.call(hire("worker"), prompt, output_type=FixOutput, gates=gates, root=folder)

    if failure or reviewer is None:
        run.finish(accepted=not failure, reason=failure.partition("\n")[0] if failure else "")
        return

    with run.phase("review", "Judge the change against the request", seat="review") as phase:
        prompt = prompts.contract("review", f"{task}\n\n`git status` shows the change.")
        review = phase.call(
            reviewer("reviewer"), prompt, output_type=ReviewOutput, gates=gates, root=folder
        )
    unmet = (f"not met: {finding.requirement}" for finding in review.findings if not finding.met)
    run.finish(accepted=review.approved, reason="\n".join((*review.blocking, *unmet)))


def run_tests(run: Run, command: str, folder: Path, below: str, timeout: float) -> str | None:
    """Run the user's shell command as a phase. Returns what failed, or None."""
    # The shell changes folder, so that one which is not there is a failure like any other.
    shell = ["sh", "-c", f"cd {shlex.quote(f'./{below}')} || exit\n{command}"]
    with (
        run.phase("test", "See whether the user's check passes") as phase,
        processes.started(shell, folder, timeout, one_output=True) as process,
    ):
        try:
            status = process.wait()
            outcome = f"exited with status {status}"
        except processes.OutOfTimeError:
            status, outcome = None, f"did not end in {timeout:g} s"
        headline, output = f"`{command}` {outcome}", processes.tail(process.stdout, _OUTPUT_KEPT)
        phase.note(headline, output)
    return None if status == 0 else f"{' '.join(headline.split())}.\n\n{output}"


def _handover(plan: PlanOutput) -> str:
    lines = (
        plan.summary and f"The plan: {plan.summary}",
        *(f"{number}. {step}" for number, step in enumerate(plan.steps, 1)),
        *(f"The planner wrote {path}." for path in plan.artifacts),
        plan.notes_for_next_agent and f"The planner's notes: {plan.notes_for_next_agent}",
    )
    return "\n".join(filter(None, lines))
