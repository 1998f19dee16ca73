"""One step of a run."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import attrs

from ..contracts import Gate, Turn, request_report
from ..model.errors import UsageError
from ..model.stems import echoes
from . import journal
from .agent import Agent, AgentError, Telemetry

if TYPE_CHECKING:
    from .run import Run

T = TypeVar("T")


class Phase:
    """A `with` block from `Run.phase`.

    It is failed until it earns success: the block ends with no exception, and its last `call`, if
    any, returned a report.
    """

    def __init__(self, run: "Run", name: str, description: str, seat: str | None) -> None:
        if not name.strip():
            raise UsageError("a phase needs a name")
        if echoes(name, description):
            raise UsageError(
                f"the description {description!r} only repeats the phase's name {name!r}; "
                "say what the phase is for"
            )
        self._run, self._root = run, run.root
        self._row = {"run": run.id, "name": name, "description": description, "seat": seat}
        self._id: int | None = None
        self._open = False
        self._failed_call: BaseException | None = None
        self._notes: list[tuple[str, str]] = []

    def __enter__(self) -> Self:
        self._run._check_open()
        if self._id is not None:
            raise UsageError(f"the phase {self._row['name']!r} has run; ask the run for a new one")
        row = {**self._row, "started": time.time(), "failure_class": journal.INTERRUPTED}
        self._id, self._open = journal.add(self._root, "phases", **row), True
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        id, self._open = self._open_id(), False
        error = self._failed_call if error is None else error
        failure, message = (None, None) if error is None else journal.failure_of(error)
        journal.amend(
            self._root, "phases", id, ended=time.time(), failure_class=failure, error=message
        )

    def call(
        self,
        agent: Agent,
        prompt: str,
        *,
        output_type: type[T],
        gates: Iterable[Gate] = (),
        root: str | os.PathLike[str] | None = None,
        corrections: int = 2,
    ) -> T:
        """`contracts.request_report`, with each prompt journaled as an attempt.

        The gates judge `root`, by default the run's. Raises `ReplyError` or `AgentError`.
        """
        attempts = _Attempts(self._root, self._open_id(), agent, output_type)
        self._failed_call = None
        # Only passed on: the call site that the triad checks is our caller's.
        contract: dict[str, Any] = {"output_type": output_type, "gates": gates}
        try:
            report: T = request_report(
                attempts.send,
                prompt,
                **contract,
                root=self._root if root is None else root,
                corrections=corrections,
                on_turn=attempts.judged,
            )
        except BaseException as error:
            self._failed_call = error
            attempts.broke(error)
            raise
        return report

    def note(self, title: str, text: str) -> None:
        """Keep evidence from code, such as a test command's output."""
        id = self._open_id()
        self._notes.append((title, text))
        journal.amend(self._root, "phases", id, notes=self._notes)

    def _open_id(self) -> int:
        if self._id is None or not self._open:
            raise UsageError(f"the phase {self._row['name']!r} is not open; use it inside `with`")
        return self._id


@attrs.define
class _Attempts:
    """Journals one call. Each fact is written as soon as it is known."""

    root: Path
    phase: int
    agent: Agent
    output_type: type
    unfinished: int | None = None

    def send(self, prompt: str) -> str:
        known: dict[str, object] = {}
        row = {"phase": self.phase, "output_type": self.output_type.__name__, "prompt": prompt}
        self.unfinished = id = journal.add(
            self.root, "attempts", **row, started=time.time(), failure_class=journal.INTERRUPTED
        )

        def observe(telemetry: Telemetry) -> None:
            known.update(attrs.asdict(telemetry, recurse=False, filter=lambda _, v: v is not None))
            journal.amend(self.root, "attempts", id, telemetry=known)

        reply = self.agent.send(prompt, observe)
        if not isinstance(reply, str):
            raise AgentError(f"the agent's `send` returned {reply!r:.80}, not a string")
        journal.amend(self.root, "attempts", id, reply=reply)
        return reply

    def judged(self, turn: Turn) -> None:
        self._end(turn.failure_class, turn.problems, envelope=turn.envelope, checks=turn.checks)

    def broke(self, error: BaseException) -> None:
        failure, message = journal.failure_of(error)
        self._end(failure, (message,))

    def _end(self, failure: str | None, problems: tuple[str, ...], **row: object) -> None:
        if self.unfinished is not None:
            row |= {"ended": time.time(), "failure_class": failure, "problems": problems}
            journal.amend(self.root, "attempts", self.unfinished, **row)
            self.unfinished = None
