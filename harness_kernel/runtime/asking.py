"""What a hook does with an ask: it is put to the human, by the host or through a code."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from attrs import evolve

from ..guard.core import Guard
from ..guard.lessons import for_this_call_only
from ..model.call import ToolCall
from ..model.host import tool_named
from ..model.verdict import Decision, Verdict
from ..ports.machine import Machine
from ..ports.store import StoreError
from . import approvals, asks
from .sessions import StoredMemory, digest_of

_CANNOT_ASK = "This host cannot ask for confirmation, so a human must run it"


class Asking(NamedTuple):
    """Settles the asks of one run of a hook."""

    guard: Guard
    memory: StoredMemory
    machine: Machine
    host_can_ask: bool
    #: On the clock of `time.monotonic`.
    deadline: float

    def put(self, call: ToolCall, ask: Verdict) -> Verdict:
        """Return the verdict to give, and note the ask unless it has been approved already."""
        verdict = self.put_unrecorded(call, ask)
        if self.memory.session and not self.host_can_ask:
            with suppress(StoreError):
                verdict = self._with_code(call, for_this_call_only(ask))
        if verdict.decision is not Decision.ALLOW:
            from .remedies import remedies_for  # most calls are not asked about

            remedies = partial(
                remedies_for, self.guard, call, ask, self.memory.recall, self.deadline
            )
            asks.record(self.memory, call, ask, remedies)
        return verdict

    def put_unrecorded(self, call: ToolCall, ask: Verdict) -> Verdict:
        return ask if self.host_can_ask else _denial(for_this_call_only(ask), f"{_CANNOT_ASK}.")

    def _with_code(self, call: ToolCall, ask: Verdict) -> Verdict:
        memory = self.memory
        code = approvals.code_for(
            self.machine, self._request(call, ask), memory.hook, memory.attempt
        )
        if code is None:
            return evolve(ask, decision=Decision.ALLOW, rule=None, code=None, reason="", advice="")
        return _denial(
            ask,
            f"{_CANNOT_ASK}, or let it through once with `harness approve {code}` in their own "
            "terminal. Tell them so. Once they have approved it, send exactly this call again.",
        )

    def _request(self, call: ToolCall, ask: Verdict) -> approvals.Request:
        session, folder = self.memory.session or "", call.cwd or self.guard._folder
        text = json.dumps([call.host, session, folder, digest_of(self._without_label(call))])
        found = [each for each in ask.findings if each.decision is Decision.ASK]
        objections = [f"{each.rule}: {each.reason}" for each in found]
        if not any(each.rule == ask.rule for each in found):
            objections.append(f"{ask.rule or ask.code}: {ask.reason}")
        return approvals.Request(
            key=sha256(text.encode()).hexdigest(),
            host=call.host,
            session=session,
            folder=folder,
            tool=call.tool,
            args=call.args,
            objections=list(dict.fromkeys(objections)),
            store=str(self.memory.root),
            digest=digest_of(call),
        )

    def _without_label(self, call: ToolCall) -> ToolCall:
        """A model words a command's description anew each time, and it changes nothing."""
        tool = tool_named(self.guard.hosts[call.host], call.tool)
        if not (tool and tool.kind == "shell" and isinstance(call.args, Mapping)):
            return call
        return evolve(call, args={k: v for k, v in call.args.items() if k != "description"})


def _denial(ask: Verdict, way_out: str) -> Verdict:
    return evolve(ask, decision=Decision.DENY, advice=f"{way_out} {ask.advice}")
