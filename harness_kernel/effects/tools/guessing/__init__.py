"""The effects of a tool that nothing describes, from its name and its arguments."""

from collections.abc import Mapping

from attrs import evolve

from ....model.call import ToolCall
from ....model.host import Host
from ....model.tool_names import ToolName, word_set, words_of
from ....programs import ProgramTable
from ...machine.ledger import Recorder
from ..naming import as_effect, record_name
from .code import record_code, record_queries
from .files import enter_folder, record_files
from .requests import http_method, record_requests
from .unlisted import Unlisted

#: The keys that choose among a tool's actions, as in `manage_table(action="drop")`.
_ACTIONS = ("action", "operation", "operation type", "op", "method", "command", "subcommand")
_GATEWAYS = word_set("call use invoke exec execute run proxy")
_INNER_NAMES = ("tool name", "tool", "tool slug", "name")
_INNER_ARGUMENTS = ("tool input", "tool argument", "argument", "arg", "param", "parameter", "input")


def record_guesses(call: ToolCall, host: Host, recorder: Recorder, programs: ProgramTable) -> None:
    """Record the call itself, and what its commands, queries, paths and URLs would do."""
    unlisted = Unlisted(call, ToolName.on(host, call.tool), recorder.ledger.budget)
    if inner := _inner_call(unlisted):
        record_name(call, host, recorder)
        with recorder.ledger.budget:
            record_guesses(inner, host, recorder, programs)
        return
    name = unlisted.name
    action = "" if name.only_looks or http_method(unlisted) else unlisted.choice(*_ACTIONS)
    unlisted.name = name._replace(words=(*words_of(action), *name.words))
    acts = dict.fromkeys((*name.acts, *unlisted.name.acts))
    is_request = http_method(unlisted) and unlisted.has("url")  # its `Fetch` says more
    if is_request or True in unlisted.arguments.get("dry run", ()):
        acts = {}
    if True in unlisted.arguments.get("draft", ()):
        acts.pop("publishes", None)
    recorder.ledger.add(evolve(as_effect(call, name), acts=tuple(acts)))
    enter_folder(unlisted, recorder)
    if not record_queries(unlisted, recorder):
        record_code(unlisted, recorder, programs)
    record_requests(unlisted, recorder, record_files(unlisted, recorder))


def _inner_call(unlisted: Unlisted) -> ToolCall | None:
    """Return the call that a gateway would pass on, as in `call_tool(name, arguments)`."""
    words = unlisted.name.words
    is_gateway = not _GATEWAYS.isdisjoint(words) and not {"tool", "mcp"}.isdisjoint(words)
    if not (is_gateway and (tool := unlisted.choice(*_INNER_NAMES))):
        return None
    values = (value for key in _INNER_ARGUMENTS for value in unlisted.arguments.get(key, ()))
    arguments = next((value for value in values if isinstance(value, Mapping)), None)
    return None if arguments is None else evolve(unlisted.call, tool=tool, args=arguments)
