"""Outside documents to typed values, through one strict converter.

cattrs' defaults coerce: `"false"` becomes `True`, and a string becomes a tuple of its letters.

A field's metadata may say that it is no `key` of the document; that it is `inline`, so its own
keys stand beside its neighbours; or how it is `written`, and then its converter reads it back.
One entry of a list may stand `alone`, and a list may have to be `filled`.
"""

import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from functools import cache, partial
from typing import Any, Literal, TypeVar, get_args, get_origin

import attrs
import cattrs
from cattrs.cols import list_structure_factory, mapping_structure_factory

from .errors import MISPLACED, ConfigError, suggest
from .typos import slip_in

T = TypeVar("T")
Hook = Callable[[Any, Any], Any]
Factory = Callable[[Any], Hook]

_EXPECTED = {str: "a string in quotes", bool: "true or false", int: "a whole number"}


def parse_toml(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # an endless number is a plain ValueError
        fix = slip_in(text, error) or "correct the syntax there"
        raise ConfigError(f"{name}: not valid TOML: {error}; {fix}") from None


def structure(data: object, cls: type[T], name: str) -> T:
    """`data` as a `cls`, or a `ConfigError` with one line for each fault."""
    try:
        return converter().structure(data, cls)
    except (cattrs.BaseValidationError, ValueError) as error:
        lines = (": ".join(filter(None, (name, *fault))) for fault in faults(error))
        raise ConfigError("\n".join(lines)) from None


def faults(error: BaseException, path: str = "", top: Any = None) -> Iterator[tuple[str, str]]:
    """Each fault in a failed conversion, as the key's path and what to do about it."""

    def child(key: object) -> str:
        return f"{path}[{key}]" if isinstance(key, int) else f"{path}.{key}".removeprefix(".")

    def belongs_on_top(key: object) -> bool:
        return bool(path) and attrs.has(top) and key in _keys(top)

    if isinstance(error, cattrs.ClassValidationError | cattrs.IterableValidationError):
        top = top or error.cl
        noted, others = error.group_exceptions()
        for cause, note in noted:
            key = note.name if isinstance(note, cattrs.AttributeValidationNote) else note.index
            # A table whose keys are free takes any key, and can only find fault with the value.
            is_free = isinstance(note, cattrs.IterableValidationNote)
            if is_free and isinstance(cause, ValueError) and belongs_on_top(key):
                yield child(key), MISPLACED
            elif not is_free and key in _inline(error.cl):
                yield from faults(cause, path, top)
            else:
                yield from faults(cause, child(key), top)
        for cause in others:
            yield from faults(cause, path, top)
    elif isinstance(error, cattrs.ForbiddenExtraKeysError):
        for key in sorted(error.extra_fields):
            if belongs_on_top(key):
                yield child(key), MISPLACED
            else:
                yield child(key), f"unknown key; {suggest(key, _keys(error.cl))}"
    else:
        yield path, "this key is required; add it" if isinstance(error, KeyError) else str(error)


@cache
def converter() -> cattrs.BaseConverter:
    strict = cattrs.BaseConverter()

    def table(cls: Any) -> Hook:
        fields = tuple(filter(_is_key, attrs.fields(attrs.resolve_types(cls))))
        return lambda value, _: _instance(cls, fields, _nested(value, cls), entry)

    def entry(field: Any, value: object) -> Any:
        if "written" in field.metadata:
            return value
        if field.metadata.get("alone"):
            return several(field.metadata, value, field.type)
        return strict.structure(value, field.type)

    def several(metadata: Mapping[str, Any], value: object, cls: Any) -> Any:
        if metadata.get("filled") and value == []:
            raise ValueError("it is empty; leave it out")
        return strict.structure([value] if isinstance(value, str | Mapping) else value, cls)

    def texts(value: object, _: Any) -> Any:
        return (
            value if isinstance(value, str) else several({"filled": True}, value, tuple[str, ...])
        )

    def mapping(cls: Any) -> Hook:
        return mapping_structure_factory(cls, strict)

    def sequence(cls: Any) -> Hook:
        items = list_structure_factory(cls, strict)
        return lambda value, _: get_origin(cls)(items(value, cls))

    for scalar in _EXPECTED:
        strict.register_structure_hook(scalar, _scalar)
    for union in (str | tuple[str, ...], str | tuple[str, ...] | None):
        strict.register_structure_hook(union, texts)
    strict.register_structure_hook_func(_is_choice, _choice)
    for applies, factory in (
        (attrs.has, _only(Mapping, "a table", table)),
        (_generic(Mapping, dict), _only(Mapping, "a table", mapping)),
        (_generic(tuple, list), _only(list | tuple, "a list in [...]", sequence)),
    ):
        strict.register_structure_hook_factory(applies, factory)
    return strict


def _instance(cls: Any, fields: Sequence[Any], table: Mapping[str, Any], read: Hook) -> Any:
    """What cattrs would generate code for, which takes longer than all of a document's reading."""
    values: dict[str, Any] = {}
    errors: list[Exception] = []
    for field in fields:
        if field.name in table or field.default is attrs.NOTHING:
            try:
                values[field.alias] = read(field, table[field.name])
            except Exception as error:
                error.add_note(cattrs.AttributeValidationNote(field.name, field.name, field.type))
                errors.append(error)
    if extra := table.keys() - {field.name for field in fields}:
        errors.append(cattrs.ForbiddenExtraKeysError("", cls, extra))
    if not errors:
        try:
            return cls(**values)
        except Exception as error:
            errors.append(error)
    raise cattrs.ClassValidationError(f"While structuring {cls.__name__}", errors, cls)


def _generic(*origins: object) -> Callable[[Any], bool]:
    return lambda cls: get_origin(cls) in origins


def _keys(cls: Any) -> list[str]:
    own = [field.name for field in attrs.fields(cls) if _is_key(field)]
    return own + [key for inner in _inline(cls).values() for key in _keys(inner)]


def _inline(cls: Any) -> dict[str, Any]:
    """The class of each inline field."""
    return {f.name: f.default.factory for f in attrs.fields(cls) if f.metadata.get("inline")}


def _nested(table: Mapping[str, Any], cls: Any) -> Mapping[str, Any]:
    """The table with the keys of each inline field moved into a table of their own."""
    for name, inner in _inline(cls).items():
        moved = {key: table[key] for key in _keys(inner) if key in table}
        if moved and name in table:
            raise ValueError(f"with `{name}`, put `{next(iter(moved))}` in it")
        if moved:
            table = {key: table[key] for key in table if key not in moved} | {name: moved}
    return table


def _is_key(field: "attrs.Attribute[Any]") -> bool:
    return bool(field.metadata.get("key", True))


def _only(kind: Any, expected: str, factory: Factory) -> Factory:
    """Each hook is built when it meets a value, since most documents use few of the classes."""
    hook_for = cache(factory)

    def checked(cls: Any, value: object, _: Any) -> Any:
        if attrs.has(cls) and type(value) is cls:  # a marker's keywords may hold one
            return value
        if not isinstance(value, kind):
            hint = "; in TOML, head each entry with [[...]]" if isinstance(value, Mapping) else ""
            raise ValueError(f"expected {expected}, got {value!r:.60}{hint}")
        return hook_for(cls)(value, cls)

    return lambda cls: partial(checked, cls)


def _scalar(value: object, cls: type) -> object:
    if issubclass(cls, Enum):  # cattrs dispatches a StrEnum as a str
        return _choice(value, cls)
    if type(value) is not cls:
        raise ValueError(f"expected {_EXPECTED[cls]}, got {value!r:.60}")
    return value


def _is_choice(cls: Any) -> bool:
    return get_origin(cls) is Literal or (isinstance(cls, type) and issubclass(cls, Enum))


def _choice(value: object, cls: Any) -> object:
    choices = {getattr(choice, "value", choice): choice for choice in get_args(cls) or cls}
    for spelling, choice in choices.items():
        if type(value) is type(spelling) and value == spelling:
            return choice
    if isinstance(value, str) and value in map(str, choices):
        raise ValueError(f"{value!r} is not allowed; write it without quotes")
    raise ValueError(f"{value!r:.60} is not allowed; {suggest(value, map(str, choices))}")
