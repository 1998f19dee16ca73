"""Control flow. Code is judged as if it ran: every branch is walked, each with its own state.

A script on disk often has many jobs, of which a call picks one. So there, what cannot run is left
out: a branch that a known test rules out, what follows `exit`, a function that nothing calls.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from attrs import evolve

from ...model.words import UNKNOWN, Stream, Word
from ...shell import bash, syntax
from ..machine import globs
from ..machine.bindings import NO_BINDINGS
from ..machine.frame import Frame, Sink
from ..machine.invocation import Invocation, Runner
from ..machine.ledger import Recorder
from ..machine.scripts import is_in_script
from ..machine.state import ARGUMENTS, UNKNOWN_WORD, State, join, widen
from . import builtins, commands, conditions
from .expansion import Expander
from .redirects import Redirection

# These are taken to succeed, unless the code itself provides for their failure with `||`.
_CHANGE_FOLDER = ("cd", "pushd", "popd")
_RELIABLE = (*_CHANGE_FOLDER, "mkdir", "export", None)


class Walker:
    """Walks the bash code of one call, and records its effects in the ledger."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.ledger = runner.ledger
        self._budget = runner.ledger.budget
        self._scripts = runner.ledger.scripts
        self._uncalled: list[syntax.Function] = []
        self._called: set[syntax.Function] = set()
        self._consumers: list[tuple[str, syntax.Script, State, Frame]] = []

    def start(self, text: str, state: State, frame: Frame) -> list[State]:
        """Run a call's whole text. One that only starts a program needs no syntax tree."""
        argv = bash.plain_command(text)
        if not argv or argv[0] in builtins.NAMES or argv[0] in state.functions or state.traps:
            script = bash.parse(text, self._budget)
            is_one = len(script.commands) == 1 and not script.error
            return self.process(script.commands[0] if is_one else script, state, frame)
        self._budget.spend_words(len(argv), len(text))
        return self.runner.run_program(Invocation(self.runner, argv, state, frame))

    def process(self, node: syntax.Command, state: State, frame: Frame) -> list[State]:
        """Run a shell or subshell to its end, with its traps and the functions it never calls."""
        outer, self._uncalled = self._uncalled, []
        try:
            ends = self.run(node, [evolve(state, traps=()) if state.traps else state], frame)
            for end in ends:
                if end.traps:
                    builtins.fire_traps(self.runner, end, frame)
            for function in self._uncalled:
                if function not in self._called:
                    for end in ends:
                        self.call(function, (UNKNOWN_WORD,), end, frame.conditional())
        finally:
            self._uncalled = outer
        return ends

    def evaluate(
        self,
        code: Stream,
        state: State,
        frame: Frame,
        recorder: Recorder,
        *,
        fork: bool = False,
        detail: str = "",
    ) -> list[State]:
        """Run text as shell code: in this shell as `eval` does, or with `fork` in a new one."""
        if UNKNOWN in code.text:
            wholly = not code.text.strip(UNKNOWN + " \t\n")
            opaque = recorder.opaque("shell text" if wholly else "code", code, detail)
            if wholly:
                frame.stdout.write(UNKNOWN, opaque)
                return [state]
        frame = frame._replace(code_sources=code.sources)
        with self._budget:
            script = bash.parse(code.text, self._budget, self.runner.locate(code.text, code.span))
            return self.process(script, state, frame) if fork else self.run(script, [state], frame)

    def capture(self, script: syntax.Script, state: State, frame: Frame) -> Stream:
        """What a command substitution prints."""
        match script.commands:
            case (syntax.Simple((), (), (syntax.Redirect("", "<"),)) as command,):  # `$(< file)`
                expander, recorder = Expander(self, state, frame), Recorder(self.ledger, state.cwd)
                return Redirection(command.redirects, expander, frame, recorder).frame.stdin
        sink = Sink("capture")
        with self._budget:
            self.process(script, state, frame._replace(stdout=sink, returns=None, breaks=None))
        return sink.stream()

    def open_consumer(self, script: syntax.Script, state: State, frame: Frame) -> str:
        """`>(...)` is walked after the command that holds it, once its input is known."""
        path = self.ledger.open_pipe(Stream())
        self._consumers.append((path, script, state, frame))
        return path

    def call(
        self, function: syntax.Function, arguments: Sequence[Word], state: State, frame: Frame
    ) -> list[State]:
        self._called.add(function)
        returns: list[State] = []
        inner = frame._replace(calls=(*frame.calls, (function.name, frame)), returns=returns)
        hidden = NO_BINDINGS.changed({ARGUMENTS: state.variables})
        start = evolve(state.assign({ARGUMENTS: tuple(arguments)}), hidden=hidden)
        ends = [start]
        with self._scripts.inside(function.span), self._budget:
            ends = self.run(function.body, [start], inner)
        return join(evolve(end.without_locals(), hidden=state.hidden) for end in (*ends, *returns))

    def run(self, node: syntax.Command, states: Sequence[State], frame: Frame) -> list[State]:
        """Walk a command from each state, and return the states in which it can end."""
        step, budget, waiting = _STEPS[type(node)], self._budget, len(self._consumers)
        budget.spend_steps(len(states))
        if len(states) == 1:
            ends = step(self, node, states[0], frame)
        else:
            ways = budget.alternatives(states)
            ends = [end for state in ways for end in step(self, node, state, frame)]
        while len(self._consumers) > waiting:
            path, script, state, outer = self._consumers.pop()
            with budget:
                self.process(script, state, outer._replace(stdin=self.ledger.pipes[path]))
        return ends if len(ends) == 1 else join(ends)

    def _outcome(self, node: syntax.Command, state: State, frame: Frame) -> conditions.Outcome:
        if not self._scripts.running:
            return None
        return conditions.outcome(node, Expander(self, state, frame))

    def _branch(
        self, node: syntax.Command, states: list[State], frame: Frame
    ) -> tuple[list[State], list[State]]:
        """Walk a command, and return the states in which it may succeed, and may fail."""
        if not self._scripts.running:
            ends = self.run(node, states, frame)
            return ends, list(ends)
        succeeded: list[State] = []
        failed: list[State] = []
        for state in self._budget.alternatives(state for state in states if not state.left):
            outcome = self._outcome(node, state, frame)
            ends = self.run(node, [state], frame)
            succeeded += ends if outcome is not False else ()
            failed += ends if outcome is not True else ()
        succeeded += (state for state in states if state.left)
        return join(succeeded), join(failed)

    def _script(self, node: syntax.Script, state: State, frame: Frame) -> list[State]:
        states = [state]
        for command in node.commands:
            if self._scripts.running and all(state.left for state in states):
                return states
            states = self.run(command, states, frame)
        if node.error:
            problem, span = node.error
            text = Word(UNKNOWN, span, frame.code_sources)
            Recorder(self.ledger, state.cwd).opaque("syntax", text, problem)
        return states

    def _pipeline(self, node: syntax.Pipeline, state: State, frame: Frame) -> list[State]:
        stdin, ends, last = frame.stdin, [state], node.commands[-1]
        for command in node.commands:
            sink = frame.stdout if command is last else Sink("pipe")
            inner = self.process(command, state, frame.connected(stdin, sink, forks=1))
            if inner != [state] and (after := state.after(inner)) != [state]:
                ends = after
            if command is not last:
                stdin = sink.stream()
                self._budget.spend_characters(len(stdin.text))
        return ends

    def _chain(self, node: syntax.Chain, state: State, frame: Frame) -> list[State]:
        succeeded: list[State] = [state]
        failed: list[State] = []
        unlikely: list[State] = []
        last_or = max((i for i, (op, _) in enumerate(node.links) if op == "||"), default=0)
        later = frame.conditional()
        for index, (operator, command) in enumerate(node.links):
            before = join(succeeded if operator == "&&" else failed)
            after, failing = self._branch(command, before, later if index else frame)
            name = _name_of(command)
            failing = before if name in _CHANGE_FOLDER else failing
            if name in _RELIABLE and index >= last_or:
                unlikely, failing = unlikely + failing, []
            if operator == "&&":
                succeeded = after
                failed += failing
            else:
                succeeded += after
                failed = list(failing)
        if last_or:
            _either_output(frame)
        if self._scripts.running and all(end.left for end in (*succeeded, *failed)):
            failed += unlikely  # after `cd a && exit`, only a failure goes on
        return join(succeeded) + join(failed)

    def _subshell(self, node: syntax.Subshell, state: State, frame: Frame) -> list[State]:
        inner = frame._replace(forks=frame.forks + node.background, returns=None, breaks=None)
        with self._budget:
            return state.after(self.process(node.body, state, inner))

    def _if(self, node: syntax.If, state: State, frame: Frame) -> list[State]:
        states, ends = [state], []
        with self._budget:
            for condition, body in node.branches:
                entering, states = self._branch(condition, states, frame)
                frame = frame.conditional()
                ends += self.run(body, entering, frame)
            ends += self.run(node.otherwise, states, frame)
        _either_output(frame)
        return ends

    def _case(self, node: syntax.Case, state: State, frame: Frame) -> list[State]:
        expander = Expander(self, state, frame)
        if self._scripts.running and (arm := conditions.chosen_arm(node, expander)) is not None:
            with self._budget:
                bodies = tuple(body for body, _ in node.arms[arm : arm + 1])
                return self.run(syntax.Script(bodies), [state], frame.conditional())
        words = (node.subject, *(token for tokens in node.patterns for token in tokens))
        entering = self._test(syntax.Test(words), state, frame)
        ends = list(entering)
        with self._budget:
            for body, goes_on in node.arms:
                after = self.run(body, entering, frame.conditional())
                entering = join(entering + after) if goes_on else entering
                ends += after
        _either_output(frame)
        return ends

    def _test(self, node: syntax.Test, state: State, frame: Frame) -> list[State]:
        expander = Expander(self, state, frame)
        for token in node.words:
            expander.text(token)
        return [expander.state]

    def _turn(
        self, body: syntax.Script, states: list[State], frame: Frame, ends: list[State]
    ) -> list[State]:
        """One turn of a loop. A state that leaves it early may also end the loop."""
        breaks: list[State] = []
        with self._budget:
            states = self.run(body, states, frame.conditional()._replace(breaks=breaks))
        ends += breaks
        return join(states + breaks)

    def _while(self, node: syntax.While, state: State, frame: Frame) -> list[State]:
        """A loop that shifts known arguments is walked turn by turn."""
        outcome, arguments = self._outcome(node.condition, state, frame), _arguments(state)
        if outcome is False:
            return self.run(node.condition, [state], frame)
        if not (outcome and arguments):
            return self._any_turns(node, state, frame)
        ends: list[State] = []
        for after in self._turn(node.body, self.run(node.condition, [state], frame), frame, ends):
            go_on = self._while if _arguments(after) < arguments else self._any_turns
            ends += [after] if after.left else go_on(node, after, frame)
        return ends

    def _any_turns(self, node: syntax.While, state: State, frame: Frame) -> list[State]:
        with self._budget:
            entering = self.run(node.condition, [state], frame)
        ends = list(entering)
        ends += self._turn(node.body, entering, frame, ends)
        if not all(state.knows_same_as(end) for end in ends):
            # One more turn, knowing nothing that the first changed, stands for all later ones.
            again = syntax.Script((node.condition, node.body))
            ends += self._turn(again, [widen([state, *ends])], frame, ends)
        _either_output(frame)
        return ends

    def _for(self, node: syntax.For, state: State, frame: Frame) -> list[State]:
        expander = Expander(self, state, frame)
        words = [word for token in node.words for word in expander.words(token, for_loop=True)]
        states = [expander.state]
        if self._scripts.running and not words:
            return states
        ends = list(states) if not words or UNKNOWN in words else []
        # An agent cannot know how many files a glob finds, so its loop counts as one turn.
        over_files = any(map(_is_glob, node.words))
        for word in (self._budget.alternatives if over_files else iter)(words or [UNKNOWN_WORD]):
            entering = join(state.assign({node.name: (word,)}) for state in states)
            states = self._turn(node.body, entering, frame, ends)
        return ends + states

    def _function(self, node: syntax.Function, state: State, frame: Frame) -> list[State]:
        if not is_in_script(node.span):
            self._uncalled.append(node)
        return [evolve(state, functions=state.functions.changed({node.name: node}))]

    def _redirected(self, node: syntax.Redirected, state: State, frame: Frame) -> list[State]:
        expander, recorder = Expander(self, state, frame), Recorder(self.ledger, state.cwd)
        redirection = Redirection(node.redirects, expander, frame, recorder)
        ends = self.run(node.command, [expander.state], redirection.frame)
        redirection.close()
        return ends


