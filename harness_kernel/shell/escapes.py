"""Backslash escapes, as in `$'...'`, `echo -e`, `printf` and the strings of most languages."""

import re

_ESCAPE = r"(?s)\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|U([0-9a-fA-F]{1,8})|(.))"
_NAMED = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


def unescape(text: str) -> str:
    return re.sub(_ESCAPE, _character, text) if "\\" in text else text


def _character(escape: re.Match[str]) -> str:
    if name := escape[5]:
        return _NAMED.get(name, escape[0])
    code = int(escape[1], 8) & 0xFF if escape[1] else int(escape[0][2:], 16)
    return chr(min(code, 0x10FFFF))
