"""Starting a program: look it up in the table, and turn its arguments' roles into effects."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from attrs import evolve

from ...model.effects import Read, distinct, sources_of
from ...model.paths import expand_home
from ...model.program import Program
from ...model.words import UNKNOWN, Stream, Word, derived, is_known
from ...programs.arguments import UNLISTED, Arguments, parse
from ...programs.packages import binary_of
from ..machine.bindings import NO_BINDINGS
from ..machine.defaults import passed_on
from ..machine.frame import NO_INPUT, Sink
from ..machine.invocation import Invocation
from ..machine.ledger import Ledger
from ..machine.state import State, join
from . import (
    finders,
    git,
    interpreters,
    network,
    operands,
    printers,
    queries,
    remote,
    sources,
    tasks,
)
from .patches import record_patch

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_WRAPPED = frozenset(("command", "module", "shell"))
_ONLY_TAKEN_IN = frozenset(("read", "search", "pattern", "script", "code"))
_ELSEWHERE = frozenset(("remote", "remote-shell", "url", "mirror"))


def run_program(call: Invocation) -> list[State]:
    """Record all that an external command would do. Return the shell's states after it."""
    head = call.argv[0]
    name = head.rpartition("/")[2]
    if call.ledger.windows:
        name = re.sub(r"\.(?:exe|com|cmd|bat)\Z", "", name.rpartition("\\")[2].lower())
    states = _run_by_name(call, name)
    tasks.follow(call, name)
    if name != head and (ends := interpreters.run_file(call)):
        return join(end for state in states for end in state.after(ends))
    return states


def _run_by_name(call: Invocation, name: str) -> list[State]:
    head, runner = call.argv[0], call.runner
    if not is_known(name):
        call.frame.stdout.write(UNKNOWN, call.recorder.opaque("program", head))
        return [call.state]
    name, program = runner.programs.find(name)
    if program is None and name.startswith("git-"):
        return run_program(
            call.wrapping((derived(head, "git"), derived(head, name[4:]), *call.argv[1:]))
        )
    if program and program.names in _OWN_GRAMMAR:
        return _OWN_GRAMMAR[program.names](call, name, program)
    readings = runner.programs.read(name, program, call.argv[1:], call.ledger.budget)
    states = perform(call, name, readings[0])
    for other in readings[1:]:
        perform(call, name, other)
    return states


def perform(
    call: Invocation, name: str, arguments: Arguments, branch: str | None = None
) -> list[State]:
    program, roles, shell = arguments.program, arguments.roles, call.state
    if arguments.dry:
        call.frame.stdout.write(UNKNOWN, call.record_run(name, (), arguments, branch=branch))
        return [shell]
    only_takes_in = _ONLY_TAKEN_IN.issuperset(roles)
    if program.implied or not only_takes_in:
        call = _set_up(call, arguments)
    stdin, stdout = call.frame.stdin, call.frame.stdout

    contents = operands.read_inputs(call, arguments) if roles else []
    # A wrapper prints nothing of its own: the command in it has its own effects.
    wraps = program.language == "bash" or not _WRAPPED.isdisjoint(roles)
    sources = network.connect(call, arguments, contents)
    if not (sources or (program.quiet and arguments.given(program.quiet))):
        # What an unlisted program does with an argument is not known: it may only use it.
        given = call.argv if _is_described(arguments) else ()
        sources = sources_of((*contents, *given, stdin))
    run = call.record_run(name, () if wraps else sources, arguments, branch=branch)

    text = UNKNOWN
    if stdout.keeps_text or "write" in roles:
        text = printers.output(call, run, arguments, contents)
        call.ledger.budget.spend_characters(len(text))
    if program.queries:
        queries.record_queries(call, arguments, program.queries)
    if not only_takes_in:
        _act(call, name, arguments, Stream(text, (run,), stdin.span))
    if "script" in roles:
        _run_known_script(call, arguments)
    may_run_code = wraps or program.language != "other" or "script" in program.does
    if (may_run_code or program.assigns) and (ends := _hand_over(call, arguments)) is not None:
        return shell.after(ends)
    stdout.write(text, run)
    return [shell]


def _set_up(call: Invocation, arguments: Arguments) -> Invocation:
    """Return the call in the folder and with the input that its arguments give it."""
    roles = arguments.roles
    for role, text in arguments.program.implied.items():
        if text.startswith("~") and roles.get(role) == [text]:
            roles[role] = [Word(expand_home(text, call.ledger.home))]
    for folder in roles.get("chdir", ()):
        call = call.wrapping(call.argv, call.state.move_to(call.recorder.resolve(folder)[0]))
    if "input" not in roles:
        return call
    files = [call.recorder.read(word) for word in roles["input"] if word != "-"]
    files.append(call.frame.stdin)
    return call.redirected(stdin=Stream("\n".join(file.text for file in files), sources_of(files)))


def _act(call: Invocation, name: str, arguments: Arguments, output: Stream) -> None:
    """Record what the program does besides reading: here, elsewhere, and through its helpers."""
    operands.change_files(call, arguments, output)
    if not _ELSEWHERE.isdisjoint(arguments.roles):
        remote.follow_remote(call, name, arguments)
    if "helper" in arguments.roles:
        _run_helpers(call, arguments.roles["helper"])


