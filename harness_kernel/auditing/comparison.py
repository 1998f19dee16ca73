"""The audit: judge the locked probes again, compare the settings, and name each change's cause."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from attrs import evolve

from ..guard.assembly import Assembly, assemble, with_policy_tools
from ..guard.core import Guard
from ..model.errors import ConfigError, UsageError
from ..model.host import Host
from ..model.layer import Layer
from ..model.policy import Exemption
from ..model.rule import Example
from ..model.verdict import Decision
from ..model.version import __version__, release
from .additions import code_edits, origin
from .baseline import Baseline
from .hooks import hook_edits
from .lists import policy_lists, protected_calls
from .lock import Lock, outline_of
from .probes import Probe, Prober, label
from .report import Cause, Change, Edit, Report, Shift
from .settings import policy_edits
from .survey import Survey

_GUESSES_SHOWN = 3
_Group = Literal["weakened", "tightened", "accepted"]


def audit(guard: Guard, baseline: Baseline) -> Report:
    """How the guard differs from the baseline: `.ok`, `.weakened` and `.tightened`."""
    if not isinstance(baseline, Baseline):
        raise UsageError("baseline must be an hk.Baseline; see Baseline.load and Baseline.of")
    return compare(guard, baseline, Survey.of(guard))


def compare(guard: Guard, baseline: Baseline, survey: Survey | None) -> Report:
    """As `audit`. Without a survey, hooks and nested policies are not compared."""
    changes = list(_Comparison(guard, baseline, survey).changes())
    weakened, tightened, accepted = (
        tuple(dict.fromkeys(change for group, change in changes if group == wanted))
        for wanted in get_args(_Group)
    )
    # An edit that may cut both ways is listed twice only if a call shows it.
    both = {change.what for change in (*weakened, *accepted)}
    tightened = tuple(change for change in tightened if change.calls or change.what not in both)
    package = baseline._lock.package
    upgrade = f"{package} to {__version__}" if package != __version__ else ""
    return Report(weakened, tightened, accepted, against=baseline._name, upgrade=upgrade)


class _Moved(NamedTuple):
    """A locked probe that gets another decision now."""

    shift: Shift
    weakens: bool
    cause: Cause
    #: The rules whose decision on it may have moved.
    rules: frozenset[str]
    #: The rule whose example it is.
    owner: str | None
    #: The exceptions that lift a finding on it, now or under the locked policy.
    exceptions: frozenset[Exemption]

    def follows(self, edit: Edit, calls: Container[str]) -> bool:
        if edit.weakens != self.weakens:
            return False
        if edit.exception:
            return edit.exception in self.exceptions
        return edit.rule in self.rules or self.shift.call in calls


class _Comparison:
    def __init__(self, guard: Guard, baseline: Baseline, survey: Survey | None) -> None:
        self.old, self.new, self.name = baseline._lock, outline_of(guard), baseline._name
        self.now, self.survey = Prober(guard._assembly), survey

    @cached_property
    def then(self) -> Prober:
        """Today's code under the locked policy. Where it leaves the lock, the code has changed."""
        if self.old.policy == self.new.policy:
            return self.now
        return Prober(_under_locked_policy(self.now.assembly, self.old, self.new, self.name))

    def changes(self) -> Iterator[tuple[_Group, Change]]:
        moved = list(self._moved())
        unexplained = dict.fromkeys(moved)
        for cause, edit in self._edits():
            labels = set(map(label, edit.calls))
            own = [each for each in moved if each.cause == cause and each.follows(edit, labels)]
            for each in own:
                unexplained.pop(each, None)
            shifts = sorted((each.shift for each in own), key=_clearest_first)
            if all(shift._still for shift in shifts):
                shifts[:0] = self._witnesses(cause, edit)
            calls: dict[str, Shift] = {}
            for shift in shifts:
                calls.setdefault(shift.call, shift)
            change = Change(cause, edit.what, edit.note, tuple(calls.values()), place=edit.place)
            yield self._group(cause, edit, own), change
        # One change for each call, so that a recorded reason covers no more than was seen.
        for each in unexplained:
            what = f"{each.owner}: {each.shift._outcome}" if each.owner else each.shift._outcome
            change = Change(each.cause, what, each.shift._note)
            yield self._group(each.cause, Edit(each.weakens, what), [each]), change

    def _group(self, cause: Cause, edit: Edit, moved: Sequence[_Moved]) -> _Group:
        """A later release may relax its own rules and lists, but nothing that the policy adds."""
        if not edit.weakens:
            return "tightened"
        is_upgrade = cause == "upgrade" and release(self.old.package) < release(__version__)
        if not is_upgrade or edit.is_total:
            return "weakened"
        declared = {rule.id for rule in self.old.policy.rules}
        hits = (each.owner in declared or each.shift.call in self._policys_calls for each in moved)
        return "weakened" if any(hits) else "accepted"

    @cached_property
    def _policys_calls(self) -> set[str]:
        """The locked calls on the policy's own paths, branches and tools."""
        lists = protected_calls(policy_lists(self.old.policy))
        calls = [call for each in lists.values() for call in each]
        for host in self.old.hosts.values():
            own = {name for names in host.tools.values() for name in names}
            calls += (probe.example for probe in host.probes if probe.tool not in own)
        return set(map(label, calls))

    def _edits(self) -> Iterator[tuple[Cause, Edit]]:
        for edit in policy_edits(self.old.policy, self.new.policy, self.now.assembly):
            yield "policy", edit
        yield from code_edits(self.old, self.new, self.now.assembly.plugins)
        if self.survey is None:
            return
        for edit in self.survey.nesting.edits_since(self.old.nested):
            if self.old.format > 1 or not edit.weakens:  # format 1 cannot tell what is new
                yield "nested", edit
        needs_gate = bool(self.new.policy.done.run)
        for edit in hook_edits(self.old.hooks, self.survey.hooks, needs_gate=needs_gate):
            yield "hook", edit

    def _moved(self) -> Iterator[_Moved]:
        old, in_use = self.old, self.new.policy.hosts
        unused = self.new.hosts.keys() - in_use if in_use else set()
        groups: list[tuple[Sequence[Probe], str | None, str | None]] = [
            *((rule.probes, id, rule.plugin) for id, rule in old.rules.items()),
            *((probes, None, None) for probes in old.protected.values()),
            *((h.probes, None, h.plugin) for name, h in old.hosts.items() if name not in unused),
        ]
        for probes, rule, plugin in groups:
            for probe in probes:
                if (after := self.now.decision(probe.example, rule)) is not probe.expect:
                    yield self._move(probe, after, rule, plugin)

    def _move(self, probe: Probe, after: Decision, rule: str | None, plugin: str | None) -> _Moved:
        example, weakens = probe.example, after < probe.expect
        between = self.then.decision(example, rule)
        by_code = between < probe.expect if weakens else between > probe.expect
        cause = origin(plugin, self.old, self.new) if by_code else "policy"
        earlier, verdict = self.then.verdict(example), self.now.verdict(example)
        rules = [rule] if rule else [f.rule for f in (*earlier.findings, *verdict.findings)]
        excused = [f for f in (*earlier.excused, *verdict.excused) if rule in (None, f.rule)]
        exceptions = frozenset(evolve(f.exception, rule=f.rule) for f in excused if f.exception)
        still = None
        if weakens and verdict.decision > after:
            still = f"{verdict.rule} still says {verdict.decision.value}"
        shift = Shift(label(example), probe.expect, after, still)
        return _Moved(shift, weakens, cause, frozenset(rules), rule, exceptions)

    def _witnesses(self, cause: Cause, edit: Edit) -> Iterator[Shift]:
        """The first few of an edit's calls that show it."""
        shown = 0
        for example in edit.calls:
            if shown < _GUESSES_SHOWN and (shift := self._shift(cause, edit, example)):
                shown += 1
                yield shift

    def _shift(self, cause: Cause, edit: Edit, example: Example) -> Shift | None:
        after = self.now.decision(example)
        if cause != "policy":  # the old code is not here to ask
            shows = edit.weakens and after is Decision.ALLOW
            return Shift(label(example), None, after) if shows else None
        before = self.then.decision(example)
        shows = after < before if edit.weakens else after > before
        return Shift(label(example), before, after) if shows else None