def _either_output(frame: Frame) -> None:
    """Every branch has printed its text, but which of them would is not known."""
    frame.stdout.write(UNKNOWN + "\n")


def _arguments(state: State) -> int:
    return len(state.variables.get(ARGUMENTS, ()))


def _is_glob(token: syntax.Token) -> bool:
    texts = (part for part in token.parts if isinstance(part, syntax.Text))
    return any(globs.is_pattern(part.text) for part in texts if not part.quoted)


def _name_of(command: syntax.Command) -> str | None:
    """The literal name of a simple command; None for bare assignments, and else empty."""
    if type(command) is not syntax.Simple:
        return ""
    return (getattr(command.words[0], "literal", None) or "") if command.words else None


_STEPS: dict[type, Callable[[Walker, Any, State, Frame], list[State]]] = {
    syntax.Simple: commands.run_simple,
    syntax.Script: Walker._script,
    syntax.Pipeline: Walker._pipeline,
    syntax.Chain: Walker._chain,
    syntax.Not: lambda walker, node, state, frame: walker.run(node.command, [state], frame),
    syntax.Subshell: Walker._subshell,
    syntax.If: Walker._if,
    syntax.Case: Walker._case,
    syntax.Test: Walker._test,
    syntax.While: Walker._while,
    syntax.For: Walker._for,
    syntax.Function: Walker._function,
    syntax.Redirected: Walker._redirected,
}
