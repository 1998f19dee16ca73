"""`harness.lock`, as a value."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Literal, get_args

from attrs import evolve, field, frozen

from ... import __version__
from ...dialects.table import built_in_hosts
from ...model.documents import read_text
from ...model.errors import ConfigError
from ...model.host import Host, ToolKind
from ...model.policy import Policy
from ...model.program import Program
from ...model.rule import Rule
from ...model.verdict import Decision
from ...ports.files import write_atomically
from ...ports.plugins import Plugin
from ..core import Guard
from ..floor import hosts_in_use
from . import lockfile
from .lists import built_in_lists, policy_lists, protected_calls
from .probes import Probe, Prober, on_host
from .settings import audited

LOCK_FILE = "harness.lock"
PACKAGED = Path(__file__).with_name("default.lock")


@frozen
class Acceptance:
    """Weakenings that somebody intended."""

    reason: str
    weakened: tuple[str, ...]


@frozen
class LockedRule:
    #: The rule's default. What the policy makes of it is in `Baseline.policy`.
    decision: Decision
    plugin: str | None = None
    #: Its examples, each with this rule's own decision.
    probes: tuple[Probe, ...] = ()


@frozen
class LockedHost:
    plugin: str | None = None
    #: The names of its tools, by class.
    tools: Mapping[str, tuple[str, ...]] = field(factory=dict)
    probes: tuple[Probe, ...] = ()


@frozen
class LockedPlugin:
    """Digests of what a plugin adds that no probe can pin."""

    #: Of its file, if it has a rule with no example that fires.
    source: str | None = None
    programs: Mapping[str, str] = field(factory=dict)


@frozen(repr=False, kw_only=True)
class Baseline:
    """What a guard stops, in a form that is the same on every machine. See `audit`."""

    format: Literal[1]
    #: The version of harness-kernel that made it.
    package: str
    accepted: tuple[Acceptance, ...] = ()
    policy: Policy = field(factory=Policy)
    plugins: Mapping[str, LockedPlugin] = field(factory=dict)
    built_in: Mapping[str, tuple[str, ...]] = field(factory=dict)
    #: By list, the probes for each protected pattern and branch.
    protected: Mapping[str, tuple[Probe, ...]] = field(factory=dict)
    hosts: Mapping[str, LockedHost] = field(factory=dict)
    rules: Mapping[str, LockedRule]
    name: str = field(default="the baseline", eq=False, metadata={"key": False})

    @classmethod
    def of(cls, guard: Guard) -> Baseline:
        """What the guard stops now."""
        outline, prober = outline_of(guard), Prober(guard._assembly)
        rules = {rule.id: rule for rule in guard._assembly.rules}
        calls = protected_calls(outline.built_in, policy_lists(guard.policy))
        return evolve(
            outline,
            protected={name: prober.pin(each) for name, each in calls.items() if each},
            hosts={
                name: evolve(outline.hosts[name], probes=prober.pin(on_host(guard.hosts[name])))
                for name in hosts_in_use(guard)
            },
            rules={
                id: evolve(locked, probes=prober.pin((*rules[id].fires, *rules[id].passes), id))
                for id, locked in outline.rules.items()
            },
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Baseline:
        """Read a lock, or raise `ConfigError` with the file and the line."""
        return parse(read_text(path), str(path))

    @classmethod
    def find(cls, folder: str | os.PathLike[str]) -> Baseline:
        """The `harness.lock` in the folder, or else the package's own baseline."""
        path = Path(folder, LOCK_FILE)
        return cls.load(path) if os.path.lexists(path) else packaged()

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(Path(path), lockfile.dumps(self).encode())

    def __repr__(self) -> str:
        return f"<Baseline: {self.name}>"


def parse(text: str, name: str) -> Baseline:
    baseline = lockfile.loads(text, Baseline, name)
    for command in (exception.command or "" for exception in baseline.policy.exceptions):
        try:
            shlex.split(command)
        except ValueError as error:
            line = lockfile.line_at(text, max(0, text.find(lockfile.inline(command))))
            raise ConfigError(f"{name}:{line}: policy.exceptions: {error}") from None
    return evolve(baseline, name=name)


def packaged() -> Baseline:
    return evolve(Baseline.load(PACKAGED), name="the built-in baseline")


def outline_of(guard: Guard) -> Baseline:
    """A baseline without its probes, and with every host."""
    assembly = guard._assembly
    rules = {r.id: p.name for p in assembly.plugins for r in p.results("harness_rules", Rule)}
    rows = [(None, host) for host in built_in_hosts().values()]
    added = [(p.name, host) for p in assembly.plugins for host in p.results("harness_hosts", Host)]
    return Baseline(
        format=lockfile.FORMAT,
        package=__version__,
        policy=lockfile.in_order(audited(assembly)),
        plugins={
            plugin.name: locked
            for plugin in assembly.plugins
            if (locked := _unpinned(plugin)) != LockedPlugin()
        },
        built_in={name: tuple(entries) for name, entries in built_in_lists().items()},
        hosts={host.name: LockedHost(plugin, _tools(host)) for plugin, host in (*rows, *added)},
        rules={rule.id: LockedRule(rule.decision, rules.get(rule.id)) for rule in assembly.rules},
    )


def _tools(host: Host) -> dict[str, tuple[str, ...]]:
    return {
        kind: tuple(names)
        for kind in get_args(ToolKind)
        if (names := sorted(name for name, tool in host.tools.items() if tool.kind == kind))
    }


def _unpinned(plugin: Plugin) -> LockedPlugin:
    def digest(content: bytes) -> str:
        return sha256(content).hexdigest()[:16]

    source = None
    if plugin.file and not all(rule.fires for rule in plugin.results("harness_rules", Rule)):
        source = digest(b"\n".join(plugin.file.read_bytes().splitlines()))
    programs = {
        name: digest(lockfile.inline(evolve(program, names=name)).encode())
        for program in plugin.results("harness_programs", Program)
        for name in program.names.split()
    }
    return LockedPlugin(source, programs)
