"""Agents' text, made safe to show."""

import re

#: Controls other than tab and line feed, line separators, direction overrides and lone surrogates.
_UNSEEN = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def visible(text: str) -> str:
    """The text, with an escape for each character that could steer a terminal or hide words."""
    return re.sub(_UNSEEN, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
