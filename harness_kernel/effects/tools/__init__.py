"""A tool call's effects, by the class and the argument keys that describe the tool."""

from collections.abc import Mapping

from ...model.call import ToolCall
from ...model.errors import MalformedError
from ...model.host import Host, Tool
from ...model.limits import MAX_CHARACTERS
from ...model.memory import Note, Recall, recall_nothing
from ...model.words import Stream
from ...programs import ProgramTable
from ..handlers.patches import record_patch
from ..machine.ledger import Ledger, Recorder
from .commands import INTERPRETERS, run_commands
from .lasting import LastingShell
from .naming import record_name
from .paths import fetch_urls, paths_at, touch_files
from .values import texts_at

#: A patch holds whole files, so it may be longer than a command.
_MAX_PATCH_BYTES = MAX_CHARACTERS


def record_call(
    call: ToolCall,
    tool: Tool,
    host: Host,
    cwd: str,
    ledger: Ledger,
    programs: ProgramTable,
    recall: Recall = recall_nothing,
    is_named: bool = True,
) -> list[Note]:
    """Record all that the call would do, and return what it would leave in a lasting shell.

    Unless `is_named`, the call of a described tool is no effect itself. Raises `MalformedError`
    or `OversizeError`.
    """
    call = _with_named_arguments(call, tool)
    recorder = Recorder(ledger, cwd, by_tool=True)
    if tool.kind == "other":
        from .guessing import record_guesses  # a host's own tools need no guessing

        record_guesses(call, host, recorder, programs)
        return []
    lessons = _record_described(call, tool, recorder, programs, recall)
    if is_named:
        record_name(call, host, recorder)
    return lessons


def _with_named_arguments(call: ToolCall, tool: Tool) -> ToolCall:
    """Some tools take a patch or some code as bare text."""
    if isinstance(call.args, (dict, Mapping)):
        return call
    is_code = tool.kind in ("code", "other") or tool.language in INTERPRETERS
    if not (isinstance(call.args, str) and (tool.patch or is_code)):
        raise MalformedError(f"the arguments of {call.tool} must be an object")
    key = (tool.patch or tool.command or "code").partition("|")[0]
    return ToolCall(call.tool, {key: call.args}, call.host, call.cwd)


def _record_described(
    call: ToolCall, tool: Tool, recorder: Recorder, programs: ProgramTable, recall: Recall
) -> list[Note]:
    for folder in paths_at(call, tool, tool.folder, recorder)[-1:] if tool.folder else ():
        recorder.cwd = recorder.resolve(folder)[0]
    fetches = tool.url and fetch_urls(call, tool.url, recorder, required=tool.kind == "net")
    is_patch = tool.kind == "patch"
    patches = texts_at(call, tool.patch, _MAX_PATCH_BYTES, required=is_patch) if tool.patch else ()
    for patch in patches:
        if not record_patch(Stream(patch), recorder):
            raise MalformedError(f"the patch for {call.tool} names no file")
    if patches and not texts_at(call, tool.path):
        return []
    if tool.command and (tool.kind in ("shell", "stdin") or tool.language in INTERPRETERS):
        required = tool.kind == "shell" and not fetches
        if recall is recall_nothing or tool.keeps == "nothing":
            run_commands(call, tool, recorder, programs, required=required)
            return []
        shell = LastingShell(call, tool, recorder, recall)
        ends = run_commands(call, tool, recorder, programs, shell.starts(), required=required)
        return shell.lessons(ends)
    if tool.path:
        touch_files(call, tool, recorder)
    return []
