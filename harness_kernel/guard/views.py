"""Each layer of policy judges a call by itself, so that no layer can loosen another's findings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from attrs import evolve

from ..model.context import Role
from ..model.effect import Effect
from ..model.effects import PathEffect, Run
from ..model.host import Host
from ..model.layer import Layer, Lists
from ..model.memo import Memo
from ..model.outline import Outline, may_object, outline_of
from ..model.paths import is_within
from ..model.places import Places
from ..model.policy import Floor, Protect, Unknown
from ..model.rule import Rule
from ..model.verdict import Decision
from ..rules import BUILT_IN
from .assembly import Assembly, with_policy_tools

BUILT_IN_IDS = frozenset(rule.id for rule in BUILT_IN)


class LiveRules:
    """Rules in order of precedence, and which of them each effect concerns."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.all = tuple(rules)
        self.by_id = {rule.id: rule for rule in self.all}
        self._by_outline = Memo(self._pick)

    def on(self, effect: Effect, role: Role | None) -> Sequence[Rule]:
        """Return those that could object to the effect."""
        return self._by_outline[outline_of(effect, role)]

    def _pick(self, fields: tuple[Any, ...]) -> Sequence[Rule]:
        outline = Outline(*fields)
        concerned = (rule for rule in self.all if issubclass(outline.kind, rule.on))
        return [rule for rule in concerned if may_object(rule.check, outline)]


class View:
    """One layer, with all that it inherits from the layers above it.

    The main view is the project's, and every finding of it counts. Of any other view only those
    count that its layer owns: by its own rule, a decision that it sets or an entry in its lists.
    """

    def __init__(
        self, assembly: Assembly, anchor: str, above: View | None, *, is_main: bool = False
    ) -> None:
        self.assembly, self.anchor, self.is_main = assembly, anchor, is_main
        self.layer = layer = assembly.layer
        #: This view, and then each one above it.
        self.chain: tuple[View, ...] = (self, *(above.chain if above else ()))
        self.lists: tuple[Lists, ...] = (Lists(layer, anchor), *(above.lists if above else ()))
        self.decisions: Mapping[str, Decision] = {
            **(above.decisions if above else {}),
            **assembly.decisions,
        }
        self.is_enforced = self._is_enforced(above)
        own_rules = {rule.id for rule in assembly.rules} - BUILT_IN_IDS
        self._owned = own_rules | assembly.decisions.keys()
        #: What it decides for the rules of layers above it, whose findings it can make stricter.
        self.raises = {
            id: decision
            for id, decision in assembly.decisions.items()
            if id not in own_rules and id not in BUILT_IN_IDS
        }
        has_lists = layer.policy.protect != Protect() or layer.policy.recursive_delete != "allow"
        self.rules = LiveRules(
            rule
            for rule in assembly.rules
            if self.decisions.get(rule.id) is not Decision.ALLOW
            and (is_main or has_lists or rule.id in self._owned)
        )

    @property
    def deciding_rules(self) -> Sequence[Rule]:
        """The rules that are live because of this view."""
        return [rule for rule in self.rules.all if self.is_main or rule.id in self._owned]

    def _is_enforced(self, above: View | None) -> bool:
        policy = self.layer.policy
        if any(view.layer.policy._sets("enforce") and view.is_enforced for view in self.chain[1:]):
            return True
        if policy._sets("enforce") and (policy.enforce or self.layer.trusted):
            return policy.enforce
        return above.is_enforced if above else True

    def owner(self, rule: Rule, cited: Sequence[Lists]) -> Layer | None:
        """Return the layer to which a finding of the rule is due, given the lists that it met."""
        if rule.id in self._owned or self.lists[0] in cited:
            return self.layer
        return None

    def covers(self, effect: Effect, places: Places) -> bool:
        """Whether the layer has a say. A nested one has it over what happens in its folder."""
        if self.layer.name != "nested":
            return True
        place = places.in_main_tree(place_of(effect, places.cwd)).lower()
        folder = self.anchor.lower()
        from_above = isinstance(effect, PathEffect) and effect.recursive
        return is_within(place, folder) or (from_above and is_within(folder, place))

    def floor(self, unknown: Unknown) -> Floor:
        """Return the floor under this view. `unknown` holds where no layer says otherwise."""
        floors = [view.layer.policy.floor for view in self.chain]
        stated = (v.layer.policy for v in self.chain if v.layer.policy._sets("floor.unknown"))
        return evolve(
            floors[0],
            admit=tuple(name for floor in floors for name in floor.admit),
            unknown=next((policy.floor.unknown for policy in stated), unknown),
        )

    def hosts(self, known: Mapping[str, Host]) -> Mapping[str, Host]:
        """Return the hosts with the tools that the layers describe. The topmost word holds."""
        for view in reversed(self.chain):
            if view.layer.policy.tools:
                known = {n: with_policy_tools(host, view.layer.policy) for n, host in known.items()}
        return known


def place_of(effect: Effect, cwd: str) -> str:
    """Return the path at which an effect happens, in a call that is made in `cwd`."""
    if isinstance(effect, PathEffect):
        return effect.path
    return effect.cwd if isinstance(effect, Run) else cwd
