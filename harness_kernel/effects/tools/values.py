"""The texts in a call's arguments, checked."""

from typing import Any

from ...model.call import ToolCall, first_key, values_at
from ...model.errors import MalformedError, OversizeError
from ...model.limits import MAX_COMMAND_BYTES, check_word_count
from ...model.words import UNKNOWN


def texts_at(
    call: ToolCall, keys: str | None, limit: int = MAX_COMMAND_BYTES, *, required: bool = False
) -> list[str]:
    """Return each text under the keys that is not empty."""
    found = values_at(call.args, keys) if keys else ()
    texts = [text for value, key in found for text in checked(call, value, key, limit) if text]
    if required and not texts:
        raise missing(call, keys)
    return texts


def missing(call: ToolCall, keys: str | None) -> MalformedError:
    return MalformedError(f"{call.tool} needs the argument {first_key(keys or '')!r}")


def checked(call: ToolCall, value: object, key: str, limit: int = MAX_COMMAND_BYTES) -> list[str]:
    """Return the value's texts. Raises `MalformedError` or `OversizeError`."""
    items: list[Any] = value if isinstance(value, list) and key.endswith("[]") else [value]
    size = 0
    for item in items:
        if not isinstance(item, str):
            problem = f"must be a string, not {type(item).__name__}"
        elif UNKNOWN in item:
            problem = "holds a NUL character"
        else:
            size += 1 + (len(item) if item.isascii() else len(item.encode(errors="replace")))
            continue
        raise MalformedError(f"{key.removesuffix('[]')!r} of {call.tool} {problem}")
    if size - 1 > limit:
        raise OversizeError(f"{key!r} of {call.tool} is longer than {limit >> 20} MiB")
    check_word_count(len(items))
    return items
