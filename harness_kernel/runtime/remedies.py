"""The entries of a policy that would end an ask. Each is proved by judging the call under it."""

import json
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from attrs import evolve, frozen

from ..guard.assembly import Assembly, assemble
from ..guard.core import Guard
from ..guard.engine import Circumstances, Engine
from ..guard.scopes import scopes_for
from ..guard.stack import Stack
from ..model.call import ToolCall
from ..model.declared import DeclaredRule
from ..model.effect import Effect
from ..model.effects import Call, Run, hosts_of
from ..model.errors import ConfigError
from ..model.layer import Layer
from ..model.memory import Recall
from ..model.policy import POLICY_FILE, Policy
from ..model.verdict import Code, Decision, Finding, Verdict
from ..model.windows import native
from .asks import Remedy

_MOST_ENTRIES = 8
#: No entry is tried with less time left, since the host waits for the ask itself.
_SECONDS_TO_JUDGE = 0.7
_REASON = "The human approved this when asked."
#: A plain name, and so no glob, nothing unknown, and no URL with its password.
_NAME = r"@?[\w./-]+|[\da-f:]+"

#: A key of an exception, and its value.
Scope = tuple[str, str | tuple[str, ...]]


def remedies_for(
    guard: Guard, call: ToolCall, ask: Verdict, recall: Recall, deadline: float
) -> list[Remedy]:
    """Return entries with all of which the call is not asked about, or none if none are found.

    `deadline` is on the clock of `time.monotonic`.
    """
    given = Circumstances(recall=recall, only_enforced=True)
    with suppress(TimeoutError):
        return _Search(guard, call, given, deadline - _SECONDS_TO_JUDGE).remedies(ask)
    return []


@frozen
class _Search:
    guard: Guard
    call: ToolCall
    given: Circumstances
    deadline: float

    def remedies(self, verdict: Verdict) -> list[Remedy]:
        stack, found = self.guard._engine.stack, []
        for _ in range(_MOST_ENTRIES):
            if verdict.decision is not Decision.ASK or not (step := self._step(stack, verdict)):
                break
            remedy, stack, verdict = step
            found.append(remedy)
        return found if verdict.decision < Decision.ASK else []

    def _step(self, stack: Stack, ask: Verdict) -> tuple[Remedy, Stack, Verdict] | None:
        """Return the narrowest entry that ends the first objection, and how things then stand."""
        layers = filter(None, (*stack.above, stack.untrusted))
        owner = next((each for each in layers if _is_same(each.layer, ask.layer)), stack.project)
        file = owner.policy.source or native(f"{self.guard._engine.anchor}/{POLICY_FILE}")
        for entry in self._entries(ask, owner.policy):
            with suppress(ConfigError):
                widened = _with_entry(stack, owner, Policy.parse(entry))
                verdict = self._judge(widened)
                if verdict.decision <= Decision.ASK and _count(verdict) < _count(ask):
                    return Remedy(str(file), entry), widened, verdict
        return None

    def _entries(self, ask: Verdict, policy: Policy) -> Iterator[str]:
        finding = None if ask.code is Code.DEFAULT_DENY else next(_objections(ask), None)
        if finding is None or isinstance(finding.effect, Call):
            yield f'[tools.{_quoted(self.call.tool)}]\nkind = "orch"\n'
            return
        engine, home = self.guard._engine, self.guard._project.workspace.home
        scopes: Iterable[Scope] = scopes_for(finding.effect, engine.programs, engine.anchor, home)
        for rule in policy.rules:
            if rule.id == finding.rule and (rule.hosts or rule.packages):
                scopes = _names(rule, finding.effect)
        for key, scope in scopes:
            keys = {"rule": finding.rule, key: scope, "reason": _REASON}
            yield "".join(["[[exceptions]]\n", *(f"{k} = {_quoted(v)}\n" for k, v in keys.items())])

    def _judge(self, stack: Stack) -> Verdict:
        if time.monotonic() > self.deadline:
            raise TimeoutError
        guard = self.guard
        engine = Engine(stack, guard._engine.anchor)
        return engine.judge(self.call, guard._project, guard._folder, self.given)


def _names(rule: DeclaredRule, effect: Effect) -> Iterator[Scope]:
    """An entry for the command would let it reach every host, or install every package."""
    if rule.hosts:
        yield from (("host", host) for host in hosts_of(effect) if re.fullmatch(_NAME, host))
    elif isinstance(effect, Run) and all(re.fullmatch(_NAME, each) for each in effect.packages):
        yield "packages", effect.packages


def _is_same(layer: Layer, other: Layer | None) -> bool:
    return other is not None and (layer.name, layer.trusted) == (other.name, other.trusted)


def _objections(verdict: Verdict) -> Iterator[Finding]:
    return (finding for finding in verdict.findings if finding.decision is Decision.ASK)


def _count(verdict: Verdict) -> int:
    return len(list(_objections(verdict))) + (verdict.code is Code.DEFAULT_DENY)


def _with_entry(stack: Stack, owner: Assembly, entry: Policy) -> Stack:
    """Return the stack with the entry added to one layer, or raise `ConfigError`."""
    exceptions = (*owner.policy.exceptions, *entry.exceptions)
    policy = evolve(
        owner.policy, exceptions=exceptions, tools={**owner.policy.tools, **entry.tools}
    )
    others = [each for each in (*stack.above, stack.untrusted) if each and each is not owner]
    widened = assemble(evolve(owner.layer, policy=policy), owner.plugins, above=others)
    return stack._replace(
        above=tuple(widened if each is owner else each for each in stack.above),
        project=widened if stack.project is owner else stack.project,
        untrusted=widened if stack.untrusted is owner else stack.untrusted,
    )


def _quoted(value: str | tuple[str, ...]) -> str:
    return json.dumps(value, ensure_ascii=False)
