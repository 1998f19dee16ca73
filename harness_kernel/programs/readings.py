"""An option that a row lacks may take a value or not, so a command may read in several ways."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import repeat

from ..model.limits import Budget
from ..model.program import Program
from ..model.words import Word, is_known
from .arguments import UNLISTED, Arguments, Doubt, parse
from .irregular import refine
from .notation import roles_of

_RUNS = ("command", "module", "shell", "code", "remote")


def readings(name: str, program: Program, args: Sequence[Word], budget: Budget) -> list[Arguments]:
    """Return the plain reading, and each other that finds another subcommand, command or target.

    A doubt that only moves a verb needs none: `Run.doubtful` tells the matcher of it.
    """
    plain = refine(name, program, args, parse(program, args))
    if not (plain.doubts and any(map(_shifts_roles, plain.doubts, repeat(plain)))):
        return [plain]
    found = {_gist(plain): plain}
    for other in _other_readings(program, args, plain, budget):
        other = refine(name, program, args, other)
        if _is_likely(other, plain):
            found.setdefault(_gist(other), other)
    if (marked := _from_separator(program, args, plain)) and "command" in marked.roles:
        if not is_known(plain.roles["command"][0]):
            del found[_gist(plain)]  # `--cache $DIR -- make` runs no `$DIR`
        found.setdefault(_gist(marked), marked)
    return list(found.values())


def _other_readings(
    program: Program, args: Sequence[Word], plain: Arguments, budget: Budget
) -> Iterator[Arguments]:
    pending: list[tuple[tuple[int, ...], Arguments]] = [((), plain)]
    while pending:
        values, reading = pending.pop()
        for doubt in reading.doubts:
            if (not values or doubt.left < values[-1]) and _shifts_roles(doubt, reading):
                budget.spend_steps(len(args))
                more = (*values, doubt.left)
                other = parse(program, args, more)
                pending.append((more, other))
                yield other


def _shifts_roles(doubt: Doubt, reading: Arguments) -> bool:
    """Whether the word is a subcommand, stands before a command's end, or trails a target."""
    place = doubt.place - len(reading.subcommand)
    if place < 0 or (place == 0 and reading.program.subcommands):
        return True
    if (start := roles_of(reading.program.does).ends_options) is not None:
        return place <= start
    # `mv -f a b` has no other reading, but `rsync a b --limit 10` has.
    return place > 1 and "source" in reading.roles


def _is_likely(other: Arguments, plain: Arguments) -> bool:
    """Whether a reading says something, and needs nothing unknown to be a program."""
    for role in _RUNS:
        if role in other.roles:
            return is_known(other.roles[role][0])
    if other.program is UNLISTED:
        return False
    if "script" in plain.roles:  # a word with a suffix is the script, and the rest is its own
        return "script" in other.roles and "." not in plain.roles["script"][0]
    return bool(other.roles) or other.program is not plain.program


def _from_separator(program: Program, args: Sequence[Word], plain: Arguments) -> Arguments | None:
    """Read what follows `--` as a wrapper's command, as if the doubtful words were not there."""
    command, start = plain.roles.get("command", []), len(args) - plain.doubts[-1].left
    if "--" not in command or command[0] is not args[start] or plain.program is UNLISTED:
        return None
    return parse(program, [*args[:start], *command[command.index(Word("--")) :]])


def _gist(reading: Arguments) -> object:
    return reading.subcommand, tuple((role, *words) for role, words in reading.roles.items())
