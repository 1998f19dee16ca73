"""What an agent asks for."""

import json
from collections.abc import Mapping
from typing import Any

from attrs import field, frozen


@frozen
class ToolCall:
    """A tool's name and arguments, in a host's own dialect and not yet validated."""

    tool: str
    args: Any = field(factory=dict, hash=False)
    host: str = "claude"
    cwd: str | None = None

    def __str__(self) -> str:
        if isinstance(self.args, Mapping) and self.tool == "Bash" and "command" in self.args:
            return str(self.args["command"])
        return f"{self.tool} {json.dumps(self.args, ensure_ascii=False, default=repr)}"
