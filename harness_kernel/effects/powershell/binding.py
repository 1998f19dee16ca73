"""A row of the cmdlet table, and how a command's arguments are bound to its parameters."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import define, field, frozen

from ...model.effects import Run
from ...model.words import Word
from ...programs.arguments import UNLISTED, Arguments
from ..machine.invocation import Invocation
from ..machine.ledger import Recorder
from ..machine.state import Value
from .shell import Shell
from .values import TRUE, Argument, is_off, text_of

_COMMON = (
    "WhatIf,wi Confirm,cf Verbose,vb Debug,db ErrorAction,ea= WarningAction,wa= ErrorVariable,ev= "
    "WarningVariable,wv= InformationAction,infa= InformationVariable,iv= OutVariable,ov= "
    "OutBuffer,ob= PipelineVariable,pv= ProgressAction,proga="
)


class Parameter(NamedTuple):
    name: str
    switch: bool


@frozen(slots=False)
class Cmdlet:
    """`parameters` has each one's names, and `=` if it takes a value: `"Path,LP= Recurse"`.

    `positions` names those that need no name, in order, with `...` on one that takes all the rest.
    """

    #: Its name, and then its aliases.
    names: str
    run: Callable[[Call], Value | None]
    parameters: str = ""
    positions: str = ""

    @property
    def name(self) -> str:
        return self.names.partition(" ")[0]

    @cached_property
    def _tables(self) -> Sequence[Mapping[str, Parameter]]:
        positional = " ".join(f"{name.rstrip('.')}=" for name in self.positions.split())
        return [_table(f"{positional} {self.parameters}"), _table(_COMMON)]

    def candidates(self, spelling: str) -> list[Parameter]:
        """The parameters that a name may abbreviate. The cmdlet's own win over the common ones."""
        exact = [table[spelling] for table in self._tables if spelling in table]
        for table in self._tables:
            if found := exact[:1] or [p for name, p in table.items() if name.startswith(spelling)]:
                return sorted(dict.fromkeys(found), key=lambda parameter: not parameter.switch)
        return []


def _table(spec: str) -> dict[str, Parameter]:
    table: dict[str, Parameter] = {}
    for entry in spec.lower().split():
        names = entry.rstrip("=").split(",")
        table |= dict.fromkeys(names, Parameter(names[0], not entry.endswith("=")))
    return table


@define(eq=False)
class Call:
    """A cmdlet with its arguments bound."""

    shell: Shell
    argv: tuple[Word, ...]
    #: What the pipeline hands to it, if it is not the first stage.
    input: Value | None = None
    #: By the parameter's first name, in lower case. A switch that is off is absent.
    given: dict[str, Value] = field(factory=dict)
    #: The values that no parameter takes.
    rest: list[Word] = field(factory=list)
    #: PowerShell would refuse these arguments.
    misfit: bool = False

    @property
    def recorder(self) -> Recorder:
        return Recorder(self.shell.ledger, self.shell.state.cwd, self.argv)

    @property
    def invocation(self) -> Invocation:
        return self.shell.invocation(self.argv)

    def has(self, *names: str) -> bool:
        return not self.given.keys().isdisjoint(names)

    def values(self, *names: str) -> Value:
        return tuple(word for name in names for word in self.given.get(name, ()))

    def text(self, *names: str) -> Word:
        return text_of(self.values(*names))

    def objects(self, name: str = "inputobject") -> Value:
        """What it works on: its input, and what the parameter names."""
        return (*(self.input or ()), *self.values(name))

    def record_run(self, name: str) -> Run:
        operands = [*self.values("name", "path"), *self.rest] or list(self.input or ())
        arguments = Arguments(UNLISTED)
        arguments.options, arguments.operands = self.given, operands
        arguments.dry = self.has("whatif")
        return self.invocation.record_run(name, (), arguments)

    def bind(self, cmdlet: Cmdlet, arguments: Sequence[Argument]) -> None:
        pending, unnamed = list(reversed(arguments)), []
        while pending:
            name, value = pending.pop()
            if name is None:
                unnamed += [] if value == ("--",) else [value or ()]
                continue
            found = cmdlet.candidates(name.lower())
            self.misfit |= len(found) != 1
            parameter = found[0] if found else Parameter(name.lower(), True)
            if not parameter.switch:
                takes_next = value is None and pending and pending[-1].name is None
                self.given[parameter.name] = (pending.pop().value if takes_next else value) or ()
            # What is not known may be off, and so makes no dry run.
            elif value in (None, (TRUE,)) or not (
                is_off(value or ()) or parameter.name == "whatif"
            ):
                self.given[parameter.name] = ()
        unnamed.reverse()
        for position in cmdlet.positions.lower().split():
            key = position.rstrip(".")
            if (
                unnamed
                and key not in self.given
                and not (key == "path" and self.has("literalpath"))
            ):
                taken = [unnamed.pop() for _ in range(1 if key == position else len(unnamed))]
                self.given[key] = tuple(word for value in taken for word in value)
        self.rest = [word for value in reversed(unnamed) for word in value]
        self.misfit |= bool(self.rest) or any(word.startswith("--") for word in self.argv)
