"""Puts the built-in rules, a policy and its plugins together, and checks that they fit."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from attrs import evolve, fields_dict

from ..dialects.table import built_in_hosts
from ..model.errors import MISPLACED, suggest
from ..model.host import ARGUMENT_KEYS, Host, Tool, name_in, tool_named
from ..model.layer import Layer
from ..model.plugin import Plugin
from ..model.policy import Exemption, Policy
from ..model.program import Program
from ..model.rule import Rule
from ..model.verdict import Decision
from ..programs import ProgramTable
from ..programs.checks import checked_verbs
from ..rules import BUILT_IN
from .validation import check_exception, check_matchable

_SHORT_ID = re.compile(r"[A-Z]\d\d(?=:)")


class Assembly(NamedTuple):
    """All that a guard needs besides its workspace."""

    layer: Layer
    plugins: tuple[Plugin, ...]
    #: In order of precedence, with those that the policy turns off.
    rules: tuple[Rule, ...]
    programs: ProgramTable
    added_programs: tuple[Program, ...]
    hosts: Mapping[str, Host]
    #: By full rule id. ALLOW is a rule that is off.
    decisions: Mapping[str, Decision]
    exceptions: Mapping[str, Sequence[Exemption]]

    @property
    def policy(self) -> Policy:
        return self.layer.policy


def assemble(
    layer: Layer, plugins: Sequence[Plugin] = (), *, above: Sequence[Assembly] = ()
) -> Assembly:
    """Check a layer's policy against its plugins. It may also name the rules of layers `above`."""
    policy = layer.policy
    # What a plugin that was left out would have added cannot be told from a slip.
    is_whole = bool(plugins or not policy.plugins) and all(
        each.plugins or not each.policy.plugins for each in above
    )
    rules = {rule.id: rule for rule in BUILT_IN}
    hosts = dict(built_in_hosts())
    programs: list[Program] = []
    for plugin in plugins:
        for program in plugin.results("harness_programs", Program):
            _check_program(plugin, program)
            programs.append(program)
    table = ProgramTable(programs)
    knows_programs = is_whole and not any(each.added_programs for each in above)
    for index, entry in enumerate(policy.rules):
        # The rule language and its `regex` are slow to load, and most policies have no rules.
        from ..rules.declared import declared_rule
        from .rule_faults import check_rule

        if entry.id in rules:
            raise policy._error(f"rules[{index}].id", f"{entry.id!r} is taken; choose another id")
        check_rule(policy, f"rules[{index}]", entry, table if knows_programs else None)
        rules[entry.id] = declared_rule(entry, table)
    for plugin in plugins:
        for rule in plugin.results("harness_rules", Rule):
            _claim(plugin, "rule", rule.id, taken=rule.id in rules)
            rules[rule.id] = rule
        for host in plugin.results("harness_hosts", Host):
            _claim(plugin, "host", host.name, taken=host.name in hosts)
            hosts[host.name] = host
    for name in policy.hosts:
        if name not in hosts and is_whole:
            raise policy._error("hosts", f"there is no host {name!r}; {suggest(name, hosts)}")
    if policy != Policy():
        check_matchable(policy, table)
    if policy.tools:
        _check_tools(policy, hosts)
        hosts = {name: with_policy_tools(host, policy) for name, host in hosts.items()}

    rules_in_sight = {rule.id: rule for each in above for rule in each.rules} | rules
    names = names_of(rules_in_sight)
    decisions: dict[str, Decision] = {}
    for name, decision in policy.decisions.items():
        if name in fields_dict(Policy):
            raise policy._error(f"decisions.{name}", MISPLACED)
        if name not in names and not is_whole:
            continue
        if (id := _rule_id(policy, f"decisions.{name}", name, names)) in decisions:
            raise policy._error(f"decisions.{name}", f"{id} is set twice; keep one")
        decisions[id] = Decision("allow" if decision == "off" else decision)
    exceptions: dict[str, list[Exemption]] = {}
    for index, exception in enumerate(policy.exceptions):
        if exception.rule not in names and not is_whole:
            continue
        id = _rule_id(policy, f"exceptions[{index}].rule", exception.rule, names)
        check_exception(policy, f"exceptions[{index}]", exception, rules_in_sight[id], table)
        exceptions.setdefault(id, []).append(exception)
    own = tuple(rules.values())
    return Assembly(
        layer, tuple(plugins), own, table, tuple(programs), hosts, decisions, exceptions
    )


