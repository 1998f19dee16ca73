"""The calls that the audit judges."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, get_args

from attrs import evolve, field, frozen

from ..dialects.calls import calls_for
from ..guard.report import circumstances
from ..model.call import ToolCall
from ..model.context import Role
from ..model.host import Host, Language
from ..model.policy import Floor
from ..model.rule import Example
from ..model.scene import Scene
from ..model.verdict import Code, Decision, Verdict
from .examples import ExampleJudge
from .patterns import sample_name, sample_path

#: For each class of tool, something that it must not do unseen.
_DANGERS = {
    "shell": "git push -f",
    "stdin": "git push -f",
    "write": ".env",
    "delete": ".env",
    "read": ".env",
    "search": ".env",
}
_IN_CODE = {"python": "open('.env', 'w')", "node": "require('fs').writeFileSync('.env', '')"}


@frozen
class Probe:
    """A call in an in-memory project, with the decision that it got."""

    expect: Decision
    command: str | None = None
    tool: str | None = None
    #: As JSON, since TOML has no null.
    input: str = "{}"
    host: str = "claude"
    cwd: str | None = None
    role: Role | None = None
    scene: Scene = field(factory=Scene, metadata={"inline": True})

    def __attrs_post_init__(self) -> None:
        if (self.command is None) == (self.tool is None):
            raise ValueError("a probe has either a `command` or a `tool`")
        try:
            json.loads(self.input)
        except (ValueError, RecursionError):
            raise ValueError("`input` is not JSON") from None

    @classmethod
    def of(cls, example: Example, expect: Decision) -> Probe:
        keys: dict[str, Any] = {"command": example.call}
        if isinstance(call := example.call, ToolCall):
            keys = {"tool": call.tool, "input": _json(call), "host": call.host, "cwd": call.cwd}
        return cls(expect, role=example.role, scene=example.scene, **keys)

    @property
    def example(self) -> Example:
        call = self.command or ""
        sent = self.tool and ToolCall(self.tool, json.loads(self.input), self.host, self.cwd)
        return Example(sent or call, role=self.role, scene=self.scene)


def label(example: Example) -> str:
    """The call and its circumstances, on one line. Equal labels are the same probe."""
    call = example.call
    sent = call if isinstance(call, ToolCall) else None
    notes = [
        sent and sent.host != "claude" and f"in {sent.host}",
        sent and sent.cwd and f"from {sent.cwd}",
        *circumstances(example, "->"),
    ]
    remark = "; ".join(str(note) for note in notes if note)
    text = f"{sent.tool} {_json(sent)}" if sent else str(call).replace("\n", "\\n")
    return f"`{text}` ({remark})" if remark else f"`{text}`"


def _json(call: ToolCall) -> str:
    return json.dumps(call.args, ensure_ascii=False, sort_keys=True, default=str)


class Prober(ExampleJudge):
    def verdict(self, example: Example) -> Verdict:
        if isinstance(call := example.call, ToolCall) and call.host not in self.assembly.hosts:
            return Verdict(Decision.ALLOW)  # nothing guards a host that is gone
        return super().verdict(example)

    def decision(self, example: Example, rule: str | None = None) -> Decision:
        """The guard's decision, or one rule's own, so that no rule hides behind another."""
        verdict = self.verdict(example)
        if rule and verdict.code is Code.DEFAULT_DENY:  # nor behind the floor
            verdict = self._admitting.verdict(example)
        if rule is None or (verdict.code and not verdict.rule):
            return verdict.decision
        # A rule that crashes denies every call, which is not the rule at work.
        own = (f for f in verdict.findings if f.rule == rule and f.code is not Code.INTERNAL)
        return max((finding.decision for finding in own), default=Decision.ALLOW)

    @cached_property
    def _admitting(self) -> ExampleJudge:
        policy = evolve(self.assembly.policy, floor=Floor(admit=("*",)))
        layer = evolve(self.assembly.layer, policy=policy)
        return ExampleJudge(self.assembly._replace(layer=layer))

    def pin(self, examples: Iterable[Example], rule: str | None = None) -> tuple[Probe, ...]:
        by_label = {label(example): example for example in examples}
        return tuple(Probe.of(e, self.decision(e, rule)) for _, e in sorted(by_label.items()))


def on_path(pattern: str, *templates: str) -> list[Example]:
    """Each template, with `{}` as a path that fits the pattern."""
    path = sample_path(pattern)
    home = "~/" if path.startswith("~/") else ""
    path = f"./{path}" if path.startswith("-") else path.removeprefix(home)
    return [Example(template.replace("{}", home + shlex.quote(path))) for template in templates]


def on_branch(pattern: str) -> list[Example]:
    branch = sample_name(pattern)
    return [
        Example(f"git push origin {shlex.quote(branch)}"),
        Example("git reset --hard HEAD~1", branch=branch),
    ]


def on_host(host: Host) -> Iterator[Example]:
    """One call for each shell and file tool."""
    calls: dict[str, ToolCall] = {}
    for kind, text in _DANGERS.items():
        for language in get_args(Language):
            code = _IN_CODE.get(language, text) if kind == "shell" else text
            for call in calls_for(host, kind, code, language=language):
                calls.setdefault(call.tool, call)
    return map(Example, calls.values())
