"""Whether a phase's description only repeats its name."""

import re

_FILLERS = frozenset(
    """
    a all an and are at by do does for from here in is it its just now of on or our phase stage step
    that the then this to we will with
    """.split()
)


def echoes(name: str, description: str) -> bool:
    """True unless the description has a word of substance that the name lacks."""
    return _stems(description) <= _stems(name) | _stems(name.lower())


def _stems(text: str) -> set[str]:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
    return {_stem(word) for word in words if word not in _FILLERS}


def _stem(word: str) -> str:
    """Crude, but it makes one word of `plan`, `plans` and `planning`."""
    word = re.sub(r"(?<=..)(ies|ied|ying|y|ing|ed|es|e|(?<!s)s)$", "", word)
    return re.sub(r"(.)\1$", r"\1", word)
