"""Agents' text, made safe to show."""

import re
import unicodedata

_UNSEEN = ("Cc", "Cf", "Cs", "Zl", "Zp")


def visible(text: str) -> str:
    """The text, with an escape for each character that could steer a terminal or hide words."""

    def shown(found: re.Match[str]) -> str:
        return ascii(found[0])[1:-1] if unicodedata.category(found[0]) in _UNSEEN else found[0]

    # The two joiners are part of ordinary Persian, Indic and emoji text.
    return re.sub(r"[^ -~\n\t\u200c\u200d]", shown, text.replace("\r\n", "\n"))
