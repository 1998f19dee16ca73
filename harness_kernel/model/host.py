"""An agent host and its tools, as `hosts.toml` and plugins describe them."""

from collections.abc import Mapping
from typing import Literal, get_args

from attrs import field, frozen, validators

from .errors import UsageError

#: `stdin` types into a live process; `search` reads below a folder; `list` sees names only; `code`
#: runs a script whose own tool calls reach the guard; `batch` holds other calls; `orch` is planning
#: and plumbing; `outward` publishes or escalates, and is not admitted unless the policy says so;
#: `other` is judged by what its name and its arguments seem to say.
ToolKind = Literal[
    "shell", "stdin", "write", "patch", "delete", "read", "search", "list", "net", "code", "batch",
    "orch", "outward", "other",
]  # fmt: skip
#: `either` is for a tool that runs bash on one system and PowerShell on another.
Language = Literal["bash", "powershell", "either", "python", "node"]

#: The fields of `Tool` that name an argument for the guard to judge.
ARGUMENT_KEYS = ("command", "folder", "path", "glob", "url", "patch", "calls")
#: The key without which a tool of each class could not be judged.
NEEDED_KEY = {
    "shell": "command",
    "stdin": "command",
    "write": "path",
    "delete": "path",
    "read": "path",
    "patch": "patch",
    "batch": "calls",
}


@frozen
class Tool:
    """A tool's class, and the keys of the arguments that matter.

    `a.b` is a nested key, `a|b` is either, and `a[]` may hold a list: an argv, several paths,
    or under a name such as `commands` several commands.
    `a[].b` is `b` of each item, and `a+b` is the command `a` followed by the list of words `b`.
    """

    kind: ToolKind = field(validator=validators.in_(get_args(ToolKind)))
    command: str | None = None
    language: Language = "bash"
    folder: str | None = None
    path: str | None = None
    glob: str | None = None
    url: str | None = None
    #: A patch may also be the whole of the arguments, as bare text.
    patch: str | None = None
    calls: str | None = None
    #: `key=value`, with which a tool that writes only reads.
    reads_when: str | None = None
    #: The whole of a file's new content. A call that writes without it is an edit.
    content: str | None = "content|contents|file_text"
    #: What a shell keeps for the next call: `all` is its folder and variables, and `perhaps` is the
    #: same in some versions only. A `folder` alone is the host's to report, as the call's `cwd`.
    keeps: Literal["nothing", "folder", "perhaps", "all"] = "nothing"
    #: The argument that names a lasting shell, where a call without it gets a new one.
    shell_id: str | None = None
    #: A `decoded` path loses a leading `@` and its `%xx`. A `searched` one does too, and if it is
    #: missing, stands for a file further down whose path ends so.
    paths: Literal["plain", "decoded", "searched"] = "plain"

    def __attrs_post_init__(self) -> None:
        if (key := NEEDED_KEY.get(self.kind)) and not getattr(self, key):
            raise UsageError(f"a {self.kind} tool needs `{key}`: the argument that holds it")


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
    #: The tools without which an agent goes round in circles. The floor must admit them.
    required: tuple[str, ...] = ()
    #: Prefixes that a tool's name may have on the wire, such as `functions.`.
    namespaces: tuple[str, ...] = ()
    #: How it names an MCP server's tool.
    mcp: str = "mcp__{server}__{tool}"
    #: Patterns for the files that register its hooks or could switch them off.
    settings: tuple[str, ...] = ()
    #: The names of its executable.
    programs: tuple[str, ...] = ()
    #: Arguments, or `NAME=value` variables, that start it without hooks or approvals.
    unguarded: tuple[str, ...] = ()


class Hosts(dict[str, Host]):
    """The hosts of one engine, by name. They never change, so they can be the key of a cache."""

    __hash__ = object.__hash__  # type: ignore[assignment]


def tool_named(host: Host, name: str) -> Tool | None:
    """The tool of this name, with or without a namespace."""
    if name in host.tools:
        return host.tools[name]
    names = (name.removeprefix(prefix) for prefix in host.namespaces)
    return next(filter(None, map(host.tools.get, names)), None)


def name_in(host: Host, name: str) -> str:
    """`mcp__server__tool` as the host names it, unless that would lose the server."""
    prefix, server, tool = (*name.split("__", 2), "", "")[:3]
    if prefix == "mcp" and tool and "{server}" in host.mcp:
        return host.mcp.format(server=server, tool=tool)
    return name
