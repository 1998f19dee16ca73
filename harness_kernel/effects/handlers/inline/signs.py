"""Which dotted names a piece of Python could reach, by the words that it holds.

Imports and assignments give a name any spelling, but each of its parts must be written somewhere.
"""

from collections.abc import Iterable, Set

_ONLY_WORDS = {code: " " for code in range(128) if not (chr(code).isalnum() or chr(code) in "_$")}
#: A method of anything, or of a path object, needs no word for its owner.
_UNSPELT = ("*", "Path")


def words_in(code: str) -> set[str]:
    return set(code.translate(_ONLY_WORDS).split())


class Signs:
    """The words that it takes to reach one of some dotted names."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_last: dict[str, list[list[str]]] = {}
        for name in names:
            *owners, last = name.split(".")
            spelt = [owner for owner in owners if owner not in _UNSPELT]
            self._by_last.setdefault(last, []).append(spelt)

    def are_among(self, words: Set[str]) -> bool:
        ways = (way for last in self._by_last.keys() & words for way in self._by_last[last])
        return any(all(owner in words for owner in way) for way in ways)