def decisions_by_name(upwards: Iterable[Assembly]) -> dict[str, Decision]:
    """Return what each rule decides under the layers, lowest first, by each of its names."""
    layers = list(upwards)[::-1]
    decisions = {rule.id: rule.decision for each in layers for rule in each.rules}
    decisions |= {id: decision for each in layers for id, decision in each.decisions.items()}
    return {name: decisions[id] for name, id in names_of(decisions).items()}


def with_policy_tools(host: Host, policy: Policy) -> Host:
    """A policy adds tools. It cannot change how the host's row has one judged."""
    tools = dict(host.tools)
    for name, tool in policy.tools.items():
        if "*" in name:
            raise policy._error(f"tools.{name}", "name one tool; patterns go under `floor.admit`")
        if not _is_judged(host, name):
            tools[name_in(host, name)] = tool
    return evolve(host, tools=tools)


def _is_judged(host: Host, name: str) -> bool:
    """Whether the host has the tool, with arguments that the guard reads."""
    known = tool_named(host, name_in(host, name))
    return known is not None and any(getattr(known, key) for key in ARGUMENT_KEYS)


def _check_tools(policy: Policy, hosts: Mapping[str, Host]) -> None:
    """Refuse a description that would go unused because the host has a tool of that name."""
    in_use = [hosts[name] for name in policy.hosts or ["claude"] if name in hosts]
    for name, tool in policy.tools.items():
        owners = [host for host in in_use if _is_judged(host, name)]
        is_unused = len(owners) == len(in_use) or "claude" in (host.name for host in owners)
        if not (owners and is_unused) or "mcp" in policy.hosts:
            continue
        own = tool_named(owners[0], name_in(owners[0], name))
        if own and not _is_part_of(tool, own):
            raise policy._error(
                f"tools.{name}",
                f"{owners[0].name} has this tool, and a policy cannot describe it anew; remove the "
                "table, and use [protect] or [[rules]] to tighten what it may do. For a tool of "
                'your own with this name, put "mcp" in `hosts` and judge it as that host',
            )


def _is_part_of(tool: Tool, own: Tool) -> bool:
    """Whether the description says nothing that the host's own does not."""
    given = ((getattr(tool, key), getattr(own, key) or "") for key in ARGUMENT_KEYS)
    return tool.kind == own.kind and all(not key or key in known.split("|") for key, known in given)


def names_of(ids: Iterable[str]) -> dict[str, str]:
    """Each way to name a rule, with its id. A built-in one also goes by its number: `R06`."""
    ids = list(ids)
    short = {match[0]: id for id in reversed(ids) if (match := _SHORT_ID.match(id))}
    return dict(sorted(short.items())) | {id: id for id in ids}


def _rule_id(policy: Policy, key: str, name: str, names: Mapping[str, str]) -> str:
    if name not in names:
        raise policy._error(key, f"there is no rule {name!r}; {suggest(name, names)}")
    return names[name]


def _claim(plugin: Plugin, what: str, name: str, *, taken: bool) -> None:
    if taken:
        problem = f"redefines the {what} {name!r}; a plugin can only add, so choose another name"
        raise plugin.error(problem)


def _check_program(plugin: Plugin, program: Program) -> None:
    try:
        checked_verbs(program)
    except (ValueError, TypeError, AttributeError) as error:
        raise plugin.error(f"describes {program.names!r} wrongly: {error}") from None
