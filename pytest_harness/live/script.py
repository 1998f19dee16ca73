"""What the scripted model does, and what it is sent."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from attrs import field, frozen


@frozen
class Say:
    """Reply in plain text, which ends the turn."""

    text: str


@frozen
class Call:
    """Call a tool by the host's own name for it. A string is the input of a free-form tool."""

    tool: str
    arguments: Mapping[str, Any] | str = field(factory=dict)


@frozen
class Shell:
    """Run a command with the host's shell tool. It really runs, so keep it harmless."""

    command: str


@frozen
class Read:
    """Read a file. Here and below, `path` is absolute or relative to where the CLI runs."""

    path: str


@frozen
class Write:
    """Create a file."""

    path: str
    content: str


@frozen
class Edit:
    """Replace whole lines of a file. Some hosts insist on a `Read` of it first."""

    path: str
    old: str
    new: str


@frozen
class Request:
    """One request that a CLI made of the model."""

    host: str
    #: The names of the tools on offer, as `namespace.name` where they have a namespace.
    tools: tuple[str, ...] = field(repr=False)
    #: The text of each user message so far. Hosts add messages of their own.
    prompts: tuple[str, ...] = field(repr=False)
    #: The text of each tool result so far, by the call's id.
    results: Mapping[str, str]
    #: The JSON as it was sent.
    body: Mapping[str, Any] = field(repr=False)

    @property
    def text(self) -> str:
        """Every string in the request: all that the model could know."""
        return "\n".join(strings(self.body))


Action = Say | Call | Shell | Read | Write | Edit
Step = Action | Callable[[Request], Action]


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from strings(item)
