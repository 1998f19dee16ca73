"""Which tools the floor admits, and as what."""

import json
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

from ..model.call import ToolCall, values_at
from ..model.errors import MalformedError
from ..model.host import Host, Tool, name_in, tool_named
from ..model.layer import Layer
from ..model.limits import Budget
from ..model.policy import Floor
from ..model.verdict import Code, Decision, Verdict

#: What an admitted tool is when nothing describes it.
OTHER = Tool("other")


def admitted(call: ToolCall, host: Host, floor: Floor) -> Tool | None:
    tool = tool_named(host, call.tool)
    if tool and tool.kind != "outward":
        return tool
    patterns = (spelt for name in floor.admit for spelt in (name, name_in(host, name)))
    is_judged = floor.unknown == "judge" and tool is None
    is_listed = any(fnmatchcase(call.tool, pattern) for pattern in patterns)
    return OTHER if is_judged or is_listed else None


def unpack(
    call: ToolCall, host: Host, floor: Floor, budget: Budget
) -> Iterable[tuple[ToolCall, Tool | None]]:
    """The call, or those that a batch holds, each with its tool if the floor admits that."""
    if not (isinstance(call.tool, str) and call.tool):
        raise MalformedError("the tool's name must be a string")
    tool = admitted(call, host, floor)
    if tool is None or tool.kind != "batch":
        return ((call, tool),)
    return _batch(call, tool, host, floor, budget)


def _batch(
    call: ToolCall, tool: Tool, host: Host, floor: Floor, budget: Budget
) -> Iterator[tuple[ToolCall, Tool | None]]:
    yield call, tool
    for items, key in values_at(call.args, tool.calls or ""):
        if not isinstance(items, list) or not all(isinstance(item, Mapping) for item in items):
            raise MalformedError(f"{key!r} of {call.tool} must be a list of calls")
        budget.spend_words(len(items))
        with budget:
            for item in items:
                name = item.get("tool") or item.get("recipient_name")
                inner = ToolCall(name, item.get("parameters", {}), call.host)
                yield from unpack(inner, host, floor, budget)


def refusal(tool: str, host: Host, floor: Floor, layer: Layer | None) -> Verdict:
    name = json.dumps(tool[:200])
    if tool_named(host, tool):
        way_in = f"put `admit = [{name}]` under `[floor]` in harness.toml"
    else:
        way_in = (
            'put `floor.unknown = "judge"` in harness.toml, which judges any such tool by its name '
            "and arguments, or to describe this one there under `[tools]`"
        )
    return Verdict(
        Decision.DENY if floor.unknown == "deny" else Decision.ASK,
        code=Code.DEFAULT_DENY,
        reason=f"The tool {name} is not one that the guard admits.",
        advice=f"Use another tool, or ask the human to {way_in}.",
        layer=layer,
    )
