"""What a phase needs of an agent."""

import math
from collections.abc import Callable
from typing import Any, Protocol

from attrs import Attribute, field, frozen

from ..model.errors import HarnessError, UsageError


class AgentError(HarnessError):
    """An agent gave no reply. The journal keeps `failure_class`, such as `timeout`."""

    def __init__(self, message: str, failure_class: str = "agent_error") -> None:
        super().__init__(message)
        self.failure_class = failure_class


def _amount() -> Any:
    def check(owner: object, attribute: "Attribute[Any]", value: Any) -> None:
        if value is not None and not (type(value) in (int, float) and 0 <= value < math.inf):
            raise UsageError(f"{attribute.name} must be 0 or more, or None, not {value!r:.60}")

    return field(default=None, validator=check)


@frozen
class ToolSpan:
    """One tool call of an agent. Times are Unix seconds."""

    tool: str
    arguments: Any = field(default=None, hash=False)
    ok: bool | None = None
    started: float | None = _amount()
    ended: float | None = _amount()


@frozen(kw_only=True)
class Telemetry:
    """What is known of one prompt's handling. What the host does not report stays None, never 0."""

    host: str | None = None
    model: str | None = None
    session: str | None = None
    pid: int | None = None
    system_prompt: str | None = None
    #: Without those that were read from the cache or written to it.
    input_tokens: int | None = _amount()
    #: With the reasoning tokens.
    output_tokens: int | None = _amount()
    reasoning_tokens: int | None = _amount()
    cache_read_tokens: int | None = _amount()
    cache_write_tokens: int | None = _amount()
    #: For this prompt alone, not the session so far.
    cost_usd: float | None = _amount()
    #: How much of the window the last model request took up.
    context_tokens: int | None = _amount()
    context_window: int | None = _amount()
    tool_calls: tuple[ToolSpan, ...] | None = None


class Agent(Protocol):
    """One session with an agent: each prompt continues the one before."""

    def send(self, prompt: str, observe: Callable[[Telemetry], None], /) -> str:
        """The agent's last message, or `AgentError`.

        Call `observe` as facts come in, so that a crash does not lose them. Each call's values
        replace the earlier ones, except where they are None.
        """
