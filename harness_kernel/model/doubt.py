"""Logic with a third answer, for values that cannot be known before a call runs."""

import re
from collections.abc import Iterable

from .patterns import fits_glob
from .words import SOME_NAME, UNKNOWN, is_known

#: None is "it may be either".
Answer = bool | None

_UNKNOWN_PART = f"[{UNKNOWN}{SOME_NAME}]"
_WILDCARD = r"[*?]|\[.+?\]"


def all_of(answers: Iterable[Answer]) -> Answer:
    """Like `all`, it asks for no answer after the first False."""
    result: Answer = True
    for answer in answers:
        if answer is False:
            return False
        result = result and answer
    return result


def any_of(answers: Iterable[Answer]) -> Answer:
    return negated(all_of(map(negated, answers)))


def negated(answer: Answer) -> Answer:
    return None if answer is None else not answer


def fits_any(text: str, globs: Iterable[str]) -> Answer:
    """Whether the text fits one of the globs, whatever its unknown parts come to hold."""
    return any_of(_fits(text, glob) for glob in globs)


def _fits(text: str, glob: str) -> Answer:
    if is_known(text):
        return fits_glob(text, glob)
    if "?" not in glob and "[!" not in glob and fits_glob(text, glob):
        return True
    known, wanted = re.split(_UNKNOWN_PART, text), re.split(_WILDCARD, glob)
    starts = known[0].startswith(wanted[0]) or wanted[0].startswith(known[0])
    ends = known[-1].endswith(wanted[-1]) or wanted[-1].endswith(known[-1])
    return None if starts and ends else False