def _clearest_first(shift: Shift) -> tuple[bool, Decision, int]:
    return shift._still is not None, shift.after, len(shift.call)


def _under_locked_policy(live: Assembly, old: Lock, new: Lock, name: str) -> Assembly:
    """With the live plugins that the lock lists too; no other plugin is run."""
    kept = {id for id, rule in new.rules.items() if rule.plugin in old.policy.plugins}
    declared = tuple(rule for rule in old.policy.rules if rule.id not in kept)
    bare = evolve(old.policy, plugins=(), hosts=(), decisions={}, exceptions=(), rules=declared)
    try:
        locked = assemble(Layer("project", evolve(bare, source=live.policy.source)))
    except ConfigError as error:
        problem = str(error).partition(": ")[2]
        raise ConfigError(f"{name}: policy.{problem}") from None
    added = {
        host.name: with_policy_tools(host, bare)
        for plugin in live.plugins
        if plugin.name in old.policy.plugins
        for host in plugin.results("harness_hosts", Host)
    }
    return locked._replace(
        plugins=live.plugins,
        programs=live.programs,
        hosts={**added, **locked.hosts},
        rules=(*locked.rules, *(rule for rule in live.rules if rule.id in kept)),
        decisions={
            id: Decision(level.replace("off", "allow"))
            for id, level in old.policy.decisions.items()
        },
        exceptions={
            id: [each for each in old.policy.exceptions if each.rule == id]
            for id in {each.rule for each in old.policy.exceptions}
        },
    )
