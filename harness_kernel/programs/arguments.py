"""The one option parser. A `Program` tells it what each argument is for."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..model.program import Program
from ..model.words import Word, derived
from .notation import TAKES_THE_REST, Option, option_table, roles_of

#: An operand with the first role is absent when an option has the second.
_REPLACED_BY = {"pattern": "pattern", "target": "target", "script": "code"}
#: Git Bash needs the slash doubled. `/c:/x` and `/tmp/x` are paths.
_SWITCHES = r"(?is)//?[a-z?-]+(?::(?!/).*)?|(?:/[a-z]){2,}"
_SWITCHED_OFF = ("false", "none")
#: The row of a subcommand that the table lacks.
UNLISTED = Program("")


class Doubt(NamedTuple):
    """A word that was read as a subcommand or an operand, but follows an unknown option."""

    #: Its place among the subcommands and operands.
    place: int
    #: How many arguments are left from it on, itself included.
    left: int


class Arguments:
    """A command's arguments, sorted by what they are for. It starts out empty."""

    def __init__(self, program: Program) -> None:
        #: The table's row for the program or for its subcommand, and that of the program itself.
        self.program = self.root = program
        self.subcommand: tuple[str, ...] = ()
        self.options: dict[str, tuple[Word, ...]] = {}
        self.operands: list[Word] = []
        #: How many operands came before `--`, if it was given.
        self.separator: int | None = None
        #: Option values and operands by role. `text` is left out.
        self.roles: dict[str, list[Word]] = {}
        self.dry = False
        self.doubts: tuple[Doubt, ...] = ()

    def as_seen(self) -> tuple[tuple[str, ...], tuple[Word, ...]]:
        """Return the subcommand and the operands, as a `Run` has them."""
        if self.subcommand and self.root.does == "text...":
            return (), (*map(Word, self.subcommand), *self.operands)
        return self.subcommand, tuple(self.operands)

    def given(self, names: bool | str) -> bool:
        """Whether any of these options is given. A bool stands for always or never."""
        if isinstance(names, bool) or not names:
            return bool(names)
        return not self.options.keys().isdisjoint(names.split())


#: Reads one option. It returns the name of an unknown one, which may have the next word as a value.
_Reader = Callable[[Arguments, Mapping[str, Option], Word, list[Word]], str | None]


def parse(program: Program, args: Sequence[Word], values: Container[int] = ()) -> Arguments:
    """Sort the arguments. An unknown option is a flag, unless `values` has its `Doubt.left`."""
    arguments = Arguments(program)
    spec, inherits = program.options, program.inherited
    pending = [*reversed(args)]
    if program.style == "tar" and pending and not pending[-1].startswith("-"):
        _read_tar_letters(arguments, pending)
    while pending and (name := _read_options(arguments, option_table(spec), pending, values)):
        program = arguments.program = program._by_subcommand.get(name, UNLISTED)
        arguments.subcommand += (program.names.partition(" ")[0] or name,)
        spec = f"{spec} {program.options}" if inherits else program.options
        inherits = inherits or program.inherited
    if program.does or program.when:
        _assign_roles(arguments)
    if "dry-run" in arguments.options or (program.dry and arguments.given(program.dry)):
        arguments.dry = True
    return arguments


def _read_options(
    arguments: Arguments, table: Mapping[str, Option], pending: list[Word], values: Container[int]
) -> str | None:
    """Read up to the end, or up to a subcommand, which is returned."""
    program, operands = arguments.program, arguments.operands
    last = roles_of(program.does).ends_options
    signs = "-+" if program.language == "bash" else "-"
    has_signs = program.style not in ("dos", "dd")
    while pending and "module" not in arguments.roles:
        word = pending.pop()
        if has_signs and (len(word) < 2 or word[0] not in signs):
            if program.subcommands and word and not operands and _is_subcommand(program, word):
                return word
            operands.append(word)
            if last is not None and len(operands) > last:
                break
        elif word == "--":
            if word in table:
                _note(arguments, table[word], [], pending)
            elif program.subcommands and not program.does:
                continue
            arguments.separator = len(operands)
            break
        elif unknown := _reader(program.style, word)(arguments, table, word, pending):
            if pending and not pending[-1].startswith("-") and program.style != "dd":
                _read_after_unknown(arguments, unknown, pending, values)
            elif word == "-h" and arguments.root.verbs and last is None:
                arguments.options["help"] = ()  # it has no value, so it is no host or header
    if pending:
        operands += reversed(pending)
        pending.clear()
    return None


def _reader(style: str, word: str) -> _Reader:
    if style == "dos":
        return _read_dos
    return _read_long if style in ("dd", "go") or word[1] == "-" == word[0] else _read_short


def _is_subcommand(program: Program, word: str) -> bool:
    """To a program with operands of its own, only a listed word is one."""
    return not program.does or word in program._by_subcommand


