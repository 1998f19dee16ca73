"""One command as it starts, and the runner through which it starts others."""

from __future__ import annotations

from typing import Protocol

from ...model.copies import like
from ...model.effect import Effect, Span
from ...model.effects import Run
from ...model.words import Stream, Word
from ...programs import ProgramTable
from ...programs.arguments import Arguments
from .facts import with_facts
from .frame import NO_INPUT, Frame, Sink
from .ledger import Ledger, Recorder
from .state import State

_BLANK_RUN = Run(
    program="",
    args=(),
    cwd="",
    env={},
    subcommand=(),
    options={},
    operands=(),
    stdin=NO_INPUT,
    output="agent",
)


class Runner(Protocol):
    """Lets shells and programs start one another, with no import between them.

    Nothing is really run. Each `run_` method records effects in the ledger, and returns the states
    in which the calling shell may go on.
    """

    ledger: Ledger
    programs: ProgramTable

    def run_program(self, call: Invocation) -> list[State]:
        """Start an external command."""

    def run_bash(
        self,
        code: Stream,
        state: State,
        frame: Frame,
        recorder: Recorder,
        *,
        fork: bool = False,
        detail: str = "",
    ) -> list[State]:
        """Run text as bash: in this shell, as `eval` does, or with `fork` in a new one.

        If part of the text is unknown, `recorder` records that, with `detail`.
        """

    def run_powershell(self, call: Invocation, name: str) -> list[State]:
        """Start `pwsh` or `powershell`, whichever `name` is."""

    def run_cmd(self, call: Invocation) -> list[State]:
        """Start the `cmd` of Windows."""

    def elsewhere(self) -> Runner:
        """Return a runner for another machine, with a ledger of its own."""

    def locate(self, code: str, span: Span | None) -> int | Span:
        """Return the offset of code in the call's text, or else the span that builds the code."""


class Invocation:
    """One command after expansion, at the moment that it starts."""

    def __init__(self, runner: Runner, argv: tuple[Word, ...], state: State, frame: Frame) -> None:
        self.runner, self.ledger = runner, runner.ledger
        self.argv = argv
        self.state = state
        self.frame = frame

    @property
    def recorder(self) -> Recorder:
        return Recorder(self.ledger, self.state.cwd, self.argv)

    def wrapping(self, argv: tuple[Word, ...], state: State | None = None) -> Invocation:
        """Return a command that this one starts, with the same input and output."""
        return Invocation(self.runner, argv, state or self.state, self.frame)

    def redirected(self, *, stdin: Stream | None = None, stdout: Sink | None = None) -> Invocation:
        """Return this command with another input or output."""
        frame = self.frame.connected(stdin or self.frame.stdin, stdout or self.frame.stdout)
        return Invocation(self.runner, self.argv, self.state, frame)

    def record_run(
        self,
        program: str,
        sources: tuple[Effect, ...] = (),
        arguments: Arguments | None = None,
        *,
        branch: str | None = None,
        self_spawning: bool = False,
    ) -> Run:
        """Record that the program runs, and return that effect."""
        argv, frame, ledger = self.argv, self.frame, self.ledger
        first, last, args = argv[0].span, argv[-1].span, argv[1:]
        subcommand, operands = arguments.as_seen() if arguments else ((), args)
        fields: dict[str, object] = {
            "command": argv,
            "span": (first[0], max(first[1], last[1])) if first and last else first,
            "sources": sources,
            "program": program,
            "args": args,
            "cwd": self.state.cwd,
            "env": self.state.environment(),
            "subcommand": subcommand,
            "options": arguments.options if arguments else {},
            "operands": operands,
            "stdin": frame.stdin,
            "output": frame.stdout.kind,
            "branch": branch,
            "self_spawning": self_spawning,
            "targets": {},
        }
        if arguments and (arguments.dry or "help" in arguments.options):
            fields["dry"] = True
        if arguments and arguments.doubts:
            fields["doubtful"] = tuple([doubt.place for doubt in arguments.doubts])
        run = like(_BLANK_RUN, fields)
        verbs = self.runner.programs.verbs(program)
        if verbs and (acts := verbs.acts(run)):
            run = like(run, {"acts": acts})
        if arguments:
            run = with_facts(run, arguments, verbs, self.state, ledger)
        return ledger.add(run)
