"""The one way from a folder to a guard: find the policies, trust, merge, and import plugins."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from attrs import evolve

from ..dialects.user_files import moved_hook_files
from ..guard.assembly import Assembly, assemble, decisions_by_name
from ..guard.core import Guard, in_memory
from ..guard.engine import Engine
from ..guard.stack import Stack
from ..model.documents import parse_toml
from ..model.errors import ConfigError, UsageError
from ..model.layer import Layer
from ..model.plugin import Plugin
from ..model.policy import POLICY_FILE, Policy, Unknown
from ..model.rule import Rule
from ..model.scene import Scene
from ..model.scene_workspace import SceneWorkspace
from ..policy import notices
from ..policy.loosening import loosenings, neutral_part
from ..ports.clones import WorkingFiles
from ..ports.disk import DiskWorkspace, core_path
from ..ports.files import read_text
from ..ports.machine import Machine
from ..ports.plugins import load_plugins, source_of
from ..ports.projects import Location, locate
from . import trust
from .sources import Sources
from .undo.keeper import DiskKeeper

_PACKAGE = Path(__file__).resolve().parent.parent
_Trusted = Literal["managed", "user", "project"]


class Request(NamedTuple):
    """All that decides which guard is loaded, besides what the files hold."""

    location: Location
    machine: Machine
    #: Someone named this project, so its policy is trusted. Otherwise it was merely found.
    is_chosen: bool
    #: What becomes of an unlisted tool where no layer says.
    unknown: Unknown = "deny"
    #: Only the project's own layers, which are the same on every machine.
    alone: bool = False
    #: In the place of the project's file.
    policy: Policy | None = None
    rules: tuple[Rule, ...] = ()
    #: Nothing will run on the verdict, so a found policy is shown as written, less its plugins.
    is_preview: bool = False


class Loading:
    """The policies of one request. A fault in a trusted one is kept, and the rest still hold."""

    def __init__(self, request: Request) -> None:
        self.request, self.sources = request, Sources()
        self.faults: list[ConfigError] = []
        self.has_plugins = False
        self._notices: list[str] = []
        self._above: list[Assembly] = []
        self._read_above()
        project, untrusted = self._read_project()
        stack = Stack(project, tuple(self._above), untrusted, unknown=request.unknown)
        source = request.policy and request.policy.source
        anchor = source.parent.resolve() if source else request.location.anchor
        engine = Engine(stack, core_path(anchor))
        if untrusted and not request.location.orphaned_lock:
            self._note_loosenings(untrusted.policy, engine)
        if request.is_chosen and not request.policy:
            self._check_nested(engine)
        fault = str(self.faults[0]) if self.faults else None
        if fault or self._notices:
            noted = stack._replace(notices=tuple(self._notices), fault=fault)
            engine = Engine(noted, engine.anchor)
        self.engine = engine
        self._guard_files = tuple(map(core_path, self._files_of(stack)))

    def guard(self, machine: Machine | None = None, deadline: float | None = None) -> Guard:
        """Return the guard. `machine` is the request's, with the environment as it is by now."""
        request = self.request
        folder = core_path(request.location.folder)
        machine = machine or request.machine
        return Guard(
            self.engine,
            DiskWorkspace(machine, folder),
            folder,
            partial(self._find_guard_files, machine),
            keep=DiskKeeper(request.location.root, machine, deadline),
            is_chosen=request.is_chosen,
        )

    def sound_guard(self) -> Guard:
        """Return the guard, or raise the first fault."""
        for fault in self.faults:
            raise fault
        return self.guard()

    def _find_guard_files(self, machine: Machine) -> tuple[str, ...]:
        moved = moved_hook_files(machine.environ, machine.home)
        return (*self._guard_files, *map(core_path, moved))

    @contextmanager
    def _keeping_faults(self) -> Iterator[None]:
        try:
            yield
        except ConfigError as error:
            self.faults.append(error)

    def _read_above(self) -> None:
        machine = self.request.machine
        files: dict[_Trusted, Path] = {
            "managed": machine.managed_policy,
            "user": machine.user_policy,
        }
        for name, file in () if self.request.alone else files.items():
            if self.sources.exists(file):
                self._above.append(self._trusted(name, partial(self.sources.policy, file)))

    def _read_project(self) -> tuple[Assembly, Assembly | None]:
        """Return the project's layer, and beside it the policy that may only tighten."""
        request, standing = self.request, self._standing()
        if standing in ("chosen", "pinned"):
            return self._trusted("project", self._project_policy, request.rules), self._from_lock()
        untrusted = None
        is_previewed = request.is_preview and not (request.location.is_foreign or self._above)
        try:
            if is_previewed:
                return self._previewed(self._project_policy()), None
            layer = Layer("project", self._project_policy(), trusted=False)
            untrusted = assemble(layer, above=self._above)
        except ConfigError as error:
            if is_previewed or standing == "edited":  # its protections must not lapse
                self.faults.append(error)
            else:
                self._notices.append(notices.broken(error))
        stand_in = Layer("project", neutral_part(untrusted.policy) if untrusted else Policy())
        given = _plugins(Policy(), request.rules, self.sources)
        return assemble(stand_in, given, above=[untrusted] if untrusted else []), untrusted

    def _project_policy(self) -> Policy:
        file = self.request.location.policy
        if self.request.policy or not file:
            return self.sources.whole(self.request.policy or Policy())
        return self.sources.policy(file)

    def _trusted(
        self, name: _Trusted, read: Callable[[], Policy], rules: Sequence[Rule] = ()
    ) -> Assembly:
        """Return as much of the layer as is sound, so that none below takes its place."""
        policy = Policy()
        with self._keeping_faults():
            policy = read()
            self.has_plugins |= bool(policy.plugins)
            plugins = _plugins(policy, rules, self.sources)
            return assemble(Layer(name, policy), plugins, above=self._above)
        with suppress(ConfigError):
            return assemble(Layer(name, policy), above=self._above)
        return assemble(Layer(name, Policy(enforce=policy.enforce)))

    def _previewed(self, policy: Policy) -> Assembly:
        if policy.plugins:
            self._notices.append(notices.unloaded(policy))
        return assemble(Layer("project", policy))

    @property
    def _reads_file(self) -> bool:
        return self.request.location.policy is not None and self.request.policy is None

    def _standing(self) -> trust.Standing:
        request = self.request
        if not self._reads_file or (request.is_chosen and not request.location.is_foreign):
            return "chosen"
        return trust.standing(request.machine, request.location.anchor, self.sources)

    def _from_lock(self) -> Assembly | None:
        """A lock holds a copy of its policy, whose tightenings outlast the file."""
        lock = self.request.location.orphaned_lock
        if lock is None or self.request.alone or self.request.policy:
            return None
        self._notices.append(notices.missing(lock))
        try:
            text = self.sources.read(lock).decode("utf-8-sig", "replace")
            policy = Policy.from_data(parse_toml(text, str(lock)).get("policy", {}), name=str(lock))
            layer = Layer("project", evolve(policy, source=lock), trusted=False)
            return assemble(layer, above=self._above)
        except ConfigError as error:
            self._notices.append(notices.broken(error))
            return None

    def _note_loosenings(self, policy: Policy, engine: Engine) -> None:
        in_force = decisions_by_name(view.assembly for view in engine.main.chain)
        floor = engine.main.floor(self.request.unknown)
        if left_out := list(loosenings(policy, in_force, floor)):
            self._notices.append(notices.untrusted(policy, left_out))

    def _check_nested(self, engine: Engine) -> None:
        """Whoever chose a folder chose each policy on the way to it."""
        folder = self.request.location.folder
        for each in (folder, *folder.parents):
            if self.request.location.anchor in each.parents:
                with self._keeping_faults():
                    self.sources.optional(each / POLICY_FILE)
        workspace = DiskWorkspace(self.request.machine, core_path(folder))
        found = engine.nested.over([core_path(folder)], workspace)
        self.faults += (each.fault for each in found if each.fault)

    def _files_of(self, stack: Stack) -> Iterator[Path]:
        machine = self.request.machine
        yield from (_PACKAGE, machine.config, machine.state, machine.managed_policy.parent)
        for assembly in filter(None, (*stack.above, stack.project, stack.untrusted)):
            files = (assembly.policy.source, *(plugin.file for plugin in assembly.plugins))
            yield from (file.resolve() for file in files if file)
            for file in filter(None, _named_files(assembly.policy)):  # each may be a link
                yield from (file.parent.resolve() / file.name, file.resolve())