def _read_after_unknown(
    arguments: Arguments, name: str, pending: list[Word], values: Container[int]
) -> None:
    if len(pending) in values:
        _note(arguments, Option(name, 1), [], pending)
    else:
        place = len(arguments.subcommand) + len(arguments.operands)
        arguments.doubts += (Doubt(place, len(pending)),)


def _read_long(
    arguments: Arguments, table: Mapping[str, Option], word: Word, pending: list[Word]
) -> str | None:
    """Return the option's name if the table lacks it and the next word may be its value."""
    name, equals, value = word.lstrip("-").partition("=")
    known = _find(table, name, arguments.program)
    negates = known is None and name.startswith("no-")
    if negates and (on := _find(table, name[3:], arguments.program)):
        arguments.options.pop(on.name, None)
        known = Option(name)
    option = known or Option(name)
    if equals and not option.values and value in _SWITCHED_OFF:
        arguments.options.pop(option.name, None)
    else:
        _note(arguments, option, [derived(word, value)] if equals else [], pending)
    return None if known or equals else name


def _find(table: Mapping[str, Option], name: str, program: Program) -> Option | None:
    if name in table or not name or program.style not in ("gnu", "tar"):
        return table.get(name)
    return table.get(min((full for full in table if full.startswith(name)), key=len, default=""))


def _read_short(
    arguments: Arguments, table: Mapping[str, Option], word: Word, pending: list[Word]
) -> str | None:
    """Return the last letter if the table lacks it and the next word may be its value."""
    for end, letter in enumerate(word[1:], start=2):
        option = table.get(letter)
        if option is None or option.values == 0:
            arguments.options.setdefault(option.name if option else letter, ())
            continue
        if option.values is None and pending[-1:] == [""]:  # as in BSD's `sed -i ''`
            pending.pop()
        attached = word[end:].removeprefix("=" if arguments.program.style == "exact" else "")
        _note(arguments, option, [derived(word, attached)] if attached else [], pending)
        return None
    return None if word[-1] in table else word[-1]


def _read_dos(
    arguments: Arguments, table: Mapping[str, Option], word: Word, pending: list[Word]
) -> None:
    if not re.fullmatch(_SWITCHES, word):
        arguments.operands.append(word)
        return
    names, _, value = word.partition(":")
    for name in filter(None, names.lower().split("/")):
        option = table.get(name) or Option("help" if name == "?" else name)
        _note(arguments, option, [derived(word, value)] if value else [], pending)


def _read_tar_letters(arguments: Arguments, pending: list[Word]) -> None:
    """In `tar xfC a.tar out`, each letter takes its value from the arguments that follow."""
    table = option_table(arguments.program.options)
    for letter in pending.pop():
        _note(arguments, table.get(letter) or Option(letter), [], pending)


def _note(arguments: Arguments, option: Option, values: list[Word], pending: list[Word]) -> None:
    while pending and (len(values) < (option.values or 0) or option.role in TAKES_THE_REST):
        values.append(pending.pop())
    arguments.options[option.name] = (*arguments.options.get(option.name, ()), *values)
    if option.keys:
        keyed = ((value, re.match(option.keys, value)) for value in values)
        values = [derived(value, value[key.end() :]) for value, key in keyed if key]
    if values and option.role != "text":
        arguments.roles.setdefault(option.role, []).extend(values)


def _assign_roles(arguments: Arguments) -> None:
    program, operands, roles = arguments.program, arguments.operands, arguments.roles
    does = program.does
    for option in program.when:
        if option in arguments.options:
            does = program.when[option]
            break
    if does == "text...":  # the operands of most programs have no role
        return
    slots, _, of_options, _ = roles_of(does)
    for name in of_options:
        if values := arguments.options.get(name):
            roles.setdefault(of_options[name], []).extend(values)
    for role, share in _shares(does, len(operands), *roles):
        roles[role] = roles[role] + operands[share] if role in roles else operands[share]
    if "module" in roles and "module" in slots:  # its arguments are the operands that are left
        del operands[: slots.index("module") + 1]
    for role in program.implied:
        if role not in roles and (role in slots or role in of_options.values()):
            roles[role] = [Word(program.implied[role])]


@lru_cache(maxsize=512)
def _shares(does: str, count: int, *given: str) -> list[tuple[str, slice]]:
    """Share out so many operands among the roles that the options have not `given`."""
    slots, repeating, _, _ = roles_of(does)
    needed = [index for index, role in enumerate(slots) if _REPLACED_BY.get(role) not in given]
    # The repeating role takes what the others leave, and at least one operand.
    start, spare = 0, max(count - len(needed), 0)
    shares = []
    for index in needed:
        end = count if slots[index] in TAKES_THE_REST else start + 1 + spare * (index == repeating)
        if slots[index] != "text" and start < count:
            shares.append((slots[index], slice(start, end)))
        start = end
    return shares
