"""The syntax tree of PowerShell. It keeps what can have an effect, and no more."""

from __future__ import annotations

from attrs import frozen

from ...model.words import Span


@frozen(eq=False)
class Variable:
    #: In lower case, with its scope or drive: `env:path`.
    name: str
    span: Span
    #: `@name`, which stands for several arguments.
    splat: bool = False


@frozen(eq=False)
class Text:
    """A string, a number or a bare word, with what is expanded in it."""

    parts: tuple[str | Variable | Script, ...]
    span: Span
    bare: bool = False


@frozen(eq=False)
class Script:
    """Statements in sequence; as an expression, `(...)` or `$(...)`."""

    statements: tuple[Node, ...]
    #: After a syntax error, the statements are those that came before it.
    error: tuple[str, Span] | None = None


@frozen(eq=False)
class Declared:
    """One parameter of a function or a block."""

    name: str
    default: Node | None
    switch: bool


@frozen(eq=False)
class Block:
    parameters: tuple[Declared, ...]
    body: Script
    text: str
    span: Span


@frozen(eq=False)
class Table:
    entries: tuple[tuple[Node, Node], ...]


@frozen(eq=False)
class TypeName:
    #: In lower case, without `System.`.
    name: str


@frozen(eq=False)
class Array:
    items: tuple[Node, ...]


@frozen(eq=False)
class Unary:
    """An operator or a cast. `@(...)` is the operator `,`, which makes an array too."""

    operator: str | TypeName
    operand: Node


@frozen(eq=False)
class Operation:
    """Binary operators from left to right. Precedence changes no effect, and is not kept."""

    first: Node
    rest: tuple[tuple[str, Node], ...]


@frozen(eq=False)
class Member:
    """`.name`, `::name` or `[name]`; with arguments, a call."""

    operator: str
    name: Node
    arguments: tuple[Node, ...] | None
    span: Span


@frozen(eq=False)
class Access:
    target: Node
    members: tuple[Member, ...]


@frozen(eq=False)
class Parameter:
    """`-Name`, or `-Name:value`."""

    name: str
    value: Node | None
    span: Span


@frozen(eq=False)
class Command:
    words: tuple[Node, ...]
    #: `&`, `.` or nothing.
    operator: str


@frozen(eq=False)
class Redirect:
    #: `1` to `6`, or `*`.
    stream: str
    append: bool
    target: Node


@frozen(eq=False)
class Pipeline:
    stages: tuple[tuple[Node, tuple[Redirect, ...]], ...]


@frozen(eq=False)
class Chain:
    """Pipelines with `&&` or `||` before each but the first."""

    first: Node
    rest: tuple[tuple[str, Node], ...]


@frozen(eq=False)
class Assignment:
    target: Node
    operator: str
    value: Node


@frozen(eq=False)
class If:
    branches: tuple[tuple[Node, Script], ...]
    otherwise: Script


@frozen(eq=False)
class Try:
    body: Script
    handlers: tuple[Script, ...]
    final: Script


@frozen(eq=False)
class Loop:
    """`foreach` and `switch` take a variable through `items`. The other loops have neither."""

    variable: str | None
    items: Node | None
    body: Script


@frozen(eq=False)
class Function:
    name: str
    block: Block


@frozen(eq=False)
class Leave:
    """`return`, `throw`, `exit`, `break` or `continue`."""

    keyword: str
    value: Node | None


Node = (
    Variable | Text | Script | Block | Table | TypeName | Array | Unary | Operation | Access
    | Parameter | Command | Pipeline | Chain | Assignment | If | Try | Loop | Function | Leave
)  # fmt: skip

NOTHING = Script(())
