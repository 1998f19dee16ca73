"""The shape of an attrs class, a dataclass or a pydantic model, from its source."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from types import NoneType
from typing import NamedTuple

from attrs import has

from .. import envelopes
from ..reflection import shape_of
from ..shapes import Choice, Field, ListOf, MapOf, OneOf, Record, Scalar, Shape
from .sources import Found, Meaning, Module, Sources, bindings, in_scope

_SCALARS = {"str": str, "bool": bool, "int": int, "float": float, "path": str, "purepath": str}
_LISTS = {"list", "tuple", "set", "frozenset", "sequence"}
_ENUMS = {"enum", "strenum", "intenum"}
_BASES_WITHOUT_FIELDS = {"basemodel", "object", "generic", "abc"}
_FIELD_MAKERS = {"field", "ib", "attrib"}


class Model(NamedTuple):
    record: Record
    #: What code may read from an instance: fields, properties and methods.
    attributes: frozenset[str]


class Models:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._known: dict[object, Model | None] = {}
        self._reading: set[ast.AST] = set()
        self._records: dict[ast.AST, Record] = {}

    def of(self, meaning: Meaning) -> Model | None:
        """None unless it is a class whose fields can all be known."""
        if meaning not in self._known:
            self._known[meaning] = None  # a class that inherits from itself
            if isinstance(meaning, str) and meaning.startswith("harness_kernel."):
                self._known[meaning] = built_in(meaning.rpartition(".")[2])
            elif isinstance(meaning, Found) and isinstance(meaning.node, ast.ClassDef):
                self._known[meaning] = self._model(meaning.module, meaning.node)
        return self._known[meaning]

    def _model(self, module: Module, cls: ast.ClassDef) -> Model | None:
        if any(_is_alias_generator(node) for node in ast.walk(cls)):
            return None
        record, attributes = Record(cls.name), set(bindings(cls))
        self._records[cls] = record
        for base in reversed(cls.bases):
            base = base.value if isinstance(base, ast.Subscript) else base
            meaning = self._sources.resolve(module, base)
            if inherited := self.of(meaning):
                record.fields |= inherited.record.fields
                attributes |= inherited.attributes
            elif _last(meaning) not in _BASES_WITHOUT_FIELDS:
                del self._records[cls]
                return None
        for name, annotation, value in self._declarations(module, cls):
            attributes.add(name)
            options = self._options(module, annotation, value)
            if (
                not name.startswith("_")
                and self._constant(module, options.get("init")) is not False
            ):
                alias = self._constant(
                    module, options.get("validation_alias", options.get("alias"))
                )
                required = not options.keys() & {"default", "default_factory", "factory"}
                key = alias if isinstance(alias, str) else name
                record.fields[key] = Field(self._shape(module, annotation), required)
        return Model(record, frozenset(attributes))

    def _declarations(
        self, module: Module, cls: ast.ClassDef
    ) -> Iterator[tuple[str, ast.expr, ast.expr | None]]:
        for node in in_scope(cls):
            match node:
                case ast.AnnAssign(ast.Name(name), annotation, value) if name != "model_config":
                    if self._head(module, annotation) != "classvar":
                        yield name, annotation, value
                case ast.Assign([ast.Name(name)], ast.Call(maker) as value):
                    if self._head(module, maker) in _FIELD_MAKERS:
                        yield name, ast.Constant(...), value

    def _options(
        self, module: Module, annotation: ast.expr, value: ast.expr | None
    ) -> dict[str | None, ast.expr]:
        """The arguments of `field(...)`, however the class gives them."""
        options: dict[str | None, ast.expr] = {}
        extras = _arguments(annotation) if self._head(module, annotation) == "annotated" else []
        for node in (*extras, value):
            if isinstance(node, ast.Call) and self._head(module, node.func) in _FIELD_MAKERS:
                options.update(zip(["default"], node.args, strict=False))
                options |= {keyword.arg: keyword.value for keyword in node.keywords}
            elif node and node is value:
                options["default"] = node
        if self._constant(module, options.get("default")) is ...:
            del options["default"]
        return options

    def _shape(self, module: Module, node: ast.AST) -> Shape:
        """A type that is not understood, such as `datetime`, takes any value."""
        meaning = self._sources.resolve(module, node)
        if not isinstance(meaning, Found):
            model = self.of(meaning)
            return model.record if model else _generic(_last(meaning), [])
        if isinstance(meaning.node, ast.ClassDef):
            return self._class(meaning.module, meaning.node)
        if meaning.node in self._reading:  # an alias that contains itself
            return Shape()
        self._reading.add(meaning.node)
        shape = self._expression(*meaning)
        self._reading.remove(meaning.node)
        return shape

    def _expression(self, module: Module, node: ast.AST) -> Shape:
        match node:
            case ast.Constant(None):
                return Scalar(NoneType)
            case ast.Constant(str(text)):
                with suppress(SyntaxError, ValueError):
                    return self._shape(module, ast.parse(text, mode="eval").body)
            case ast.BinOp(left, ast.BitOr(), right):
                return OneOf((self._shape(module, left), self._shape(module, right)))
            case ast.Subscript() if self._head(module, node) == "literal":
                return self._choice(module, _arguments(node))
            case ast.Subscript():
                inner = [self._shape(module, argument) for argument in _arguments(node)]
                return _generic(self._head(module, node), inner)
        return Shape()

    def _class(self, module: Module, cls: ast.ClassDef) -> Shape:
        if any(self._head(module, base) in _ENUMS for base in cls.bases):
            members = [node.value for node in cls.body if isinstance(node, ast.Assign)]
            return self._choice(module, members)
        self.of(Found(module, cls))
        return self._records.get(cls, Shape())

    def _choice(self, module: Module, nodes: list[ast.expr]) -> Shape:
        values = tuple(self._constant(module, node) for node in nodes)
        return Choice(values) if all(isinstance(v, str | int | None) for v in values) else Shape()

    def _constant(self, module: Module, node: ast.expr | None) -> object:
        """Its value, or else NotImplemented."""
        meaning = node and self._sources.resolve(module, node)
        if isinstance(meaning, Found) and isinstance(meaning.node, ast.Constant):
            return meaning.node.value
        return NotImplemented

    def _head(self, module: Module, node: ast.expr) -> str:
        head = node.value if isinstance(node, ast.Subscript) else node
        return _last(self._sources.resolve(module, head))


def _generic(name: str, arguments: list[Shape]) -> Shape:
    first, last = (arguments[0], arguments[-1]) if arguments else (Shape(), Shape())
    if name in _SCALARS:
        return Scalar(_SCALARS[name])
    if name in _LISTS:
        return ListOf(first if len(arguments) < 2 or type(last) is Shape else OneOf((*arguments,)))
    if name in ("dict", "mapping"):
        return MapOf(last)
    if name in ("union", "optional") and arguments:
        return OneOf((*arguments, *[Scalar(NoneType)] * (name == "optional")))
    return first if name in ("annotated", "final") else Shape()


def built_in(name: str) -> Model | None:
    cls = getattr(envelopes, name, None)
    return Model(shape_of(cls), frozenset(dir(cls))) if isinstance(cls, type) and has(cls) else None


def _last(meaning: Meaning) -> str:
    """`list` for `typing.List`, and for anything else from outside the project of that name."""
    return meaning.rpartition(".")[2].lower() if isinstance(meaning, str) else ""


def _arguments(node: ast.expr) -> list[ast.expr]:
    if not isinstance(node, ast.Subscript):
        return []
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def _is_alias_generator(node: ast.AST) -> bool:
    """Pydantic's way to rename every key, by a function that we would have to run."""
    return any(getattr(node, part, None) == "alias_generator" for part in ("arg", "id", "value"))
