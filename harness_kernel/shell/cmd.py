"""The tokens of a line for Windows' `cmd`."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_TOKEN = re.compile(
    r"(?P<operator>&&?|\|\|?|[()\n])"
    r"|(?P<duplicate>\d?[<>]&\d)"
    r"|(?P<redirect>\d?(?:>>?|<))"
    r'|(?P<word>(?:[^\s&|()<>"^]++|\^.?|"[^"\n]*+"?)++)',
    re.S,
)
_QUOTING = re.compile(r'\^\r?\n|\^(.?)|"([^"\n]*+)"?', re.S)


class Token(NamedTuple):
    kind: Literal["operator", "redirect", "word"]
    #: Without quotes and carets.
    text: str


def tokens(line: str) -> Iterator[Token]:
    """`%NAME%` is not read here: `cmd` replaces it before it looks at anything else."""
    for match in _TOKEN.finditer(line):
        if match.lastgroup == "word":
            yield Token("word", _QUOTING.sub(lambda m: "".join(m.groups("")), match[0]))
        elif match.lastgroup != "duplicate":
            yield Token("operator" if match["operator"] else "redirect", match[0])


def split(line: str) -> list[str]:
    """The arguments that a program finds in its command line. Only quotes count there."""
    words = re.findall(r'(?:\\"|[^\s"]|"(?:\\"(?!\Z)|[^"])*+"?)++', line)
    return [re.sub(r'\\(")(?!\Z)|"', r"\1", word) for word in words]
