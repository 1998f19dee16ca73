"""A shell that outlives the call: where the last call left it, and what this one changes."""

import json
from collections.abc import Sequence
from hashlib import sha256

from ...model.call import ToolCall, values_at
from ...model.credentials import is_credential_name, masked
from ...model.effects import Run
from ...model.host import Tool
from ...model.memory import MADE, SHELLS, Note, Recall
from ...model.words import UNKNOWN, Word
from ..machine.ledger import Recorder
from ..machine.state import State, Value, first_state, widen

_IN_BACKGROUND = "isBackground|is_background|run_in_background|background"
_MOST_FOLDERS = 4
_MOST_VARIABLES = 100
_LONGEST_VALUE = 1000


class LastingShell:
    """The shell of one call, as the session remembers it."""

    def __init__(self, call: ToolCall, tool: Tool, recorder: Recorder, recall: Recall) -> None:
        self._keeps, self._recorder, self._recall = tool.keeps, recorder, recall
        self._fresh = first_state(recorder)
        self._key = _key_of(call, tool)
        self._has_own_folder = any(value for value, _ in values_at(call.args, tool.folder or ""))
        self._in_background = call.args.get("mode") == "async" or any(
            value is True for value, _ in values_at(call.args, _IN_BACKGROUND)
        )
        self._noted = recall(SHELLS).get(self._key, "") if self._key else ""

    def starts(self) -> Sequence[State]:
        """Return the states in which the command may start. A doubt adds that of a new shell."""
        if not self._noted:
            return [self._fresh]
        noted = json.loads(self._noted)
        state = self._fresh
        for name, (words, is_exported) in noted["variables"].items():
            state = state.assign({name: tuple(map(Word, words))}, export=is_exported)
        # A folder that the host names anew is newer than ours.
        if self._has_own_folder or noted["from"] != state.cwd or not noted["folders"]:
            states = [state]
        else:
            states = [state.move_to(folder) for folder in noted["folders"]]
        is_sure = self._keeps == "all" and not self._in_background
        return states if is_sure and all(map(self._exists, states)) else [self._fresh, *states]

    def lessons(self, ends: Sequence[State]) -> list[Note]:
        """Return what to remember if the command, which ends in these states, is run."""
        if not (self._key and ends) or (self._in_background and self._keeps == "all"):
            return []
        ends = [end for end in ends if not end.left] or [self._fresh]  # `exit` ends the shell
        folders = list(dict.fromkeys(end.cwd for end in ends if UNKNOWN not in end.cwd))
        variables = {} if self._keeps == "folder" else self._variables(widen(ends))
        noted = {"from": self._fresh.cwd, "folders": folders[-_MOST_FOLDERS:]}
        is_fresh = not variables and folders in ([], [self._fresh.cwd])
        value = "" if is_fresh else json.dumps(noted | {"variables": variables})
        return [] if value == self._noted else [Note(SHELLS, self._key, value)]

    def _exists(self, state: State) -> bool:
        """If the folder is not there, the `cd` has failed."""
        is_there = state.cwd == self._fresh.cwd or self._recorder.ledger.existed(state.cwd)
        return is_there or state.cwd in self._recall(MADE)

    def _variables(self, state: State) -> dict[str, tuple[Sequence[str], bool]]:
        names = sorted(
            name
            for name, value in state.variables.items()
            if name != "PWD" and ":" not in name and value != self._fresh.variables.get(name)
        )
        return {
            name: (_storable(name, state.variables[name]), name in state.exported)
            for name in names[:_MOST_VARIABLES]
        }


def _key_of(call: ToolCall, tool: Tool) -> str | None:
    """Return the name of the lasting shell that runs the call, if it has one."""
    if tool.keeps == "nothing" or (tool.keeps == "folder" and call.cwd):
        return None
    if tool.shell_id is None:
        return tool.language
    ids = [str(value) for value, _ in values_at(call.args, tool.shell_id) if value != ""]
    return sha256(ids[0].encode(errors="replace")).hexdigest()[:16] if ids else None


def _storable(name: str, value: Value) -> Sequence[str]:
    """Return the words of a variable, or an unknown one for what may be a secret."""
    text = " ".join(value)
    is_plain = all(type(word) is Word for word in value) and len(text) <= _LONGEST_VALUE
    sources = [effect for word in value for source in word.sources for effect in source.upstream()]
    is_read = not all(isinstance(effect, Run) for effect in sources)
    is_secret = is_read or is_credential_name(name) or masked(text) != text
    return value if is_plain and not is_secret else [UNKNOWN]
