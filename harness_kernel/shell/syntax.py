"""The syntax tree of a bash command."""

from __future__ import annotations

from typing import Literal

from attrs import define, frozen

from ..model.words import Span


@frozen(eq=False)
class Text:
    text: str
    quoted: bool


@frozen(eq=False)
class Parameter:
    """`$name`, or `${<prefix><name>[<subscript>]<operator><operand>}`."""

    name: str
    quoted: bool
    prefix: str = ""
    subscript: Token | None = None
    operator: str = ""
    operand: Token | None = None


@frozen(eq=False)
class Substitution:
    """`$(...)` or backticks, `<(...)` or `>(...)`."""

    script: Script
    quoted: bool
    kind: Literal["$", "<", ">"] = "$"


@frozen(eq=False)
class Arithmetic:
    expression: Token


Part = Text | Parameter | Substitution | Arithmetic


@frozen(eq=False)
class Token:
    """A word before expansion. `literal` is its value, if no expansion can change it."""

    parts: tuple[Part, ...]
    span: Span
    literal: str | None = None


@frozen(eq=False)
class Assignment:
    name: str
    subscript: Token | None
    append: bool
    #: A tuple is an array: `name=(...)`.
    value: Token | tuple[Token, ...]
    span: Span


@define(eq=False)
class Redirect:
    """Not frozen, because a heredoc's body is read only once its line has ended."""

    descriptor: str
    operator: str
    target: Token


@frozen(eq=False)
class Simple:
    assignments: tuple[Assignment, ...]
    #: `export` and its kin take assignments as arguments.
    words: tuple[Token | Assignment, ...]
    redirects: tuple[Redirect, ...]


@frozen(eq=False)
class Script:
    """Commands in sequence. After a syntax error, they are what was read before it."""

    commands: tuple[Command, ...]
    error: tuple[str, Span] | None = None


@frozen(eq=False)
class Pipeline:
    commands: tuple[Command, ...]


@frozen(eq=False)
class Chain:
    """Commands, each with the `&&` or `||` before it. The first has `&&`."""

    links: tuple[tuple[str, Command], ...]


@frozen(eq=False)
class Subshell:
    """`( ... )`, or a command that runs in the background."""

    body: Command
    background: bool = False


@frozen(eq=False)
class If:
    #: Conditions, each with its body.
    branches: tuple[tuple[Script, Script], ...]
    otherwise: Script


@frozen(eq=False)
class While:
    """`while`, `until` or `for ((...))`."""

    condition: Command
    body: Script


@frozen(eq=False)
class For:
    """`for` or `select`."""

    name: str
    words: tuple[Token, ...]
    body: Script


@frozen(eq=False)
class Case:
    #: The subject and every pattern.
    words: tuple[Token, ...]
    #: Bodies, each with whether a later one may run after it.
    arms: tuple[tuple[Script, bool], ...]


@frozen(eq=False)
class Function:
    name: str
    body: Command


@frozen(eq=False)
class Test:
    """`[[ ... ]]` or `(( ... ))`: words that are expanded, but not run."""

    words: tuple[Token, ...]


@frozen(eq=False)
class Redirected:
    command: Command
    redirects: tuple[Redirect, ...]


Command = (
    Simple
    | Script
    | Pipeline
    | Chain
    | Subshell
    | If
    | While
    | For
    | Case
    | Function
    | Test
    | Redirected
)
