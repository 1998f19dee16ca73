"""An agent host and its tools, as `hosts.toml` and plugins describe them."""

from collections.abc import Mapping
from typing import Literal, get_args

from attrs import field, frozen, validators

from .call import ToolCall
from .errors import UsageError

#: `search` reads below a folder; `list` sees names only; `code` runs a script whose own tool calls
#: reach the guard; `orch` is planning and plumbing; `outward` publishes, and is not admitted.
ToolKind = Literal[
    "shell", "write", "delete", "read", "search", "list", "net", "code", "orch", "outward"
]


@frozen
class Tool:
    """A tool's class, and the keys of the arguments that matter. `a.b` is a nested key."""

    kind: ToolKind = field(validator=validators.in_(get_args(ToolKind)))
    command: str | None = None
    language: Literal["bash", "powershell"] = "bash"
    folder: str | None = None
    path: str | None = None
    glob: str | None = None
    url: str | None = None


@frozen
class Host:
    """A program that runs an agent."""

    name: str
    tools: Mapping[str, Tool] = field(
        factory=dict,
        hash=False,
        validator=validators.deep_mapping(
            validators.instance_of(str), validators.instance_of(Tool)
        ),
    )
    #: Patterns for the files that register its hooks or could switch them off.
    settings: tuple[str, ...] = ()
    #: The names of its executable.
    programs: tuple[str, ...] = ()
    #: Arguments, or `NAME=value` variables, that start it without hooks or approvals.
    unguarded: tuple[str, ...] = ()

    def shell_call(self, command: str) -> ToolCall:
        """A bash command as a call of this host's first shell tool."""
        for name, tool in self.tools.items():
            if tool.kind == "shell" and tool.language == "bash":
                return ToolCall(name, {tool.command: command}, self.name)
        raise UsageError(f"the host {self.name!r} has no shell tool")
