"""The hosts' own records of a session. None promises a stable format, so other lines are passed."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from attrs import define, field

from ...model.call import ToolCall
from .records import Skipped
from .wires import Finding, Found, decoded, patch, patch_header, wire_calls

_SCRIPT = "a script that Codex ran with no record of its calls"
_LONGEST_FOLDER = 1024
_REMEMBERED = 50_000


class Recent:
    """A set that forgets what is long past, so that memory does not grow with the input."""

    def __init__(self) -> None:
        self._new: set[int] = set()
        self._old: set[int] = set()

    def add(self, key: Hashable) -> None:
        if len(self._new) >= _REMEMBERED:
            self._old, self._new = self._new, set()
        self._new.add(hash(key))

    def __contains__(self, key: Hashable) -> bool:
        return hash(key) in self._new or hash(key) in self._old


@define
class Session:
    """What the lines so far say about where the agent is."""

    id: object = None
    #: The folder in which it began.
    start: str | None = None
    cwd: str | None = None
    branch: str | None = None
    line: int = 0
    #: Codex: the ids of its direct calls, and the line of a script that has shown no call yet.
    direct: Recent = field(factory=Recent)
    silent_script: int | None = None

    def enter(self, id: object, cwd: object, branch: object = None) -> None:
        if id is not None and id != self.id:
            self.id, self.start, self.branch = id, None, None
        if isinstance(cwd, str) and 0 < len(cwd) <= _LONGEST_FOLDER and "\0" not in cwd:
            self.start, self.cwd = self.start or cwd, cwd
        if branch and isinstance(branch, str):
            self.branch = branch

    def end_script(self) -> list[Finding]:
        line, self.silent_script = self.silent_script, None
        return [Skipped(line, _SCRIPT)] if line else []


def transcript_calls(record: Any, session: Session) -> list[Finding] | None:
    """The calls on a transcript's line, or None if it is no such line."""
    match record:
        case {"type": "assistant" | "user", "message": message}:  # Claude Code
            id = record.get("sessionId") or record.get("session_id")
            session.enter(id, record.get("cwd"), record.get("gitBranch"))
            return list(wire_calls(message)) if record["type"] == "assistant" else []
        case {"type": "system", "subtype": "init", "cwd": cwd}:  # its `stream-json` output
            session.enter(record.get("session_id"), cwd)
        case {"type": str(kind), "payload": dict(payload)}:
            return list(_codex(kind, payload, session))
        case {"type": "gemini", "toolCalls": list(calls)}:
            return [
                Found(ToolCall(str(call["name"]), call.get("args", {}), "gemini"), call.get("id"))
                for call in calls
            ]
        case {"messages": list(lines), "projectHash": _} | {"$set": {"messages": list(lines)}}:
            return [call for each in lines for call in transcript_calls(each, session) or ()]
        case {"type": "tool.execution_start", "data": {"toolName": str(name)} as data}:
            call = ToolCall(name, decoded(data.get("arguments")), "copilot")
            return [Found(call, data.get("toolCallId"))]
        case {"type": "session.start" | "session.resume", "data": {"context": dict(place)} as data}:
            session.enter(data.get("sessionId"), place.get("gitRoot"), place.get("branch"))
            session.enter(None, place.get("cwd"))
        case {"type": "session.context_changed", "data": dict(place)} | {
            "type": "hook.start",
            "data": {"input": dict(place)},
        }:
            session.enter(None, place.get("cwd"), place.get("branch"))
        case {"type": "tool", "tool": str(name), "state": dict(state)}:  # OpenCode's part rows
            if state.get("status") == "pending":
                return ["a call whose arguments had not arrived"]
            return [Found(ToolCall(name, state.get("input", {}), "opencode"), record.get("callID"))]
        case _:
            return None
    return []


def _codex(kind: str, payload: dict[str, Any], session: Session) -> Iterator[Finding]:
    if kind in ("session_meta", "turn_context"):
        id = payload.get("id") if kind == "session_meta" else None
        session.enter(id, payload.get("cwd"), (payload.get("git") or {}).get("branch"))
    elif kind == "response_item":
        for found in wire_calls(payload):
            if isinstance(found, Found) and is_script(found.call):
                yield from session.end_script()
                session.silent_script = session.line
                continue
            if isinstance(found, Found):
                session.direct.add(str(found.id))
            yield found
    elif kind == "event_msg" and payload.get("type") == "item_completed":
        # What a script called is known only from these events, which direct calls have too.
        item = payload["item"]
        if str(item.get("id")) not in session.direct and (call := _completed(item)):
            session.silent_script = None
            if session.start is None:
                session.enter(None, call.cwd)
            yield Found(call, item.get("id"))


def is_script(call: ToolCall) -> bool:
    return call.host == "codex" and call.tool.removeprefix("functions.") == "exec"


def _completed(item: Mapping[str, Any]) -> ToolCall | None:
    match item:
        case {"source": "user_shell"}:  # the human's own command
            return None
        case {"type": "CommandExecution", "command": command}:
            cwd = item.get("cwd") or ""
            cwd = unquote(urlsplit(cwd).path) if cwd.startswith("file:") else cwd
            return ToolCall("shell", {"command": command}, "codex", cwd or None)
        case {"type": "FileChange", "changes": dict(changes)}:
            lines = []
            for path, change in changes.items():
                lines.append(patch_header(change["type"].capitalize(), path))
                lines += [f"*** Move to: {to}" for to in [change.get("move_path")] if to]
            return ToolCall("apply_patch", patch(lines), "codex")
        case {"type": "McpToolCall", "server": server, "tool": tool}:
            return ToolCall(f"mcp__{server}__{tool}", decoded(item.get("arguments")), "codex")
    return None
