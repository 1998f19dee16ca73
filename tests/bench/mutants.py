"""The small faults that `mutate.py` puts into a module, one at a time.

Docstrings, annotations, a rule's `fires` and `passes`, and the wording of messages are left alone.
"""

import ast
import inspect
import re
from contextlib import contextmanager, suppress
from copy import copy
from typing import NamedTuple

OPPOSITES = {
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
ANTONYMS = {"any": "all", "all": "any", "min": "max", "max": "min"}
#: Tables whose strings are lists of words, though no `.split()` shows it.
WORD_LISTS = ("_TERRAFORM,", "_LISTS =", "SHELL_INTEGRATIONS =")
PROSE = re.compile(r"[A-Za-z`]+ [a-z']+ [a-z]|^an? |^the ")
ALTERNATIVE = re.compile(
    r"(?:^|(?<=[| ])|(?<=\()(?!\?)|(?<=\(\?:))([^|() ]+)\||\|([^|() ]+)(?![^) ])"
)


class Mutant(NamedTuple):
    statement: ast.stmt
    parent: ast.AST
    field: str
    old: ast.AST
    new: ast.AST
    what: str
    #: The word that it drops or spoils. A test that mentions it is the likeliest killer.
    word: str = ""

    @contextmanager
    def applied(self):
        held = getattr(self.parent, self.field)
        new = ast.fix_missing_locations(ast.copy_location(self.new, self.old))
        if isinstance(held, list):
            new = [new if each is self.old else each for each in held]
        setattr(self.parent, self.field, new)
        yield
        setattr(self.parent, self.field, held)


def mutants(tree, namespace):
    def below(statement, parent, listing):
        for field, held in ast.iter_fields(parent):
            for node in held if isinstance(held, list) else [held]:
                if isinstance(node, ast.AST) and not is_left_alone(node, parent, field):
                    lists = (
                        listing or called(node) == "Verb" or getattr(node, "arg", "") == "stricter"
                    )
                    words = lists or getattr(parent, "attr", "") == "split"
                    for change in changes(node, parent, field, words, namespace):
                        yield Mutant(statement, parent, field, node, *change)
                    yield from below(statement, node, lists)

    for statement in tree.body:
        if getattr(statement, "name", "") == "_writing":  # it only spells `fires` and `passes`
            continue
        yield from below(statement, statement, ast.unparse(statement).startswith(WORD_LISTS))


def is_left_alone(node, parent, field):
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return (
        field in ("annotation", "returns", "targets", "target")
        or (isinstance(node, ast.keyword) and node.arg in ("fires", "passes") and is_rule(parent))
        or (is_text and isinstance(parent, ast.Expr))
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        or (is_text and isinstance(parent, ast.JoinedStr) and " " in ast.unparse(parent))
        or (is_text and called(parent) == "Verb" and parent.args[2] is node)
    )


def is_rule(call):
    return called(call) == "rule" and isinstance(call.args[0], ast.Constant)


def called(node):
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


def but(node, **fields):
    node = copy(node)
    vars(node).update(fields)
    return node


def dropping(node, field):
    items = getattr(node, field)
    for item in items:
        rest = [each for each in items if each is not item]
        yield but(node, **{field: rest}), f"drop {ast.unparse(item)}"


def changes(node, parent, field, words, namespace):
    if field in ("test", "ifs"):
        yield from ((ast.Constant(value), f"-> {value}") for value in (True, False))
    if isinstance(parent, ast.Return) and not isinstance(node, ast.Constant):
        yield ast.Constant(None), "return None"
    match node:
        case ast.Compare(ops=[first, *rest]):
            for op in OPPOSITES[type(first)]:
                yield but(node, ops=[op(), *rest]), f"-> {op.__name__}"
        case ast.BoolOp():
            yield but(node, op=OPPOSITES[type(node.op)][0]()), "and <-> or"
            for new, what in dropping(node, "values"):
                yield new if new.values[1:] else new.values[0], what
        case ast.UnaryOp(op=ast.Not()):
            yield node.operand, "drop not"
        case ast.BinOp() if "isinstance" not in called(parent):
            yield from ((side, f"-> {ast.unparse(side)}") for side in (node.left, node.right))
        case ast.Name(id=name) if name in ANTONYMS:
            yield but(node, id=ANTONYMS[name]), f"-> {ANTONYMS[name]}"
        case ast.Attribute(value=ast.Name(id="Decision")):
            yield but(node, attr="DENY" if node.attr == "ASK" else "ASK"), "another decision"
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value), f"-> {not value}"
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1), f"-> {value + 1}"
        case ast.Constant(value=str(text)):
            for new, *rest in texts(text, words):
                yield ast.Constant(new), *rest
        case ast.Tuple() | ast.List() | ast.Set() if not isinstance(parent, ast.Return | ast.Yield):
            for (new, what), item in zip(dropping(node, "elts"), node.elts, strict=True):
                yield new, what, str(item.value) if isinstance(item, ast.Constant) else ""
        case ast.Dict():
            for i, value in enumerate(node.values):
                keys, values = (each[:i] + each[i + 1 :] for each in (node.keys, node.values))
                yield ast.Dict(keys, values), f"drop {ast.unparse(node.keys[i] or value)}"
        case ast.Call(func=ast.Attribute(attr="lower" | "strip" | "rstrip" | "removeprefix")):
            yield node.func.value, f"drop .{node.func.attr}()"
        case ast.Call():
            for new, what in (*dropping(node, "keywords"), *dropping(node, "args")):
                if is_well_formed(new, node, namespace):
                    yield new, what
        case ast.Expr() | ast.AugAssign() | ast.Continue() | ast.Raise():
            yield ast.Pass(), "drop the statement"


def texts(text, are_words):
    if PROSE.search(text) and not are_words:
        return
    entries = list(ALTERNATIVE.finditer(text))
    if are_words and len(text.split()) > 1:
        entries += (word for word in re.finditer(r"(\S+)", text) if "|" not in word[0])
    for entry in entries:
        word = entry[entry.lastindex]
        yield text[: entry.start()] + text[entry.end() :], f"drop {word}", word
    if not entries:
        yield f"{text}XX", "+ XX", text


def is_well_formed(call, original, namespace):
    """A call that lacks a required argument only raises, which any test would notice."""
    with suppress(NameError, AttributeError, ValueError):
        if re.fullmatch(r"[\w.]+", called(call)):
            signature = inspect.signature(eval(called(call), namespace))
            try:
                return signature.bind(*call.args, **{k.arg or "": k for k in call.keywords})
            except TypeError:
                return False
    return call.args == original.args or (called(call).endswith(".has") and call.args)
