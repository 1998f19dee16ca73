"""One host's call in another's dialect."""

from attrs import evolve

from ..model.call import ToolCall
from ..model.host import Host
from .payloads import text_at


def translate(call: ToolCall, source: Host, target: Host) -> ToolCall | None:
    """The same command, or the same access to a path. None if the target has no tool for it."""
    if source.name == target.name:
        return call
    if (tool := source.tool(call.tool)) is None or target.spelling(call.tool) != call.tool:
        return evolve(call, tool=target.spelling(call.tool), host=target.name)
    if text := text_at(call.args, tool.command or tool.path or ""):
        language = "powershell" if tool.language == "powershell" else "bash"
        for same in target.calls(tool.kind, text, language=language):
            return evolve(same, cwd=text_at(call.args, tool.folder or "") or call.cwd)
    return None


def command_in(call: ToolCall, host: Host) -> str | None:
    tool = host.tool(call.tool) if isinstance(call.tool, str) else None
    return text_at(call.args, tool.command) if tool and tool.command else None
