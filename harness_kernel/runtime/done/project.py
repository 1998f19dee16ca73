"""What the gate looks at in a project: its trusted checks, its files and its plans."""

import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path

from attrs import evolve, frozen

from ...model.errors import PlanError, UsageError
from ...model.policy import Done, Policy
from ...model.windows import native
from ...plans import changes, reader
from ...ports import plan_files
from ...ports.disk import DiskWorkspace, core_path
from ...ports.fingerprint import Tree, fingerprint
from ...ports.machine import Machine
from ...ports.projects import locate
from ..loading import Loading, Request

#: The text of each plan by its name in the project, or None for one that cannot be read.
Plans = Mapping[str, str | None]


@frozen
class Project:
    root: Path
    machine: Machine
    policy: Policy
    #: The checks of all trusted layers, the topmost first.
    done: Done
    #: A policy whose checks are left out, for want of trust.
    untrusted: Path | None = None

    @classmethod
    def around(cls, folder: str | Path, machine: Machine, *, is_chosen: bool) -> "Project":
        """Return the project of a folder. Raises `ConfigError` if a trusted policy is broken."""
        location = locate(folder, machine)
        with redirect_stdout(sys.stderr):  # what a plugin prints is no reply to a host
            stack = Loading(Request(location, machine, is_chosen)).sound_guard()._engine.stack
        layers = [each.policy.done for each in (*stack.above, stack.project)]
        commands = dict.fromkeys(command for done in layers for command in done.run)
        timeout = max((done.timeout for done in layers if done.run), default=Done().timeout)
        left_out = stack.untrusted and stack.untrusted.policy
        untrusted = left_out.source if left_out and left_out.done.run else None
        done = Done(tuple(commands), timeout)
        return cls(location.root, machine, stack.project.policy, done, untrusted)

    def trusted_checks(self) -> tuple[str, ...]:
        """Return the commands, or raise `UsageError` if some of them may not run."""
        if self.untrusted:
            problem = "is not trusted, so its checks do not run"
            raise UsageError(f"{self.untrusted} {problem}; see `harness trust`")
        return self.done.run

    def seen_from(self, folder: str) -> "Project":
        """Return the project in the folder's work tree, if that is another of its repository."""
        ours, theirs = self._checkout(self.root), self._checkout(Path(folder).resolve())
        if not (ours and theirs):
            return self
        root = theirs / self.root.relative_to(ours)
        is_related = core_path(theirs) in DiskWorkspace(self.machine).worktrees(core_path(ours))
        return evolve(self, root=root) if is_related and root.is_dir() else self

    def fingerprint(self) -> str | None:
        """Of the whole repository, since the checks may rest on files beside the project."""
        return fingerprint(self._checkout(self.root) or self.root, self.machine.environ)

    def is_unchanged(self, since: float | None) -> bool:
        """Tell whether the files are as at that time or, with none, as in the last commit."""
        if (top := self._checkout(self.root)) is None:
            return False
        tree = Tree(top, self.machine.environ)
        return tree.is_clean() if since is None else tree.is_untouched_since(since)

    def plans(self) -> Plans:
        """Return Plans.md, and the plans that `[checks] plans` names."""
        patterns = self.policy.checks.plans
        named = (file for each in patterns for file in plan_files.matching(self.root, each))
        files = (file for file in (plan_files.locate(self.root), *named) if file.is_file())
        inside = (file for file in files if file.is_relative_to(self.root))
        return {file.relative_to(self.root).as_posix(): _text_of(file) for file in inside}

    def committed_plans(self) -> Plans:
        """Return the plans as in the last commit. One that is not in it is taken as it is."""
        plans, top = self.plans(), self._checkout(self.root)
        if top is None:
            return plans
        tree, below = Tree(top, self.machine.environ), self.root.relative_to(top)
        return {name: tree.committed((below / name).as_posix()) or plans[name] for name in plans}

    def plan_problems(self, before: Plans) -> list[str]:
        """Return a line for each thing that has become wrong in the plans."""
        problems = []
        for name, text in self.plans().items():
            old = before.get(name, "")
            if old is None or old == text:
                continue
            try:
                plan = reader.load(self.root / name)
            except PlanError as error:
                problems.append(str(error))
            else:
                found = changes.regressions(reader.parse(old), plan, self.policy)
                problems += (f"{name}: {problem}" for problem in found)
        return problems

    def _checkout(self, folder: Path) -> Path | None:
        checkout = DiskWorkspace(self.machine, core_path(self.root)).checkout(core_path(folder))
        if checkout is None:
            return None
        top = Path(native(checkout.root))
        if top in self.root.parents:  # such as a repository of dotfiles, which ignores the rest
            name = self.root.relative_to(top).as_posix()
            return None if Tree(top, self.machine.environ).ignores(name) else top
        return top


def _text_of(file: Path) -> str | None:
    try:
        return plan_files.read(file)
    except PlanError:
        return None
