"""Agents' text, made safe to show."""

import re
import unicodedata

_UNSEEN = ("Cc", "Cf", "Cs", "Zl", "Zp")


def one_line(text: str) -> str:
    """The text, with an escape for each character that could steer a terminal or hide words."""
    # The two joiners are part of ordinary Persian, Indic and emoji text.
    return re.sub(r"[^ -~\u200c\u200d]", _shown, text)


def visible(text: str) -> str:
    """As `one_line`, but line breaks and tabs stay."""
    return re.sub(r"[^\n\t]+", lambda part: one_line(part[0]), text.replace("\r\n", "\n"))


def _shown(found: re.Match[str]) -> str:
    return ascii(found[0])[1:-1] if unicodedata.category(found[0]) in _UNSEEN else found[0]


def clipped(text: str, width: int) -> str:
    """The start of the text, as `one_line` shows it."""
    return one_line(text[:width]) + "..." * (len(text) > width)
