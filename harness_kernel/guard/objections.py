"""What one rule has against one command, and whether two objections are the same."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..effects.machine.ledger import Ledger, Recorder
from ..effects.runner import record_bash, record_powershell
from ..model.context import Context
from ..model.effect import Effect
from ..model.effects import PathEffect, Run
from ..model.outline import programs_of
from ..model.paths import is_within
from ..model.rule import Objection, Rule
from ..model.verdict import Decision
from ..programs import ProgramTable

_CMDLET = r"\s*[A-Z][a-z]+-[A-Z]\w+(?:\s|\Z)"


class Met(NamedTuple):
    """An objection that an effect meets, before the policy has its say."""

    effect: Effect
    decision: Decision
    #: The objection's `kind`, if it has one.
    reason: str

    def includes(self, other: Met, further: Sequence[str]) -> bool:
        """Whether the other is this objection again, for the command with further arguments.

        A reason may quote those arguments, so their words are left out of both.
        """
        if type(other.effect) is not type(self.effect) or other.decision > self.decision:
            return False
        if isinstance(self.effect, PathEffect) and isinstance(other.effect, PathEffect):
            return is_within(other.effect.path, self.effect.path)
        quoted = set(_words(further)).difference(_words(self.effect.command))
        ours, theirs = (
            [word for word in _words([met.reason]) if word not in quoted] for met in (self, other)
        )
        return ours == theirs


class Trial(NamedTuple):
    """What an entry's own command would do, and the objections that this meets."""

    effects: Sequence[Effect]
    met: Sequence[Met]

    def leaves_open(self, effect: Effect) -> bool:
        """Whether the effect only completes the command, and is no deed added to it.

        `cp a` has yet to say what it writes, but `rm -r build` has said what it deletes.
        """
        runs = (each for each in self.effects if isinstance(each, Run))
        if not isinstance(effect, PathEffect) or not any(run.operands for run in runs):
            return True
        named = [each.path for each in self.effects if isinstance(each, type(effect))]
        return not named or any(is_within(effect.path, path) for path in named)


def _words(texts: Iterable[str]) -> list[str]:
    return re.findall(r"\w+", " ".join(texts))


def objection_to(effect: Effect, rule: Rule, context: Context) -> Met | None:
    """Return the rule's objection to the effect. A rule that fails on it has none."""
    programs = programs_of(rule.check)
    if not isinstance(effect, rule.on):
        return None
    if programs and isinstance(effect, Run) and effect.program not in programs:
        return None
    try:
        result = rule.check(effect, context)
    except Exception:  # a plugin's rule may expect an operand that an entry leaves open
        return None
    if isinstance(result, Objection):
        return Met(effect, result.decision or rule.decision, result.kind or result.reason)
    return Met(effect, rule.decision, result) if isinstance(result, str) else None


def trial_of(
    command: str, folder: str, rule: Rule, programs: ProgramTable, context: Context
) -> Trial:
    """Put a command before the rule, in the context's world."""
    ledger = Ledger(context.workspace)
    record = record_powershell if re.match(_CMDLET, command) else record_bash
    record(command, Recorder(ledger, folder), programs)
    own = context.about(tuple(ledger.effects))
    found = [objection_to(effect, rule, own) for effect in own.effects]
    if not any(found):  # today there may be nothing to lose, so try each run without its effects
        runs = (effect for effect in own.effects if isinstance(effect, Run))
        found = [objection_to(run, rule, context.about([run])) for run in runs]
    return Trial(own.effects, [met for met in found if met])
