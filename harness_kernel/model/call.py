"""What an agent asks for."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import field, frozen

from .value import Value


@frozen(eq=False, repr=False)
class ToolCall(Value):
    """A tool's name and arguments, in a host's own dialect and not yet validated."""

    tool: str
    args: Any = field(factory=dict, hash=False)
    host: str = "claude"
    cwd: str | None = None

    def __str__(self) -> str:
        if isinstance(self.args, Mapping) and self.tool == "Bash" and "command" in self.args:
            return str(self.args["command"])
        return f"{self.tool} {json.dumps(self.args, ensure_ascii=False, default=repr)}"


def first_key(keys: str) -> str:
    """The usual one of an argument's keys, without its mark for a list. See `Tool`."""
    return keys.partition("|")[0].removesuffix("[]")


def values_at(document: object, keys: str) -> Iterator[tuple[Any, str]]:
    """What stands under each of the keys that is there and not null, with that key. See `Tool`."""
    for key in keys.split("|"):
        value = document
        for name in key.removesuffix("[]").split("."):
            if isinstance(value, list) and name == "0":
                value = value[0] if value else None
            else:
                value = value.get(name) if isinstance(value, (dict, Mapping)) else None
        if value is not None:
            yield value, key
