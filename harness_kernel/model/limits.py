"""How much reading one call may cost."""

from collections.abc import Iterable, Iterator
from typing import NoReturn, TypeVar

from .errors import OversizeError

T = TypeVar("T")

MAX_COMMAND_BYTES = 1024 * 1024
MAX_NESTING = 64
MAX_WORDS = 10_000
# These two bound what the limits above do not: text that doubles, and branches that multiply.
MAX_CHARACTERS = 8 * MAX_COMMAND_BYTES
MAX_STEPS = 10 * MAX_WORDS
# Scripts are read up to these. What lies beyond is not refused, but goes unread.
MAX_SCRIPT_BYTES = 256 * 1024
MAX_SCRIPT_DEPTH = 10
MAX_SCRIPTS = 200
MAX_SCRIPT_STEPS = 25_000


class Budget:
    """What one call has used so far. `with budget:` enters one level of nesting."""

    __slots__ = ("characters", "depth", "steps", "words")

    def __init__(self) -> None:
        self.depth = self.words = self.characters = self.steps = 0

    def __enter__(self) -> None:
        self.depth += 1
        check_nesting(self.depth)

    def __exit__(self, *exception: object) -> None:
        self.depth -= 1

    def alternatives(self, items: Iterable[T]) -> Iterator[T]:
        """Each item in turn. Only the words of the dearest count, though all their steps do."""
        start = most = self.words
        for item in items:
            self.words = start
            yield item
            most = max(most, self.words)
        self.words = most

    def spend_words(self, count: int, characters: int = 0) -> None:
        self.words += count
        self.steps += count
        self.characters += characters
        if self.words > MAX_WORDS or self.steps > MAX_STEPS or self.characters > MAX_CHARACTERS:
            self._refuse()

    def spend_steps(self, count: int) -> None:
        self.steps += count
        if self.steps > MAX_STEPS:
            self._refuse()

    def spend_characters(self, count: int) -> None:
        self.characters += count
        if self.characters > MAX_CHARACTERS:
            self._refuse()

    def _refuse(self) -> NoReturn:
        check_word_count(self.words)
        if self.steps > MAX_STEPS:
            raise OversizeError(f"following the command takes more than {MAX_STEPS:,} steps")
        raise OversizeError("the command expands to more than 8 MiB of text")


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise OversizeError(f"the command nests more than {MAX_NESTING} levels deep")


def check_word_count(count: int) -> None:
    if count > MAX_WORDS:
        raise OversizeError(f"the command expands to more than {MAX_WORDS:,} words")
