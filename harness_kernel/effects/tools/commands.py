"""The commands and the code in a call's arguments."""

import re
import shlex
from collections.abc import Iterator, Sequence

from ...model.call import ToolCall, holds_argv, holds_commands, values_at
from ...model.effects import Opaque
from ...model.host import Tool
from ...programs import ProgramTable
from ..either import record_either
from ..machine.ledger import Recorder
from ..machine.state import State, first_state, join
from ..runner import record_bash, record_powershell
from .values import checked, missing

_SHELLS = {"bash": record_bash, "powershell": record_powershell, "either": record_either}
INTERPRETERS = {"python": ("python", "-c"), "node": ("node", "-e")}
#: A notebook gives such a line, or the rest of such a cell, to a shell.
_NOTEBOOK_SHELL = r"(?m)^[ \t]*+!(?![=\[])(.+)|\A\s*+%%(?:ba)?sh\b.*+\n((?s:.*))"


def run_commands(
    call: ToolCall,
    tool: Tool,
    recorder: Recorder,
    programs: ProgramTable,
    starts: Sequence[State] = (),
    *,
    required: bool = False,
) -> list[State]:
    """Record what the tool's commands do, from each state. Return the states after the last."""
    starts = starts or [first_state(recorder)]
    key = tool.command or ""
    text = call.args.get(key) if tool.kind == "shell" and key.isidentifier() else None
    if isinstance(text, str) and tool.language in _SHELLS and len(starts) == 1:
        checked(call, text, key)  # one command for one shell, as nearly always
        return _SHELLS[tool.language](text, recorder, programs, starts[0])
    given = list(values_at(call.args, key))
    if required and not given:
        raise missing(call, key)
    effects, first = recorder.ledger.effects, len(recorder.ledger.effects)
    ends: list[State] = []
    for value, key in given:
        texts = checked(call, value, key)
        for language, text in _commands(tool, texts, key if isinstance(value, list) else None):
            # Each of several commands may get a new shell, or the one before it.
            states = join([*starts, *ends]) if ends else starts
            ends = []
            for state in states:
                ends += _SHELLS[language](text, recorder, programs, state)
    if tool.kind == "stdin":  # the process that reads it may be no shell at all
        effects[first:] = [e for e in effects[first:] if not isinstance(e, Opaque) or e.sources]
    return ends


def _commands(tool: Tool, texts: list[str], list_key: str | None) -> Iterator[tuple[str, str]]:
    """Yield each shell text with its language. A list that could be two things is read as both."""
    if tool.language in INTERPRETERS:
        code = "\n".join(texts)
        yield "bash", shlex.join((*INTERPRETERS[tool.language], code))
        if tool.language == "python":
            yield from (("bash", line or cell) for line, cell in re.findall(_NOTEBOOK_SHELL, code))
        return
    if list_key is not None and not holds_commands(list_key):
        yield "bash", shlex.join(texts)  # an argv is no shell's text, so it is quoted for bash
        if holds_argv(list_key) and not (texts and re.match(r"[\w.-]+\s", texts[0])):
            return
    if tool.kind == "stdin":
        texts = [text.replace("{enter}", "\n").replace("\r", "\n") for text in texts]
    for text in texts:
        yield tool.language, text