def _named_files(policy: Policy) -> Iterator[Path | None]:
    yield from (base.source for base in policy.bases)
    if policy.source:
        files = (name for name in policy.plugins if name.endswith(".py"))
        yield from (source_of(name, policy.source.parent) for name in files)


def _plugins(policy: Policy, rules: Sequence[Rule], sources: Sources) -> tuple[Plugin, ...]:
    given = [Plugin("rules", policy, None, {"harness_rules": lambda: rules})] if rules else []
    return (*load_plugins(policy, sources.read), *given)


def guard_for(
    folder: str | os.PathLike[str] = ".",
    *,
    is_chosen: bool,
    unknown: Unknown = "deny",
    alone: bool = False,
    policy: Policy | None = None,
    rules: Sequence[Rule] = (),
    is_preview: bool = False,
) -> Guard:
    """Return the guard of a folder for this process's user, or raise `ConfigError`."""
    if not Path(folder).is_dir():
        raise UsageError(f"{folder} is not a folder")
    machine = Machine.of(os.environ)
    location = locate(folder, machine)
    request = Request(
        location, machine, is_chosen, unknown, alone, policy, tuple(rules), is_preview
    )
    return Loading(request).sound_guard()


def project_in_memory(folder: str | os.PathLike[str], policy: Policy | None = None) -> Guard:
    """Return an in-memory guard under the layers of the folder's project, nested ones too."""
    stack = guard_for(folder, is_chosen=True, alone=True, policy=policy)._engine.stack
    source = stack.project.policy.source
    nested = WorkingFiles(source.parent).nested_policies() if source else {}
    return in_memory(stack._replace(nested=nested), SceneWorkspace(Scene()))


# What `Guard` and `Policy` reach through `model.doors`.


def load_guard(
    folder: str | os.PathLike[str], policy: Policy | None, rules: Sequence[Rule]
) -> Guard:
    return guard_for(folder, is_chosen=True, policy=policy, rules=rules)


def assemble_alone(policy: Policy, rules: Sequence[Rule] = ()) -> Assembly:
    sources = Sources()
    policy = sources.whole(policy)
    return assemble(Layer("project", policy), _plugins(policy, rules, sources))


def read_policy(path: str | os.PathLike[str]) -> Policy:
    policy = Policy.parse(read_text(path), name=str(path))
    return Sources().whole(evolve(policy, source=Path(path).absolute()))


def find_policy(folder: str | os.PathLike[str]) -> Policy:
    location = locate(folder)
    if location.policy is None:
        return Policy()
    if not location.is_foreign:
        return read_policy(location.policy)
    return guard_for(location.folder, is_chosen=True, alone=True).policy
