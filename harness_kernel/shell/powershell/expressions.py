"""The grammar of PowerShell's expressions, and of a command's arguments."""

from __future__ import annotations

import re
from abc import abstractmethod

from .scanner import DASH, DOUBLE, SINGLE, VARIABLE, WORD_END, Scanner
from .syntax import (
    Access,
    Array,
    Block,
    Declared,
    Member,
    Node,
    Operation,
    Parameter,
    Script,
    Table,
    Text,
    TypeName,
    Unary,
    Variable,
)

NUMBER = (
    r"(?i:(?:0x[\da-f]++|0b[01]++|(?:\d++(?:\.\d++)?|\.\d++)(?:e[+-]?\d++)?)"
    r"[dlnsuy]{0,2}(?:[kmgtp]b)?)"
)
_NUMBER = re.compile(NUMBER + r"(?!\w)")
_BINARY = re.compile(
    rf"(?i)[{DASH}]([ci]?(?:eq|ne|[gl][te]|(?:not)?(?:like|match|contains|in)|replace|split)"
    rf"|b?(?:and|x?or)|join|is(?:not)?|as|sh[lr]|f)(?![a-z])|(\.\.|\?\?(?!=)|\?|[{DASH}+*/%](?![=>]))"
)
_UNARY = re.compile(rf"(?i)[{DASH}](b?not|join|[ci]?split)(?![a-z])|(\+\+|--|[{DASH}+!,])")
_STEP = re.compile(r"[ \t]*+(?:\+\+|--)")
_MEMBER = re.compile(r"\??\.(?!\.)|::|\??\[")
# Among arguments, a dot before a blank is a word: what is on the next line is not its member.
_MEMBER_OF_ARGUMENT = re.compile(r"(?:\??\.|::)(?![\s.#<`])|\??\[")
_NAME = re.compile(r"\w++")
_TYPE = re.compile(r"\s*+([\w.+`]++(?:[\w.+`, =]|\[(?:[\w.+`, ]|\[[\w.+`, =\[]*+\]++)*+\])*+)")
_OPERAND = re.compile(rf"[ \t]*+(?:[$(@\[{{!\d{SINGLE}{DOUBLE}]|[{DASH}](?:[\d$(]|(?i:join|not)))")
_PARAMETER = re.compile(rf"[{DASH}]([A-Za-z_?][\w?-]*+)(?:(:)|{WORD_END})")
_SPLAT = re.compile(rf"@(\w[\w:]*+){WORD_END}")
_OPENS_VALUE = re.compile(
    rf"[({{{SINGLE}{DOUBLE}]|\$\(|@[({{{SINGLE}{DOUBLE}]"
    rf"|{VARIABLE.pattern}(?:{WORD_END}|(?=\.[\w${SINGLE}{DOUBLE}(]|\[|::|>))"
)
_PARAM = re.compile(r"(?i)param\s*+\(")
_ATTRIBUTE = re.compile(r"\[\s*+[\w.]++\s*+\(")


