"""Runs the examples that a rule carries."""

from collections.abc import Iterator
from functools import lru_cache

from ..guard.assembly import Assembly
from ..guard.core import Guard, in_memory, judge_call
from ..guard.stack import Stack
from ..model.call import ToolCall
from ..model.layer import Layer
from ..model.policy import Floor, Policy
from ..model.rule import Example, Rule
from ..model.scene import Scene
from ..model.scene_workspace import SceneWorkspace
from ..model.verdict import Code, Verdict


class ExampleJudge:
    """Judges examples under one policy, in memory, so that every machine agrees."""

    def __init__(self, assembly: Assembly) -> None:
        self.assembly = assembly
        self._guards: dict[Scene, Guard] = {}

    def verdict(self, example: Example) -> Verdict:
        if example.scene not in self._guards:  # most examples share one empty project
            self._guards[example.scene] = in_memory(
                Stack(self.assembly), SceneWorkspace(example.scene)
            )
        guard = self._guards[example.scene]
        if isinstance(call := example.call, ToolCall):
            return judge_call(guard, call, example.role)
        return guard.check_command(call, role=example.role)


def judge_example(guard: Guard, example: Example) -> Verdict:
    """By default settings, with any tool admitted: a policy's changes are not the rule's fault."""
    return _with_defaults(guard).verdict(example)


@lru_cache(maxsize=1)
def _with_defaults(guard: Guard) -> ExampleJudge:
    default = Policy(floor=Floor(unknown="judge"), source=guard.policy.source)
    return ExampleJudge(
        guard._assembly._replace(layer=Layer("project", default), decisions={}, exceptions={})
    )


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
