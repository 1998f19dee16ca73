"""An entry of `[[rules]]`, as a value. Each list is a choice, and one entry may stand alone."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from attrs import field, fields, frozen

from .scene import Scene

#: `write` is to `create` or to `change`. To `empty` is to `change`, and to `rename` to `delete`.
Action = Literal["read", "write", "create", "change", "empty", "delete", "rename"]
Globs = str | tuple[str, ...]
USUAL_ACTIONS: tuple[Action, ...] = ("write", "delete")


def listed(value: str | Iterable[str] | None) -> tuple[str, ...]:
    """Return the entries of a key that holds one, several or none."""
    return (value,) if isinstance(value, str) else tuple(value or ())


def _choice(*, may_be_empty: bool = False) -> Any:
    metadata = {"alone": True, "filled": not may_be_empty}
    return field(default=(), converter=listed, metadata=metadata)


def _table() -> Any:
    return field(factory=dict, hash=False)


@frozen(kw_only=True)
class Condition:
    """What a rule speaks of. All that it gives must fit."""

    #: The names of programs, in any letter case and with any version.
    program: Globs | None = None
    #: Regular expressions, each of which must match some whole argument.
    args: tuple[str, ...] = _choice(may_be_empty=True)
    #: Patterns for a path that is read, written or deleted.
    paths: tuple[str, ...] = _choice(may_be_empty=True)
    #: What happens to the path. For a rule, by default `write` and `delete`.
    on: tuple[Action, ...] = _choice()
    #: Whether git tracks the file.
    tracked: bool | None = None
    #: Regular expressions for text that a write adds.
    adds: tuple[str, ...] = _choice()
    #: The words after the program, less its options: `push`, `stash drop`.
    subcommand: tuple[str, ...] = _choice()
    #: Options in any of their spellings: `--force`, `-r -f`, `--tag=v*`.
    options: tuple[str, ...] = _choice()
    #: Globs for an operand.
    operands: tuple[str, ...] = _choice()
    #: Patterns for the working folder.
    folder: tuple[str, ...] = _choice()
    #: Globs for the value of each variable. One that is not set is empty.
    variables: Mapping[str, Globs] = _table()
    #: Globs for what the program acts on, such as its `context`, `profile` or `workspace`.
    targets: Mapping[str, Globs] = _table()
    #: What it does: `reads` if it changes nothing, or an act such as `destroys` or `publishes`.
    does: tuple[str, ...] = _choice()
    #: Globs for a package that it names to be installed.
    packages: tuple[str, ...] = _choice()
    #: Globs for a host that it reaches. `localhost` is this machine by any name.
    hosts: tuple[str, ...] = _choice()
    #: Globs for the tool's name, as in `mcp__github__merge_*`.
    tool: tuple[str, ...] = _choice()
    #: Globs for the value of each of the tool's arguments. `a.b` is nested.
    arguments: Mapping[str, Globs] = _table()


@frozen(slots=False, init=False, eq=False, repr=False)
class _Heading:
    """The fields that come first in a rule. It is never made by itself."""

    #: A name with a prefix, as in `team:no-pip`.
    id: str
    #: Why the call is stopped, in words for the agent.
    reason: str
    decision: Literal["deny", "ask", "warn"] = "deny"
    #: What to do instead.
    advice: str = "Ask the human how to go on."


@frozen(kw_only=True)
class DeclaredRule(Condition, _Heading):
    """A rule of your own. It fires when all that it gives fits, and no `unless` does."""

    #: Calls that it must stop: a command, or a tool's name and then its arguments in JSON.
    fires: tuple[str, ...] = _choice(may_be_empty=True)
    #: Calls that it must let through.
    passes: tuple[str, ...] = _choice(may_be_empty=True)
    #: Conditions under which it does not fire.
    unless: tuple[Condition, ...] = field(default=(), metadata={"alone": True})
    #: The world in which `fires` and `passes` are judged.
    scene: Scene | None = None


def keys_of(condition: Condition) -> set[str]:
    """Return the names of the conditions that it gives."""
    names = (each.name for each in fields(Condition))
    return {name for name in names if getattr(condition, name) not in (None, "", (), {})}


def is_about_paths(rule: DeclaredRule) -> bool:
    return bool(rule.paths or rule.adds) or rule.tracked is not None
