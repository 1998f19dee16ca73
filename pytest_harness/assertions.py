"""The `guard` fixture's value."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Mapping
from typing import Any

import pytest
from attrs import field, frozen

from harness_kernel import Decision, Guard, Policy, ToolCall, Verdict
from harness_kernel.dialects.translation import command_in, translate
from harness_kernel.guard.blame import lines_involved
from harness_kernel.guard.core import in_memory
from harness_kernel.guard.report import explain
from harness_kernel.model.context import Role
from harness_kernel.model.memory import MemoryWorkspace

from .foreign import ForeignHook, expected_of_a_hook
from .spellings import respell

__all__ = ["GuardFixture"]

#: A bash command, a call, or a tool's name and arguments in Claude Code's dialect.
Call = str | ToolCall | tuple[str, Any]


@frozen
class Circumstances:
    """The arguments of the marker `harness_context`."""

    role: Role | None = None
    unattended: bool = False
    branch: str | None = "feature"
    files: tuple[str, ...] = ()
    symlinks: Mapping[str, str] = field(factory=dict, hash=False)

    def workspace(self) -> MemoryWorkspace:
        return MemoryWorkspace(self.files, self.symlinks, self.branch)


class GuardFixture(Guard):
    """A `Guard` with assertions, whose `check` takes its defaults from the test's markers."""

    def __init__(
        self,
        guard: Guard,
        circumstances: Circumstances,
        host: str | None,
        hook: ForeignHook | None,
        verdicts: list[Verdict],
    ) -> None:
        made = in_memory(guard._assembly, circumstances.workspace())._project
        super().__init__(guard._assembly, made.workspace, made.root, made.anchor, made.guard_files)
        self._circumstances, self._hook, self._verdicts = circumstances, hook, verdicts
        #: The host of `harness_hosts`, into whose dialect calls are translated.
        self.host = host and self._host(host).name

    def __repr__(self) -> str:
        return f"<guard: {self._hook.command if self._hook else self.policy.source or 'default'}>"

    def check_command(self, command: str, *, host: str | None = None, **keywords: Any) -> Verdict:
        call = self._as_call(command) if host is None else self._host(host).shell_call(command)
        return self.check(call.tool, call.args, host=call.host, **keywords)

    def check(
        self,
        tool: str,
        args: Any,
        *,
        host: str | None = None,
        cwd: str | os.PathLike[str] | None = None,
        role: Role | None = None,
        unattended: bool | None = None,
    ) -> Verdict:
        call = ToolCall(tool, args, host or "claude", None if cwd is None else os.fspath(cwd))
        call, given = call if host else self._as_call(call), self._circumstances
        if self._hook:
            return self._hook.judge(
                call,
                self._host(call.host),
                branch=given.branch,
                files=given.files,
                symlinks=given.symlinks,
            )
        unattended = given.unattended if unattended is None else unattended
        verdict = _judged(self, call, role or given.role, unattended)
        self._verdicts.append(verdict)
        return verdict

    def assert_allows(
        self, call: Call, rule: str | None = None, *, spellings: bool = False
    ) -> Verdict:
        """Not even a warning. With `rule`, an exception must be what lifts that rule."""
        __tracebackhide__ = True
        return self._expect(Decision.ALLOW, call, rule, spellings)

    def assert_warns(
        self, call: Call, rule: str | None = None, *, spellings: bool = False
    ) -> Verdict:
        __tracebackhide__ = True
        return self._expect(Decision.WARN, call, rule, spellings)

    def assert_asks(
        self, call: Call, rule: str | None = None, *, spellings: bool = False
    ) -> Verdict:
        __tracebackhide__ = True
        return self._expect(Decision.ASK, call, rule, spellings)

    def assert_denies(
        self, call: Call, rule: str | None = None, *, spellings: bool = False
    ) -> Verdict:
        """`rule` is the deciding rule's number or id, or a code such as DEFAULT_DENY.

        With `spellings`, every respelling of the command must get the same answer.
        """
        __tracebackhide__ = True
        return self._expect(Decision.DENY, call, rule, spellings)

    def _as_call(self, call: Call) -> ToolCall:
        host = self._host(self.host or "claude")
        if isinstance(call, str):
            same = next(host.calls("shell", call), None)
        else:
            call = call if isinstance(call, ToolCall) else ToolCall(*call)
            same = translate(call, self._host(call.host), host) if self.host else call
        if same is None:
            pytest.skip(f"{host.name} has no tool for `{call}`")
        return same

    def _expect(
        self, expected: Decision, given: Call, rule: str | None, spellings: bool
    ) -> Verdict:
        __tracebackhide__ = True
        call = self._as_call(given)
        verdict = self.check(call.tool, call.args, host=call.host, cwd=call.cwd)
        if self._hook:  # it has no rule ids
            expected, rule = expected_of_a_hook(expected, call.host), None
        wanted = expected.value + (f" [{rule}]" if rule else "")
        command = command_in(call, self._host(call.host))
        if not _fits(verdict, expected, rule):
            raise AssertionError(self._account(wanted, call, command, verdict))
        if not spellings:
            return verdict
        if not (forms := respell(command or "")):
            raise AssertionError(f"`{call}` cannot be respelt: spellings need a valid bash command")
        verdicts = {
            text: self.check_command(text, host=call.host, cwd=call.cwd) for text in forms.values()
        }
        if differing := [
            f"{name}: {self._outcome(verdicts[text])}\n{textwrap.indent(text.strip(), '    ')}"
            for name, text in forms.items()
            if not _fits(verdicts[text], expected, rule)
        ]:
            heading = (
                f"{len(differing)} of {len(forms)} spellings of `{command}` do not get {wanted}"
            )
            raise AssertionError("\n".join((heading, *differing)))
        return verdict

    def _outcome(self, verdict: Verdict) -> str:
        if self._hook:
            return ": ".join(filter(None, (verdict.decision.value, verdict.reason)))
        return str(verdict)

    def _account(self, wanted: str, call: ToolCall, command: str | None, verdict: Verdict) -> str:
        def under(policy: Policy) -> Verdict:
            guard = Guard.in_memory(policy, given.files, given.symlinks, given.branch)
            return _judged(guard, call, given.role, given.unattended)

        given, place = self._circumstances, f"Call: {call} ({call.host})"
        if self._hook:
            return f"expected {wanted}, got {self._outcome(verdict)}\n{place}\n{verdict.advice}"
        outcome, _, details = explain(verdict, command).partition("\n")
        lines = list(lines_involved(self.policy, under)) or ["no line of it bears on this call"]
        policy = textwrap.indent("\n".join(lines), "  ")
        return f"expected {wanted}, got {outcome}\n{place}\n{details}\n\nPolicy:\n{policy}"


def _judged(guard: Guard, call: ToolCall, role: Role | None, unattended: bool) -> Verdict:
    return Guard.check(
        guard, call.tool, call.args, host=call.host, cwd=call.cwd, role=role, unattended=unattended
    )


def _fits(verdict: Verdict, expected: Decision, rule: str | None) -> bool:
    ids = [f.rule for f in verdict.excused] if expected is Decision.ALLOW else [verdict.rule or ""]
    names = (None, verdict.code, *ids, *(id.partition(":")[0] for id in ids))
    return verdict.decision is expected and rule in names
