"""JSON without the liberties that the standard library takes."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from .shapes import Fault, Where

_SURROGATE = re.compile("[\ud800-\udfff]")
_MAX_DIGITS = 300  # so that every whole number is also a finite float


class _Ambiguous(dict[str, Any]):
    """An object that gave a key more than once."""

    repeated: list[str]


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(plain := dict(pairs)) == len(pairs):
        return plain
    marked = _Ambiguous(plain)
    marked.repeated = [key for key, n in Counter(key for key, _ in pairs).items() if n > 1]
    return marked


def _integer(digits: str) -> float:
    return int(digits) if len(digits) <= _MAX_DIGITS else math.inf


#: Not `strict`, because a raw line break in a string can mean only one thing.
decode = json.JSONDecoder(object_pairs_hook=_object, parse_int=_integer, strict=False).decode


def walk(value: object, where: Where = ()) -> Iterator[tuple[Where, Any]]:
    """The value and everything in it, in document order."""
    stack = [(where, value)]
    while stack:
        where, value = stack.pop()
        yield where, value
        if isinstance(value, dict | list):
            items: Any = value.items() if isinstance(value, dict) else enumerate(value)
            stack += reversed([((*where, key), item) for key, item in items])


def flaws(document: object) -> Iterator[Fault]:
    """What `decode` let through so that it could be reported with its path."""
    for where, value in walk(document):
        if isinstance(value, _Ambiguous):
            for key in value.repeated:
                yield Fault((*where, key), "this key is given more than once; give it once")
        elif isinstance(value, float) and not math.isfinite(value):
            yield Fault(where, "the number is not finite, or is too large")
        if any(isinstance(text, str) and _SURROGATE.search(text) for text in (value, *where[-1:])):
            yield Fault(where, "the text holds half of a surrogate pair")
