"""What attrs would generate for each of the value types that the hook loads."""

from typing import Any

import attrs


class Value:
    """With `eq=False` and `repr=False`, which cut the cost of defining a class by two thirds."""

    __slots__ = ()

    def __eq__(self: Any, other: Any) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        names = [field.name for field in attrs.fields(type(self)) if field.eq]
        return [getattr(self, name) for name in names] == [getattr(other, name) for name in names]

    def __hash__(self: Any) -> int:
        fields = (field for field in attrs.fields(type(self)) if field.eq)
        return hash(tuple(getattr(self, field.name) for field in fields if field.hash is not False))

    def __repr__(self: Any) -> str:
        fields = (field.name for field in attrs.fields(type(self)) if field.repr)
        shown = ", ".join(f"{name}={getattr(self, name)!r}" for name in fields)
        return f"{type(self).__name__}({shown})"
