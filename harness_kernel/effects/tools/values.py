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
    room = limit
    for item in items:
        room -= check_text(call, item, key, limit) + 1
        if room < -1:
            raise _too_long(call, key, limit)
    check_word_count(len(items))
    return items


def check_text(call: ToolCall, text: object, key: str, limit: int = MAX_COMMAND_BYTES) -> int:
    """Return its size in bytes. Raises as `checked` does."""
    if not isinstance(text, str):
        raise _malformed(call, key, f"must be a string, not {type(text).__name__}")
    if UNKNOWN in text:
        raise _malformed(call, key, "holds a NUL character")
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    if size > limit:
        raise _too_long(call, key, limit)
    return size


def _malformed(call: ToolCall, key: str, problem: str) -> MalformedError:
    return MalformedError(f"{key.removesuffix('[]')!r} of {call.tool} {problem}")


def _too_long(call: ToolCall, key: str, limit: int) -> OversizeError:
    return OversizeError(f"{key!r} of {call.tool} is longer than {limit >> 20} MiB")
