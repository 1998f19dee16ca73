"""The value of an expression, as far as it can be known."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ...model.effects import distinct, sources_of
from ...model.words import SOME_NAME, UNKNOWN, Word, is_known
from ...shell.powershell import syntax
from ..state import Value
from . import members, variables
from .values import SOMETHING, Code, Item, Listed, Table, text_of, unknown

if TYPE_CHECKING:
    from .interpreter import Shell

_PLACEHOLDER = re.compile(r"\{(\d{1,3})([,:][^{}]*)?\}")
_NUMBER = re.compile(rf"[-\d.{SOME_NAME}]+")
#: The operators whose result tells nothing of their operands.
_QUIET = frozenset("and or xor is isnot contains notcontains in notin gt ge lt le .. ! not".split())
_KEEPING_CASTS = re.compile(
    r"(?:string|array|object|pscustomobject|ordered|hashtable|uri)(?:\[\])?"
)


def evaluate(shell: Shell, node: syntax.Node) -> Value:
    shell.budget.spend_steps(1)
    match node:
        case syntax.Text():
            return (_text(shell, node),)
        case syntax.Variable(name, span):
            return variables.look_up(shell, Word(name, span))
        case syntax.Array(items):
            return tuple(word for item in items for word in evaluate(shell, item))
        case syntax.Block():
            shell.blocks.setdefault(node, shell.state)
            return (Code.of(Word(node.text, node.span), node),)
        case syntax.Table(entries):
            fields = {text_of(evaluate(shell, k)).lower(): shell.collect(v) for k, v in entries}
            return (Table.of(fields),)
        case syntax.TypeName(name):
            return (Word(name),)
        case syntax.Unary():
            return _unary(shell, node)
        case syntax.Operation(first, rest):
            value = evaluate(shell, first)
            for operator, operand in rest:
                value = combine(shell, value, operator, evaluate(shell, operand))
            return value
        case syntax.Access():
            return members.access(shell, node)
    return shell.collect(node)


def _text(shell: Shell, node: syntax.Text) -> Word:
    pieces = [p if isinstance(p, str) else text_of(evaluate(shell, p)) for p in node.parts]
    expanded = [piece for piece in pieces if isinstance(piece, Word)]
    shell.budget.spend_characters(sum(map(len, pieces)))
    text, sources = "".join(pieces), sources_of(expanded)
    if not is_known("".join(part for part in node.parts if isinstance(part, str))):
        sources = distinct((*sources, *shell.frame.code_sources))
    return Word(
        text,
        node.span,
        sources,
        bool(expanded) and expanded[-1].wholesale and expanded[-1] is pieces[-1],
    )


def _unary(shell: Shell, node: syntax.Unary) -> Value:
    value, operator = evaluate(shell, node.operand), node.operator
    if isinstance(operator, syntax.TypeName):
        kind = operator.name.rpartition(".")[2]
        if kind in ("fileinfo", "directoryinfo"):
            return tuple(Item(word, word.span, word.sources) for word in value)
        if kind in ("void", "bool", "int", "long", "double"):
            return () if kind == "void" else SOMETHING
        return value if _KEEPING_CASTS.fullmatch(kind) or kind == "type" else unknown(value)
    if operator in ("++", "--"):
        variables.assign(shell, node.operand, "=", SOMETHING)
        return ()
    if operator == "join":
        return (text_of(value, ""),)
    if operator in _QUIET or operator in "+-":
        return SOMETHING
    return Listed(value) if operator == "," else unknown(value)


def combine(shell: Shell, left: Value, operator: str, right: Value) -> Value:
    """The result of a binary operator."""
    shell.budget.spend_characters(sum(map(len, (*left, *right))) + len(left))
    operands = (*left, *right)
    arithmetic = operator in "+-*/%" and not isinstance(left, Listed)
    if operator in _QUIET or (arithmetic and all(map(_NUMBER.fullmatch, operands))):
        return SOMETHING
    if operator == "+":
        if len(operands) > 2 or isinstance(left, Listed) or Table in map(type, left):
            return Listed(operands)
        return (text_of(operands, ""),)
    if operator == "join":
        shell.budget.spend_characters(len(left) * len(text_of(right)))
        return (text_of(left, text_of(right)),)
    if operator == "f":
        return (_formatted(shell, text_of(left), right),)
    if operator == "?":
        return right
    if operator in (":", "??"):
        return operands
    if operator.endswith("match"):
        shell.state = shell.state.assign({"$matches": unknown(left)})
    if operator.endswith("replace") and right and re.fullmatch(r"[\w /-]+", right[0]):
        return tuple(replaced(shell, word, right[0], text_of(right[1:])) for word in left)
    return unknown(left, right) if operator.endswith("replace") else unknown(left)


def replaced(shell: Shell, text: Word, old: Word, new: Word) -> Word:
    if not (old and is_known(old) and is_known(text)):
        return unknown((text, new))[0]
    shell.budget.spend_characters(len(text) + text.count(old) * len(new))
    return Word(text.replace(old, new), text.span, sources_of((text, new)))


def _formatted(shell: Shell, template: Word, values: Value) -> Word:
    def fill(match: re.Match[str]) -> str:
        text = values[int(match[1])] if int(match[1]) < len(values) else UNKNOWN
        shell.budget.spend_characters(len(text))
        return SOME_NAME if match[2] and _NUMBER.fullmatch(text) else text

    return Word(_PLACEHOLDER.sub(fill, template), template.span, sources_of((template, *values)))