class Expressions(Scanner):
    @abstractmethod
    def statement(self) -> Node: ...

    def expression(self, *, commas: bool = True) -> Node:
        first, questions = self._array(commas), 0
        rest: list[tuple[str, Node]] = []
        while True:
            if self.skip() == ":" and questions:
                self.position, questions, operator = self.position + 1, questions - 1, ":"
            elif match := self.take(_BINARY):
                operator = (match[1] or match[2]).lower()
                questions += operator == "?"
            else:
                return Operation(first, tuple(rest)) if rest else first
            self.skip(lines=True)
            rest.append((operator, self._array(commas)))

    def _array(self, commas: bool) -> Node:
        items = [self._unary()]
        while commas and self.skip() == ",":
            self.position += 1
            self.skip(lines=True)
            items.append(self._unary())
        return Array(tuple(items)) if items[1:] else items[0]

    def _unary(self) -> Node:
        self.budget.spend_steps(1)
        operator: str | TypeName
        if match := self.take(_UNARY):
            operator = (match[1] or match[2]).lower()
        elif self.peek() == "[":
            attribute, operator = self.at(_ATTRIBUTE), self.type_name()
            if not (attribute or self.at(_OPERAND)):
                return self._members(operator)
        else:
            node = self._members(self._primary())
            return Unary("++", node) if self.take(_STEP) else node
        self.skip(lines=True)
        with self.budget:
            return Unary(operator, self._unary())

    def type_name(self) -> TypeName:
        """`[type]`, or `[Attribute(...)]`, whose arguments are constants or checks."""
        self.position += 1
        name = self.take(_TYPE) or self.fail("a type's name is missing")
        if self.accept("("):
            with self.budget:
                while self.skip(lines=True) != ")":
                    if not (self.accept(",") or self.accept("=") or self.take(_NAME)):
                        self.expression(commas=False)
            self.position += 1
        self.expect("]")
        return TypeName(name[1].strip().lower().removeprefix("system."))

    def _primary(self) -> Node:
        start = self.position
        if self.accept("$("):
            return self.enclosed(")")
        if self.accept("@("):
            return Unary(",", self.enclosed(")"))
        if self.accept("("):
            with self.budget:
                self.skip(lines=True)
                inner = self.statement()
            self.expect(")")
            return Script((inner,))
        if self.accept("@{"):
            return self._table()
        if self.peek() == "{":
            return self.block()
        if number := self.take(_NUMBER):
            return Text((number[0],), self.span(start))
        return self.variable() or self.string() or self.fail()

    def _members(self, target: Node, operators: re.Pattern[str] = _MEMBER) -> Node:
        members, start = [], self.position
        while match := self.take(operators):
            self.budget.spend_steps(1)
            operator = match[0].removeprefix("?")
            arguments: tuple[Node, ...] | None = None
            self.skip(lines=True)
            with self.budget:
                if operator == "[":
                    name = self.expression()
                    self.expect("]")
                else:
                    name = self._name() or self._primary()
                    if self.peek() == "{":
                        arguments = (self.block(),)
                    elif self.accept("("):
                        arguments = self._arguments()
            members.append(Member(operator, name, arguments, self.span(start)))
        return Access(target, tuple(members)) if members else target

    def _name(self) -> Text | None:
        start = self.position
        return Text((name[0],), self.span(start)) if (name := self.take(_NAME)) else None

    def _arguments(self) -> tuple[Node, ...]:
        arguments: list[Node] = []
        while self.skip(lines=True) != ")":
            if arguments:
                self.expect(",")
                self.skip(lines=True)
            arguments.append(self.expression(commas=False))
        self.position += 1
        return tuple(arguments)

    def _table(self) -> Table:
        entries = []
        with self.budget:
            while self.skip(lines=True) != "}":
                if not self.accept(";"):
                    key = self._name() or self._unary()
                    self.expect("=")
                    self.skip(lines=True)
                    entries.append((key, self.statement()))
        self.position += 1
        return Table(tuple(entries))

    def block(self, parameters: tuple[Declared, ...] = ()) -> Block:
        self.expect("{")
        start = self.position
        parameters += self.param_block()
        body = self.enclosed("}")
        self.budget.spend_characters((self.position - start) // 16)
        return Block(parameters, body, self.text[start : self.position - 1], self.span(start - 1))

    def param_block(self) -> tuple[Declared, ...]:
        start = self.position
        while self.skip(lines=True) and self.at(_ATTRIBUTE):
            self.type_name()
        if self.take(_PARAM):
            return self.declarations()
        self.position = start
        return ()

    def declarations(self) -> tuple[Declared, ...]:
        """Parameters, up to the closing bracket."""
        declared: list[Declared] = []
        with self.budget:
            while self.skip(lines=True) != ")":
                if declared:
                    self.expect(",")
                types = []
                while self.skip(lines=True) == "[":
                    types.append(self.type_name().name)
                variable, default = self.variable() or self.fail(), None
                if self.skip(lines=True) == "=":
                    self.position += 1
                    self.skip(lines=True)
                    default = self.expression(commas=False)
                declared.append(Declared(variable.name, default, "switch" in types))
        self.position += 1
        return tuple(declared)

    def argument(self) -> Node:
        start = self.position
        if splat := self.take(_SPLAT):
            return Variable(splat[1].lower(), self.span(start), splat=True)
        if not (parameter := self.take(_PARAMETER)):
            return self._values()
        self.budget.spend_steps(1)
        value = self._values() if parameter[2] and self.skip() else None
        return Parameter(parameter[1], value, self.span(start))

    def _values(self) -> Node:
        items = [self.value()]
        while self.skip() == ",":
            self.position += 1
            self.skip(lines=True)
            items.append(self.value())
        return Array(tuple(items)) if items[1:] else items[0]

    def value(self) -> Node:
        """One value among a command's arguments, where a bare word is a string."""
        self.budget.spend_steps(1)
        if self.at(_OPENS_VALUE):
            return self._members(self._primary(), _MEMBER_OF_ARGUMENT)
        return self.bare_word()
