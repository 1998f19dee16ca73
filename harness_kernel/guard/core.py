"""`Guard`: the way in."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import Any, Literal, get_args

from ..dialects.calls import call_for
from ..model.call import ToolCall
from ..model.context import Role
from ..model.doors import door
from ..model.errors import UsageError, suggest
from ..model.host import Host
from ..model.layer import Layer
from ..model.paths import is_within
from ..model.places import Project
from ..model.policy import Policy
from ..model.rule import Rule
from ..model.scene import Scene, one_scene
from ..model.scene_workspace import SceneWorkspace
from ..model.verdict import Verdict
from ..model.workspace import Workspace
from .assembly import Assembly
from .engine import Circumstances, Engine
from .session import Keeper, ProcessMemory, Session
from .stack import Stack
from .views import View

_ROLES = get_args(Role)


class Guard:
    """Judges tool calls. It never changes once made, so threads may share it.

    Make one with `Guard.load` or `Guard.in_memory`.
    """

    __slots__ = ("_engine", "_folder", "_keep", "_project")

    def __init__(
        self,
        engine: Engine,
        workspace: Workspace,
        folder: str,
        find_guard_files: Callable[[], Iterable[str]] = tuple,
        *,
        keep: Keeper | None = None,
        is_chosen: bool = True,
    ) -> None:
        """Unless someone chose the folder, neither home nor a folder above it is a project."""
        checkout = workspace.checkout(folder)
        root = checkout.root if checkout else folder
        if not is_chosen and is_within(workspace.home, root):
            root = folder
        is_void = not is_chosen and is_within(workspace.home, root)
        self._engine, self._folder, self._keep = engine, folder, keep
        self._project = Project(
            workspace, root, engine.anchor, engine.hosts, find_guard_files, is_void
        )

    @classmethod
    def load(
        cls,
        folder: str | os.PathLike[str] = ".",
        *,
        policy: Policy | None = None,
        rules: Iterable[Rule] = (),
    ) -> Guard:
        """Return a guard for a folder on disk, whose project is thereby trusted.

        `policy` takes the place of the project's `harness.toml`, and `rules` are added to it. The
        managed, the user's and nested policies hold too. Raises `ConfigError` for a bad policy or
        plugin.
        """
        _check_policy(policy)
        guard: Guard = door("load_guard")(folder, policy, _checked_rules(rules))
        return guard

    @classmethod
    def in_memory(
        cls,
        policy: Policy | None = None,
        files: Iterable[str] | Mapping[str, str | None] = (),
        symlinks: Mapping[str, str] | None = None,
        branch: str | None = "feature",
        *,
        os: Literal["posix", "windows"] = "posix",
        scene: Scene | None = None,
        rules: Iterable[Rule] = (),
    ) -> Guard:
        """Return a guard for a git project at `/home/dev/project`, the same on every machine.

        Describe the project with a `Scene`, or with the arguments that are named as its fields.
        """
        _check_policy(policy)
        scene = one_scene(scene, Scene(files, symlinks, branch, os=os))
        assembly = door("assemble_alone")(policy or Policy(), _checked_rules(rules))
        return in_memory(Stack(assembly), SceneWorkspace(scene))

    @property
    def policy(self) -> Policy:
        """The project's policy, as far as it is trusted."""
        return self._assembly.policy

    @property
    def layers(self) -> tuple[Layer, ...]:
        """The policies that hold in the guard's folder, from the topmost down."""
        is_stand_in = self._engine.stack.untrusted is not None
        return tuple(view.layer for view in self._views if not (view.is_main and is_stand_in))

    @property
    def rules(self) -> tuple[Rule, ...]:
        """The rules that are not turned off, in order of precedence."""
        views = (self._engine.main, *self._engine.views)
        return tuple({id(rule): rule for view in views for rule in view.deciding_rules}.values())

    @property
    def hosts(self) -> Mapping[str, Host]:
        """The hosts whose calls it can judge."""
        return MappingProxyType(self._engine.hosts)

    def check_command(
        self,
        command: str,
        *,
        host: str = "claude",
        cwd: str | os.PathLike[str] | None = None,
        role: Role | None = None,
        unattended: bool = False,
    ) -> Verdict:
        """Judge a bash command, as sent to the host's shell tool."""
        call = call_for(self._host(host), "shell", command)
        return self.check(
            call.tool, call.args, host=host, cwd=cwd, role=role, unattended=unattended
        )

    def check(
        self,
        tool: str,
        args: Any,
        *,
        host: str = "claude",
        cwd: str | os.PathLike[str] | None = None,
        role: Role | None = None,
        unattended: bool = False,
    ) -> Verdict:
        """Judge a tool call by itself. Nothing is run, saved or remembered.

        Raises `UsageError` for an unknown host or role, and never for what an agent sent.
        """
        call = ToolCall(tool, args, self._host(host).name, None if cwd is None else os.fspath(cwd))
        return self._judge(call, Circumstances(_checked_role(role), unattended))

    def session(
        self, id: str, *, host: str = "claude", role: Role | None = None, unattended: bool = False
    ) -> Session:
        """Start a session, which adds memory, the breaker and `enforce` to the guard's verdicts.

        Keep it for as long as the agent works: each call of this method starts afresh.
        """
        given = Circumstances(_checked_role(role), unattended)
        return Session(self, id, self._host(host), given, ProcessMemory())

    @property
    def _assembly(self) -> Assembly:
        """The project's layer alone, which is all that the audit and pytest see."""
        return self._engine.stack.project

    @property
    def _views(self) -> tuple[View, ...]:
        found = self._engine.nested.over([self._folder], self._project.workspace)
        return (*self._engine.views, *(each.view for each in found if each.view))

    def _host(self, name: str) -> Host:
        if name not in self._engine.hosts:
            raise UsageError(f"there is no host {name!r}; {suggest(name, self.hosts)}")
        return self._engine.hosts[name]

    def _judge(self, call: ToolCall, given: Circumstances) -> Verdict:
        return self._engine.judge(call, self._project, self._folder, given)


def judge_call(
    guard: Guard, call: ToolCall, role: Role | None = None, unattended: bool = False
) -> Verdict:
    """`check` for a whole call, and with no defaults from a subclass."""
    return Guard.check(
        guard, call.tool, call.args, host=call.host, cwd=call.cwd, role=role, unattended=unattended
    )


def in_memory(stack: Stack, workspace: SceneWorkspace) -> Guard:
    """Return a guard over an in-memory project, with plugins that are loaded already."""
    policy = stack.project.policy
    names = [plugin.name_in_project for plugin in stack.project.plugins]
    for base in policy.bases:
        if policy.source and base.source and base.source.is_relative_to(policy.source.parent):
            names.append(base.source.relative_to(policy.source.parent).as_posix())
    files = [f"{workspace.project}/{name}" for name in names if name]
    return Guard(Engine(stack, workspace.project), workspace, workspace.project, lambda: files)


def _check_policy(policy: object) -> None:
    if not isinstance(policy, Policy | None):
        raise UsageError("policy must be an hk.Policy; see Policy.load and Policy.parse")


def _checked_role(role: Role | None) -> Role | None:
    if role is not None and role not in _ROLES:
        raise UsageError(f"there is no role {role!r}; {suggest(role, _ROLES)}")
    return role


def _checked_rules(given: Iterable[Rule]) -> tuple[Rule, ...]:
    rules = tuple(given) if isinstance(given, Iterable) else (None,)
    if not all(isinstance(rule, Rule) for rule in rules):
        raise UsageError("rules must be a list of functions that @hk.rule has made into rules")
    return rules
