"""Runs the examples that a rule carries."""

from collections.abc import Iterator
from functools import lru_cache

from ..model.call import ToolCall
from ..model.memory import MemoryWorkspace
from ..model.rule import Example, Rule
from ..model.verdict import Code, Verdict
from .core import Guard, judge_call, with_defaults


def judge_example(guard: Guard, example: Example) -> Verdict:
    """Under the default policy: what a policy changes is no fault of the rule."""
    guard = _among(guard, tuple(example.files), tuple(example.symlinks.items()), example.branch)
    if isinstance(call := example.call, ToolCall):
        return judge_call(guard, call, example.role)
    return guard.check_command(call, role=example.role)


@lru_cache(maxsize=8)  # most examples share one empty project
def _among(
    guard: Guard, files: tuple[str, ...], links: tuple[tuple[str, str], ...], branch: str
) -> Guard:
    return with_defaults(guard, MemoryWorkspace(files, dict(links), branch))


def example_faults(guard: Guard, rule: Rule) -> Iterator[str]:
    """A line for each example that the rule gets wrong."""
    for examples, must_fire in ((rule.fires, True), (rule.passes, False)):
        for example in examples:
            verdict = judge_example(guard, example)
            own = [finding for finding in verdict.findings if finding.rule == rule.id]
            got = max((finding.decision for finding in own), default=None)
            expected = (example.decision or rule.decision) if must_fire else None
            broken = [finding.reason for finding in own if finding.code is Code.INTERNAL]
            if broken or (verdict.code and not verdict.rule):
                yield f"`{example.call}` was not judged: {(*broken, verdict.reason)[0]}"
            elif got is not expected:
                wanted, seen = (
                    decision.value if decision else "pass" for decision in (expected, got)
                )
                yield f"`{example.call}`: expected {wanted}, got {seen}"
