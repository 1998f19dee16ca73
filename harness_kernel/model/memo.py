"""Answers that are kept from call to call: an agent comes back to the same programs and files."""

from collections.abc import Callable
from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")

MAX_ANSWERS = 512
MAX_KEY_LENGTH = 512


class Memo(dict[K, V]):
    """`memo[key]` is a pure function's answer.

    Unlike `lru_cache` it keeps no long key, so a server stays small whatever it is sent.
    """

    def __init__(self, answer: Callable[[K], V]) -> None:
        self._answer = answer

    def __missing__(self, key: K) -> V:
        key = _plain(key)
        value = self._answer(key)
        if len(self) >= MAX_ANSWERS:
            self.clear()
        if len(str(key)) <= MAX_KEY_LENGTH:
            self[key] = value
        return value


def _plain(key: Any) -> Any:
    """A `Word`, however short, would keep the effects of its whole call alive."""
    if isinstance(key, tuple):
        return tuple(map(_plain, key))
    return str(key) if isinstance(key, str) else key
