"""Effects to findings, and findings to a verdict."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from attrs import evolve

from ..model.context import Context
from ..model.copies import like
from ..model.effect import Effect
from ..model.places import Places
from ..model.policy import Exemption
from ..model.rule import Objection, Rule
from ..model.verdict import Code, Decision, Finding, Verdict
from ..model.words import readable
from ..rules import BUILT_IN
from .exceptions import Exceptions
from .scripts import Authorship
from .views import View

TELL_THE_HUMAN = "This is a fault in the guard or in a plugin. Tell the human."
_NOBODY_TO_ASK = "Nobody can confirm it in an unattended run."
_NO_OBJECTION = Verdict(Decision.ALLOW)
_RANKS = {rule.id: rank for rank, rule in enumerate(BUILT_IN)}


def judge(views: Sequence[View], context: Context, *, only_enforced: bool = False) -> Verdict:
    """`views` go from the topmost down, and `context` is the main one's."""
    findings: list[Finding] = []
    excused: list[Finding] = []
    exceptions: dict[View, Exceptions] = {}
    for view in views:
        seen = context if view.is_main else context._under(view.lists)
        if view.assembly.exceptions:
            exceptions[view] = Exceptions(view.assembly.programs, seen)
        if only_enforced and not view.is_enforced:
            continue
        own = []
        for finding in _findings(view, seen):
            if exception := _exception_for(finding, view, exceptions):
                excused.append(evolve(finding, exception=exception))
            else:
                own.append(finding)
        findings = _joined(findings, own, view, context._places) if findings else own
    if findings and any(finding.effect.script for finding in findings):
        # The topmost rule of an id holds, or a clone could put a milder namesake in its place.
        rules = {rule.id: rule for view in reversed(views) for rule in view.rules.all}
        weigh = Authorship(context).weighed
        findings = [weighed for f in findings if (weighed := weigh(f, rules[f.rule]))]
    effects, lifted = tuple(context.effects), _in_order(excused)
    if not findings:
        return like(_NO_OBJECTION, {"effects": effects, "excused": lifted})
    counted = _in_order(findings)
    winner = max(counted, key=lambda finding: finding.decision)
    told = winner.decision, winner.rule, winner.code, winner.reason, winner.advice
    return Verdict(*told, counted, effects, lifted, layer=winner.layer)


def _joined(above: list[Finding], own: list[Finding], view: View, places: Places) -> list[Finding]:
    """A layer adds what is new or stricter, and may make an upper layer's own rule stricter."""
    raised = (
        evolve(finding, decision=view.raises[finding.rule], layer=view.layer)
        for finding in above
        if finding.rule in view.raises and view.covers(finding.effect, places)
    )
    strictest: dict[tuple[str, int], Decision] = {}
    for finding in above:
        key = finding.rule, id(finding.effect)
        strictest[key] = max(finding.decision, strictest.get(key, Decision.ALLOW))
    return above + [
        finding
        for finding in (*own, *raised)
        if finding.decision > strictest.get((finding.rule, id(finding.effect)), Decision.ALLOW)
    ]


def without_asking(verdict: Verdict) -> Verdict:
    if verdict.decision is not Decision.ASK:
        return verdict
    return evolve(verdict, decision=Decision.DENY, advice=f"{_NOBODY_TO_ASK} {verdict.advice}")


def _findings(view: View, context: Context) -> list[Finding]:
    findings, cited = [], context._cited
    for effect in context.effects:
        if not (view.is_main or view.covers(effect, context._places)):
            continue
        for rule in view.rules.on(effect, context.role):
            if cited:
                cited.clear()
            try:
                if (result := rule.check(effect, context)) is None:
                    continue
                finding = _finding(rule, effect, result, view.decisions.get(rule.id))
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                reason = f"The rule {rule.id} failed ({_crash(error)})."
                finding = Finding(
                    rule.id, Decision.DENY, Code.INTERNAL, reason, TELL_THE_HUMAN, effect
                )
            if owner := view.owner(rule, cited):
                findings.append(evolve(finding, layer=owner))
            elif view.is_main:
                findings.append(finding)
    return findings


def _in_order(findings: list[Finding]) -> tuple[Finding, ...]:
    """By precedence, and each once: several ways through the code may reach the same effect."""
    if len(findings) < 2:
        return tuple(findings)
    distinct: dict[object, Finding] = {}
    for f in findings:
        place = f.effect.span, f.effect.command, str(f.effect)
        distinct.setdefault((f.rule, f.decision, f.reason, place), f)
    return tuple(sorted(distinct.values(), key=lambda f: _RANKS.get(f.rule, len(_RANKS))))


def _exception_for(
    finding: Finding, view: View, exceptions: Mapping[View, Exceptions]
) -> Exemption | None:
    """The layer's own exceptions count, and those of the layers above it."""
    for giver in view.chain if finding.code is not Code.INTERNAL else ():
        for exception in giver.assembly.exceptions.get(finding.rule, ()):
            if exceptions[giver].lifts(exception, view.rules.by_id[finding.rule], finding.effect):
                return exception
    return None


def _crash(error: BaseException) -> str:
    """With the line of the rule's own function, unless the fault lies in how it was called."""
    inside = error.__traceback__ and error.__traceback__.tb_next
    if inside is None or inside.tb_frame.f_globals is globals():
        return f"{type(error).__name__}: {error}"
    file = PurePath(inside.tb_frame.f_code.co_filename).name
    return f"{type(error).__name__}: {error}, at {file}:{inside.tb_lineno}"


def _finding(rule: Rule, effect: Effect, result: object, override: Decision | None) -> Finding:
    match result:
        case str() if result:
            objection = Objection(result)
        case Objection(str(), None | Decision.WARN | Decision.ASK | Decision.DENY, None | str()):
            objection = result
        case _:
            raise TypeError(f"it returned {result!r:.80}, not a reason, an Objection or None")
    decision = override or objection.decision or rule.decision
    reason = readable(objection.reason)
    reason = reason if len(reason) <= 500 else f"{reason[:300]} ... {reason[-150:]}"
    return Finding(rule.id, decision, rule.code, reason, objection.advice or rule.advice, effect)
