"""Judges recorded calls."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from ..dialects.recordings.reader import Recorded
from ..dialects.recordings.trace import Step, read_trace, shipped_trace
from ..model.call import ToolCall
from ..model.memory import PROJECT, MemoryWorkspace
from ..model.paths import below, is_within, join
from ..model.verdict import Code, Verdict
from ..model.windows import drive_of, portable
from .core import Guard, in_memory

_HOME = re.compile(r"/([a-z]:/Users|home|Users)/[^/]+|/root(?![^/])")


def judge_step(guard: Guard, step: Step) -> Verdict:
    """In the in-memory project. Raises `UsageError` for an unknown host."""
    workspace = MemoryWorkspace(branch=step.branch or "feature")
    return _judge(in_memory(guard._assembly, workspace), step)


def call_of(guard: Guard, step: Step) -> ToolCall:
    host = guard._host(step.host or "claude")
    if step.command is not None:
        return host.shell_call(step.command)
    return ToolCall(step.tool or "", {} if step.input is None else step.input, host.name)


def _judge(guard: Guard, step: Step) -> Verdict:
    call, role = call_of(guard, step), step.role
    return guard.check(
        call.tool, call.args, host=call.host, cwd=step.cwd, role=role, unattended=step.unattended
    )


def mismatch(step: Step, verdict: Verdict) -> str | None:
    """How the verdict differs from what the step expects."""
    names = (None, verdict.rule, (verdict.rule or "").partition(":")[0], verdict.code)
    if step.expect is None or (verdict.decision.value == step.expect and step.rule in names):
        return None
    return f"expected {step.expect}{f' [{step.rule}]' if step.rule else ''}, got {verdict}"


def trace_faults(guard: Guard, host: str) -> Iterator[str]:
    """Each call of the host's shipped trace that the floor refuses. A rule may object to one."""
    if path := shipped_trace(host):
        for step in read_trace(path):
            verdict = judge_step(guard, step)
            if verdict.code in (Code.DEFAULT_DENY, Code.MALFORMED, Code.INTERNAL):
                yield f"{path.name}:{step.line}: {step.tool}: {verdict}"


class Replayer:
    """Judges each call where it was made. Files have changed since, so none is read."""

    def __init__(self, guard: Guard, folder: str) -> None:
        """`folder` is where the calls were made, for a recording that does not say."""
        self._guard, self._folder = guard, folder
        self._guard_at = lru_cache(maxsize=64)(self._make_guard)

    def judge(self, recorded: Recorded) -> Verdict:
        step, start = recorded
        return _judge(self._guard_at(start or self._folder, step.branch or "feature"), step)

    def _make_guard(self, start: str, branch: str) -> Guard:
        assembly, here = self._guard._assembly, self._guard._project
        if start == PROJECT:
            return in_memory(assembly, MemoryWorkspace(branch=branch))
        is_windows = here.workspace.windows or re.match(r"[A-Za-z]:[\\/]|\\\\", start)
        start = join(self._folder, portable(start) if is_windows else start)
        home = here.workspace.home
        if not is_within(start, home) and (theirs := _HOME.match(start)):
            home = theirs[0]
        roots = here.workspace.worktrees(here.root)
        root = max((root for root in roots if is_within(start, root)), key=len, default=None)
        if root is None:  # another project, as if the policy stood at its root
            root = anchor = start
        else:
            anchor = join(root, posixpath.relpath(here.anchor, here.root))
        files = (
            f"{root}/{below(f, here.root)}" for f in here.guard_files if is_within(f, here.root)
        )
        return Guard(assembly, _Elsewhere(root, home, branch), start, anchor, files)


class _Elsewhere(MemoryWorkspace):
    """An empty git project at any path, of any system."""

    def __init__(self, root: str, home: str, branch: str) -> None:
        self.project, self.home, self.windows = root, home, bool(drive_of(root))
        if self.windows:
            self.temp = f"{home}/AppData/Local/Temp"
        super().__init__(["~/"], branch=branch)
