"""A `repr` for the value types that the hook loads."""

from typing import Any

import attrs


class Value:
    """With `repr=False`. Generating a `repr` is half the cost of defining an attrs class."""

    __slots__ = ()

    def __repr__(self: Any) -> str:
        fields = (field.name for field in attrs.fields(type(self)) if field.repr)
        shown = ", ".join(f"{name}={getattr(self, name)!r}" for name in fields)
        return f"{type(self).__name__}({shown})"
