"""Copies of the values that every call makes."""

from typing import Any, TypeVar

T = TypeVar("T")

_new, _set = object.__new__, object.__setattr__


def like(value: T, changes: dict[str, Any]) -> T:
    """`attrs.evolve` for a frozen class with no slots and no validators.

    For a class of twenty fields it takes a third of the time of `__init__` itself.
    """
    copy = _new(type(value))
    _set(copy, "__dict__", value.__dict__ | changes)
    return copy
