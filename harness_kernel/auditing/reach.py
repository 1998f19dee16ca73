"""Whether one exception lifts all that another does."""

import shlex
from collections.abc import Sequence

from attrs import evolve

from ..guard.assembly import Assembly
from ..guard.exceptions import judges_code, stages
from ..model.declared import listed
from ..model.effects import Run
from ..model.layer import Layer
from ..model.match import Match
from ..model.outline import programs_of
from ..model.policy import Exemption, Policy
from ..model.rule import Example, Rule
from ..model.verdict import Finding
from .examples import ExampleJudge
from .patterns import covers_name, covers_path


class Reach:
    """Compares exceptions by what they would lift under a guard's rules and programs."""

    def __init__(self, assembly: Assembly) -> None:
        policy = Policy(source=assembly.policy.source)
        self._assembly = assembly._replace(
            layer=Layer("project", policy), decisions={}, exceptions={}
        )
        self._rules = {rule.id: rule for rule in assembly.rules}

    def covers(self, wide: Exemption, narrow: Exemption) -> bool:
        """Whether `wide` lifts every finding that `narrow` does. In doubt, False."""
        if wide.rule != narrow.rule or wide.rule not in self._rules:
            return False
        if wide.path is not None and not (narrow.path and covers_path(wide.path, narrow.path)):
            return False
        if not _covers_names(listed(wide.host), listed(narrow.host)):
            return False
        if not _covers_names(wide.packages, narrow.packages):
            return False
        if wide.command in (None, "", narrow.command):
            return True
        return self._covers_command(self._rules[wide.rule], wide, narrow.command or "")

    def _covers_command(self, rule: Rule, wide: Exemption, narrow: str) -> bool:
        """More words are not always narrower: they may name a download, or a wrapped command."""
        *source, prefix = stages(wide.command or "")
        *own_source, whole = stages(narrow)
        if source not in ([], own_source) or not prefix.covers(whole):
            return False
        if judges_code(rule):
            return prefix.typed == whole.typed or (bool(own_source) and self._is_one(prefix, whole))
        wrapped = self._runs(whole)[len(self._runs(prefix)) :]
        if any(run.program in (programs_of(rule.check) or [run.program]) for run in wrapped):
            return False
        return self._lifts_as_much(rule, wide, narrow)

    def _is_one(self, prefix: Match, whole: Match) -> bool:
        return len(self._runs(whole)) == len(self._runs(prefix))

    def _runs(self, match: Match) -> list[Run]:
        """Return the programs that the words start, from the outside in."""
        verdict = ExampleJudge(self._assembly).verdict(Example(shlex.join(match.typed)))
        return [effect for effect in verdict.effects if isinstance(effect, Run)]

    def _lifts_as_much(self, rule: Rule, wide: Exemption, narrow: str) -> bool:
        """An entry lifts the objections of its own command, or all if that command meets none."""
        plain = ExampleJudge(self._assembly)
        excepting = {rule.id: [evolve(wide, path=None, host=None, packages=())]}
        lifted = ExampleJudge(self._assembly._replace(exceptions=excepting))
        for scene in dict.fromkeys(example.scene for example in (Example(""), *rule.fires)):
            theirs, ours = (Example(text, scene=scene) for text in (wide.command or "", narrow))
            if not _findings(plain, theirs, rule):
                continue
            if not _findings(plain, ours, rule) or _findings(lifted, ours, rule):
                return False
        return True


def _covers_names(wide: Sequence[str], narrow: Sequence[str]) -> bool:
    """With no globs, an exception is for any name."""
    kept = (any(covers_name(ours.lower(), theirs.lower()) for ours in wide) for theirs in narrow)
    return not wide or (bool(narrow) and all(kept))


def _findings(judge: ExampleJudge, example: Example, rule: Rule) -> list[Finding]:
    return [finding for finding in judge.verdict(example).findings if finding.rule == rule.id]
