"""The correction loop. It knows no agent: only a function that prompts one session."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from attrs import evolve, frozen

from ..model.errors import UsageError
from .failures import FailureClass, ReplyError
from .gates import Gate, GateCheck
from .replies import read_reply
from .report import report_section
from .snapshot import Snapshot

T = TypeVar("T")

_PROBLEMS_SENT = 40


@frozen(kw_only=True)
class Turn:
    """One prompt and what came of it. It was accepted if `failure_class` is None."""

    number: int
    prompt: str
    reply: str
    #: None if the reply did not parse.
    envelope: Any = None
    failure_class: FailureClass | None = None
    problems: tuple[str, ...] = ()
    checks: tuple[GateCheck, ...] = ()
    #: Earlier reports in the same reply, which the last one replaced.
    drafts: tuple[str, ...] = ()


def request_report(
    send: Callable[[str], str],
    prompt: str,
    *,
    output_type: type[T],
    gates: Iterable[Gate] = (),
    root: str | os.PathLike[str] = ".",
    corrections: int = 2,
    on_turn: Callable[[Turn], object] = lambda turn: None,
) -> T:
    """Prompt until the report parses and passes the gates, or raise `ReplyError`.

    `send` gives a prompt to the same agent session each time, and returns its last message. It is
    called at most `corrections + 1` times, and what it raises passes through. `on_turn` gets each
    turn before the next one starts. The gates compare `root` with how it was before the first.
    """
    if corrections < 0:
        raise UsageError(f"corrections must be 0 or more, not {corrections}")
    section = report_section(output_type)  # a type with no JSON form fails before any cost
    gates = [gate if isinstance(gate, Gate) else Gate(gate) for gate in gates]
    before = Snapshot.take(root) if gates else None

    def judge(turn: Turn) -> Turn:
        try:
            envelope, drafts = read_reply(turn.reply, output_type, prompt)
        except ReplyError as error:
            return evolve(turn, failure_class=error.failure_class, problems=error.problems)
        turn = evolve(turn, envelope=envelope, drafts=drafts)
        # An honest failure is not corrected: that would be asking the agent to take it back.
        if getattr(status := getattr(envelope, "status", None), "value", status) == "fail":
            problem = f"the agent reports failure: {getattr(envelope, 'summary', '')}"
            return evolve(turn, failure_class=FailureClass.REPORTED_FAILURE, problems=(problem,))
        checks = tuple(check for gate in gates if before for check in gate(envelope, before))
        problems = tuple(str(check) for check in checks if not check.ok)
        failure = FailureClass.GATE_FAILED if problems else None
        return evolve(turn, checks=checks, failure_class=failure, problems=problems)

    message = prompt
    for number in range(1, corrections + 2):
        turn = judge(Turn(number=number, prompt=message, reply=send(message)))
        on_turn(turn)
        if turn.failure_class is None:
            return turn.envelope  # type: ignore[no-any-return]
        if turn.failure_class is FailureClass.REPORTED_FAILURE:
            raise ReplyError(turn.failure_class, *turn.problems)
        message = f"{_correction(turn)}\n\n{section}"
    if turn.failure_class is FailureClass.GATE_FAILED:
        raise ReplyError(FailureClass.GATE_FAILED, *turn.problems)
    headline = f"no valid {output_type.__name__} after {corrections} correction(s)"
    raise ReplyError(FailureClass.CORRECTIONS_EXHAUSTED, headline, *turn.problems)


def _correction(turn: Turn) -> str:
    if turn.failure_class is FailureClass.GATE_FAILED:
        return (
            f"Your report does not match what was found:\n\n{_bullets(turn.problems)}\n\n"
            "Put the work or the report right, then send the whole report again. It must cover "
            "all that you did since the task began."
        )
    return (
        f"Your reply holds no usable report:\n\n{_bullets(turn.problems)}\n\n"
        "Do not redo the work. Send the whole report again, and nothing else."
    )


def _bullets(problems: Sequence[str]) -> str:
    lines = [f"- {problem:.2000}" for problem in problems[:_PROBLEMS_SENT]]
    if len(problems) > _PROBLEMS_SENT:
        lines.append(f"- and {len(problems) - _PROBLEMS_SENT} more")
    return "\n".join(lines)