def _is_described(arguments: Arguments) -> bool:
    """Whether the row speaks of the arguments, as one that only lists verbs does not."""
    row = arguments.program
    if row is UNLISTED:
        return False
    if arguments.roles:
        return True
    return not (row.verbs or row.installs or row.selects or (row.hosts and not row.queries))


def _aside(call: Invocation) -> Invocation:
    return call.redirected(stdin=NO_INPUT, stdout=Sink("nowhere"))


def _run_helpers(call: Invocation, texts: Sequence[Word]) -> None:
    """Run the commands that a program's options hold."""
    for text in texts:
        if text.strip(UNKNOWN):  # a variable there names the user's own ssh, pager or editor
            state, code = call.state.for_new_shell(), sources.joined([text])
            call.runner.run_bash(code, state, _aside(call).frame, call.recorder, fork=True)


def _run_known_script(call: Invocation, arguments: Arguments) -> None:
    """Run a script whose verbs the table knows by its name, as in `python manage.py flush`."""
    script = arguments.roles["script"][0]
    name, row = call.runner.programs.find(binary_of(script).rpartition("/")[2])
    if row and row.verbs:
        rest = [word for word in arguments.operands if word is not script]
        with call.ledger.budget:
            run_program(_aside(call).wrapping((derived(script, name), *rest)))


def _hand_over(call: Invocation, arguments: Arguments) -> list[State] | None:
    """Run what a wrapper or an interpreter was given. None if that is nothing that can be seen."""
    roles, state = arguments.roles, passed_on(call)
    if "module" in roles:
        argv = [*roles["module"], *arguments.operands]
        interpreters.run_module(call, argv)
    else:
        strings = arguments.options.get("split-string", ())
        argv = [derived(text, word) for text in strings for word in finders.split_quoted(text)]
        argv += roles.get("command", ())
    if arguments.program.assigns:
        state, argv = _take_assignments(_with_removals(state, call.ledger, arguments), argv)
    if argv[:1] in (["-c"], ["--command"]):  # `flock FILE -c TEXT` has its option last
        roles["shell"] = argv[1:2]
    if argv and "shell" not in roles:
        is_script = argv[0] == "-" or argv[0].endswith(".py") or "script" in arguments.options
        if is_script and "command" in roles and arguments.program.language == "python":
            argv.insert(0, derived(argv[0], "python"))  # `uv run a.py`
        if (binary := binary_of(argv[0])) != argv[0]:
            argv[0] = derived(argv[0], binary)
        with call.ledger.budget:
            return run_program(call.wrapping(tuple(argv), state))
    return interpreters.interpret(call.wrapping(call.argv, state), arguments)


def _with_removals(state: State, ledger: Ledger, arguments: Arguments) -> State:
    """Return the state without the variables that `env -i` or `env -u` takes away."""
    names = arguments.options.get("unset", ())
    if "ignore-environment" in arguments.options:
        return evolve(state, exported=NO_BINDINGS).withholding(ledger.variables or ())
    return state.unexport(names).withholding(filter(ledger.is_inherited, names))


def _take_assignments(state: State, argv: list[Word]) -> tuple[State, list[Word]]:
    values = {}
    for count, word in enumerate(argv):
        if _ASSIGNMENT.match(word):
            name, _, value = word.partition("=")
            values[name] = (derived(word, value),)
        elif word == UNKNOWN and count + 1 < len(argv) and _from_file(word):
            state = state.with_unseen()
        elif word != "-":
            return state.assign(values, export=True), argv[count:]
    return state.assign(values, export=True), []


def _from_file(word: Word) -> bool:
    """Tells `env $(cat .env) make`, which sets variables, from `env $program make`."""
    upstream = distinct(
        effect for source in word.sources for effect in (source, *source.upstream())
    )
    return any(isinstance(effect, Read) for effect in upstream)


def _run_git(call: Invocation, name: str, program: Program) -> list[State]:
    return git.run_git(call, program, perform)


def _run_patch(call: Invocation, name: str, program: Program) -> list[State]:
    call.record_run(name)
    patch = sources.joined(call.argv[1:], "\n") if call.argv[1:] else call.frame.stdin
    recorder = call.recorder
    recorder.by_tool = True
    record_patch(patch, recorder)
    return [call.state]


def _run_diff(call: Invocation, name: str, program: Program) -> list[State]:
    from .diffs import apply_with_patch  # the reader of diffs, which few calls need

    arguments = parse(program, call.argv[1:])
    states = perform(call, name, arguments)
    if not arguments.dry:
        apply_with_patch(call, arguments)
    return states


_OWN_GRAMMAR: dict[str, Callable[[Invocation, str, Program], list[State]]] = {
    "find": finders.run_find,
    "xargs": finders.run_xargs,
    "git": _run_git,
    "pwsh powershell": lambda call, name, program: call.runner.run_powershell(call, name),
    "cmd": lambda call, name, program: call.runner.run_cmd(call),
    "apply_patch applypatch": _run_patch,
    "patch gpatch": _run_diff,
}
