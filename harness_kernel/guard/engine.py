"""The one pure function: a call, under layers of policy and in a world, to a verdict."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import repeat
from typing import Literal, NamedTuple

from attrs import evolve

from ..dialects.table import built_in_hosts
from ..effects.machine.ledger import Ledger
from ..effects.tools import record_call
from ..model.call import ToolCall
from ..model.context import Context, Role
from ..model.effect import Effect
from ..model.effects import Call, PathEffect
from ..model.errors import MalformedError, OversizeError
from ..model.flow import Flow
from ..model.host import Host, Hosts, Tool, tool_named
from ..model.memory import Note, Recall, recall_nothing
from ..model.paths import is_within, resolve
from ..model.places import Places, Project
from ..model.policy import Floor
from ..model.verdict import Code, Decision, Verdict
from ..programs import ProgramTable
from . import admission, mending
from .judging import TELL_THE_HUMAN, judge, without_asking
from .lessons import with_lessons
from .losses import with_losses
from .nested import Found, NestedPolicies
from .stack import Stack
from .views import BUILT_IN_IDS, View, place_of

_TOLD = ("decision", "rule", "code", "reason", "advice", "layer")
_SEND_LESS = "Send less in one call. Write long text with a file tool; list files with `find`."


class Circumstances(NamedTuple):
    """What a session adds to a call."""

    role: Role | None = None
    unattended: bool = False
    recall: Recall = recall_nothing
    #: Leave out the layers that are on trial, with `enforce = false`.
    only_enforced: bool = False


class _Door(NamedTuple):
    """A layer that has a say in which tools are admitted."""

    view: View
    floor: Floor
    hosts: Mapping[str, Host]


class _Reading(NamedTuple):
    """What a call would do."""

    effects: tuple[Effect, ...]
    #: Each layer's refusal to admit its tool.
    refusals: list[tuple[View, Verdict]]
    #: What it would leave in a lasting shell.
    notes: list[Note]
    #: The effects have a `Call` even for a host's own tool.
    has_own_calls: bool


class Engine:
    """A stack of policies that is ready to judge, in any workspace."""

    def __init__(self, stack: Stack, anchor: str) -> None:
        """`anchor` is the folder at which the project's relative patterns start."""
        self.stack, self.anchor = stack, anchor
        views: list[View] = []
        for assembly in filter(None, (*stack.above, stack.project, stack.untrusted)):
            above = views[-1] if views else None
            views.append(View(assembly, anchor, above, is_main=assembly is stack.project))
        self.views = tuple(views)
        self.main = views[len(stack.above)]
        self.nested = NestedPolicies(views[-1], stack.unknown, stack.nested)

        trusted = (*stack.above, stack.project)
        self._known_hosts = {n: h for each in reversed(trusted) for n, h in each.hosts.items()}
        self.hosts = Hosts(self.main.hosts(self._known_hosts))
        self.programs = stack.project.programs
        if any(assembly.added_programs for assembly in stack.above):
            rows = (program for each in trusted for program in each.added_programs)
            self.programs = ProgramTable(list(dict.fromkeys(rows)))
        self._doors = tuple(self._doors_of(views))
        added = (rule for view in views for rule in view.rules.all if rule.id not in BUILT_IN_IDS)
        #: No built-in rule has a word on a host's own tool, so without this its call is not shown.
        self._has_rule_on_calls = any(added)

    @property
    def enforcement(self) -> Literal["whole", "partial", "none"]:
        """How many of the layers enforce their findings. The rest are on trial."""
        enforced = {view.is_enforced for view in self.views}
        return "partial" if len(enforced) > 1 else "whole" if True in enforced else "none"

    def judge(self, call: ToolCall, project: Project, folder: str, given: Circumstances) -> Verdict:
        """Never raises. `folder` is where a call is made that does not say."""
        try:
            cwd = resolve(project.workspace, folder, call.cwd)[0] if call.cwd else folder
            verdict = self._judge(call, Places(project, cwd), given)
        except MalformedError as error:
            verdict = _denial(Code.MALFORMED, str(error), "Correct the call and send it again.")
        except OversizeError as error:
            verdict = _denial(Code.OVERSIZE, str(error), _SEND_LESS)
        except Exception as error:
            problem = f"the guard failed ({type(error).__name__}: {error})"
            verdict = _denial(Code.INTERNAL, problem, TELL_THE_HUMAN)
        return without_asking(verdict) if given.unattended else verdict

    def _judge(self, call: ToolCall, places: Places, given: Circumstances) -> Verdict:
        recall = given.recall if given.recall is recall_nothing else cache(given.recall)
        effects, refusals, notes, has_own_calls = self._read(call, places, recall)
        views, notices = self._views_over(effects, places)
        if given.only_enforced:
            refusals = [(view, refusal) for view, refusal in refusals if view.is_enforced]
        context = Context(
            places.cwd,
            given.role,
            given.unattended,
            effects,
            places,
            Flow(effects),
            self.main.lists,
            recall,
        )
        verdict = with_losses(judge(views, context, only_enforced=given.only_enforced), context)
        if refusals:
            verdict = _overruled(verdict, max((each for _, each in refusals), key=_strictness))
        if recall is not recall_nothing:
            verdict = with_lessons(verdict, context, notes)
        if has_own_calls:
            verdict = evolve(verdict, effects=_without_own_calls(effects, call.host))
        if self.stack.fault:
            tool = tool_named(self.hosts[call.host], call.tool)
            if not mending.helps_to_mend(tool, verdict.effects):
                verdict = mending.refusal(self.stack.fault)
        return evolve(verdict, notices=notices) if notices else verdict

    def _read(self, call: ToolCall, places: Places, recall: Recall) -> _Reading:
        doors, has_rule_on_calls = self._doors, self._has_rule_on_calls
        found = () if places.cwd == self.anchor else self._nested_over([places.cwd], places)
        if found and (nested := [each.view for each in found if each.view]):
            doors, has_rule_on_calls = (*doors, *self._doors_of(nested)), True
        ledger = Ledger(places.workspace)
        refusals, notes = [], []
        recorded: list[tuple[ToolCall, Tool]] = []
        for view, floor, hosts in doors:
            known, host = tuple(recorded), hosts[call.host]
            for part, tool in admission.unpack(call, host, floor, ledger.budget):
                if tool is None:
                    layer = view.layer if view.layer.policy._sets("floor.unknown") else None
                    refusals.append((view, admission.refusal(part.tool, host, floor, layer)))
                    # The human may let it through, and a rule may not.
                    tool = None if floor.unknown == "deny" else admission.OTHER
                if tool and (part, tool) not in known:
                    recorded.append((part, tool))
                    is_named = has_rule_on_calls or not _is_hosts_own(part.tool, call.host)
                    notes += record_call(
                        part, tool, host, places.cwd, ledger, self.programs, recall, is_named
                    )
        return _Reading(tuple(ledger.effects), refusals, notes, has_rule_on_calls)

    def _nested_over(self, folders: Collection[str], places: Places) -> Sequence[Found]:
        """Work trees are looked up only for a folder that may lie in another one."""
        workspace = places.workspace
        is_inside = all(map(is_within, folders, repeat(self.anchor)))
        if is_inside and not any(self.nested.over(folders, workspace)):
            return ()
        return list(self.nested.over(map(places.in_main_tree, folders), workspace))

    def _doors_of(self, views: Sequence[View]) -> Iterator[_Door]:
        for view in views:
            if view.is_main or view.layer.policy._sets("floor.unknown"):
                yield _Door(view, view.floor(self.stack.unknown), view.hosts(self._known_hosts))

    def _views_over(
        self, effects: Sequence[Effect], places: Places
    ) -> tuple[Sequence[View], tuple[str, ...]]:
        """Return the views that have a say about the effects, and what is left out of them."""
        folders: dict[str, None] = {}
        for effect in effects:
            if isinstance(effect, PathEffect) and not effect.is_folder:
                folders[effect.path.rpartition("/")[0] or "/"] = None
            else:
                folders[place_of(effect, places.cwd)] = None
        folders.pop(self.anchor, None)
        found = self._nested_over(folders, places) if folders else ()
        if not found:
            return self.views, self.stack.notices
        views = (*self.views, *(each.view for each in found if each.view))
        return views, (*self.stack.notices, *(each.notice for each in found if each.notice))


def _overruled(verdict: Verdict, refusal: Verdict) -> Verdict:
    """Return the refusal, with what the call would do if it went ahead all the same."""
    if refusal.decision < verdict.decision:
        return verdict
    told = {name: getattr(refusal, name) for name in _TOLD}
    return evolve(verdict, **told)


def _without_own_calls(effects: Sequence[Effect], host: str) -> tuple[Effect, ...]:
    """The call of a host's own tool is for rules to see. Its other effects tell a reader more."""
    return tuple(e for e in effects if not (isinstance(e, Call) and _is_hosts_own(e.name, host)))


def _is_hosts_own(name: str, host: str) -> bool:
    row = built_in_hosts().get(host)
    tool = tool_named(row, name) if row else None
    return tool is not None and tool.kind != "outward"


def _strictness(verdict: Verdict) -> Decision:
    return verdict.decision


def _denial(code: Code, problem: str, advice: str) -> Verdict:
    return Verdict(Decision.DENY, None, code, f"The call is refused: {problem}.", advice)
