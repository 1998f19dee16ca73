"""Judges recorded calls."""

from ..dialects.recordings.trace import Step
from ..model.memory import MemoryWorkspace
from ..model.verdict import Verdict
from .core import Guard, in_memory


def judge_step(guard: Guard, step: Step) -> Verdict:
    """In the in-memory project. Raises `UsageError` for an unknown host."""
    guard = in_memory(guard._assembly, MemoryWorkspace(branch=step.branch or "feature"))
    host = step.host or "claude"
    call = guard._host(host).shell_call(step.command) if step.command is not None else None
    tool, args = (call.tool, call.args) if call else (step.tool or "", step.input or {})
    return guard.check(
        tool, args, host=host, cwd=step.cwd, role=step.role, unattended=step.unattended
    )


def mismatch(step: Step, verdict: Verdict) -> str | None:
    """How the verdict differs from what the step expects."""
    rule = verdict.rule or ""
    names = (None, verdict.rule, rule.partition(":")[0], verdict.code)
    if step.expect is None or (verdict.decision.value == step.expect and step.rule in names):
        return None
    return f"expected {step.expect}{f' [{step.rule}]' if step.rule else ''}, got {verdict}"
