"""A tool call's effects, by the class and the argument keys that the host's row gives the tool."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache

from ..model.call import ToolCall
from ..model.effects import Effect
from ..model.errors import MalformedError, OversizeError
from ..model.host import Tool
from ..model.limits import MAX_COMMAND_BYTES
from ..model.paths import expand_home
from ..model.words import UNKNOWN, Stream, Word
from ..model.workspace import Workspace
from .ledger import Ledger, Recorder
from .programs import ProgramTable


def effects_of(
    call: ToolCall, tool: Tool, cwd: str, workspace: Workspace, programs: ProgramTable
) -> tuple[Effect, ...]:
    """All that the call would do. Raises `MalformedError` or `OversizeError`."""
    if not isinstance(call.args, Mapping):
        raise MalformedError(f"the arguments of {call.tool} must be an object")
    ledger = Ledger(workspace)
    recorder = Recorder(ledger, cwd, by_tool=True)

    def path(key: str | None, *, required: bool = False) -> Word:
        return Word(expand_home(_argument(call, key, required=required), workspace.home))

    if folder := path(tool.folder):
        recorder.cwd = recorder.resolve(folder)[0]
    if url := _argument(call, tool.url, required=tool.kind == "net"):
        recorder.fetch(Word(url))
    if tool.kind == "shell":
        command = _argument(call, tool.command, required=not url, may_be_empty=True)
        _reader(tool.language)(command, recorder, programs)
    elif tool.kind == "write":
        recorder.write(path(tool.path, required=True), Stream())
    elif tool.kind == "delete":
        target = path(tool.path, required=True)
        recorder.delete(target, recursive=recorder.resolve(target)[1] == "folder")
    elif tool.kind == "read":
        recorder.read(path(tool.path, required=True), shown=True)
    elif tool.kind == "search":
        from .operands import selection

        recorder.read(path(tool.path) or Word("."), recursive=True, shown=True)
        if (glob := _argument(call, tool.glob)) and not glob.startswith("!"):
            recorder.read(selection(Word(glob)), shown=True)
    return tuple(ledger.effects)


@cache
def _reader(language: str) -> Callable[[str, Recorder, ProgramTable], object]:
    """Imported on first use: the hook for a file tool has no need of a shell reader."""
    if language != "bash":
        return lambda command, recorder, programs: recorder.opaque(
            "syntax", Word(UNKNOWN, (0, len(command))), f"{language} is not read"
        )
    from .walker import run_bash

    return run_bash


def _argument(
    call: ToolCall, key: str | None, *, required: bool = False, may_be_empty: bool = False
) -> str:
    if key is None:
        return ""
    value = call.args
    for name in key.split("."):
        value = value.get(name) if isinstance(value, Mapping) else value
    if value is None or (value == "" and not may_be_empty):
        if required:
            raise MalformedError(f"{call.tool} needs the argument {key!r}")
        return ""
    if not isinstance(value, str):
        raise MalformedError(f"{key!r} of {call.tool} must be a string, not {type(value).__name__}")
    if len(value) > MAX_COMMAND_BYTES or len(value.encode(errors="replace")) > MAX_COMMAND_BYTES:
        raise OversizeError(f"{key!r} of {call.tool} is longer than 1 MiB")
    if UNKNOWN in value:
        raise MalformedError(f"{key!r} of {call.tool} holds a NUL character")
    return value
