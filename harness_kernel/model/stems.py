"""What a name or a description says, whatever its spelling."""

import re
import unicodedata

_NOT_A_WORD = re.compile(r"[\W_]+")
#: A plan's tags, the hump of camelCase, and the Japanese that joins a verb to its object.
_BETWEEN_WORDS = re.compile(r"\[[^\[\]]*\](?!\()|depends:\S+|(?<=[a-z])(?=[A-Z])|を|します|する")
_ENDING = re.compile(r"(?<=..)(?:ies|ied|ying|y|ing|ed|es|e|(?<!s)s)$")
_DOUBLED = re.compile(r"([a-z])\1$")
_FILLERS = frozenset(
    """
    a all an and are at by do does for from here in is it its just now of on or our phase stage step
    task that the then this to we will with
    """.split()
)


def words(text: str) -> str:
    """Lower-case words alone, to compare names: `**Depends-On**` is `depends on`."""
    return _NOT_A_WORD.sub(" ", unicodedata.normalize("NFKC", text).casefold()).strip()


def stems(text: str) -> set[str]:
    """Crude, but `commitPlan` and "Committing the plans" have the same."""
    said = words(_BETWEEN_WORDS.sub(" ", text)).split()
    return {_DOUBLED.sub(r"\1", _ENDING.sub("", word)) for word in said if word not in _FILLERS}


def echoes(name: str, description: str) -> bool:
    """True unless the description has a word of substance that the name lacks."""
    return stems(description) <= stems(name) | stems(name.lower())
