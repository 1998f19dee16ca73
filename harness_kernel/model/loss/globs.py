"""Paths that stand for several: git's pathspecs, what `find` picks, and partly unknown text."""

import re
from fnmatch import translate
from functools import lru_cache

from ..words import SOME_NAME, UNKNOWN

_WILDCARD = re.compile(rf"[*?\[{UNKNOWN}{SOME_NAME}]")
_ANYTHING = rf"(?:\*\*/|{SOME_NAME}/|[*{UNKNOWN}{SOME_NAME}])+"


def is_glob(name: str) -> bool:
    return _WILDCARD.search(name) is not None


def known_folder(name: str) -> str:
    """The part of a relative path in front of the first name that has a wildcard."""
    wildcard = _WILDCARD.search(name)
    return name[: wildcard.start()].rpartition("/")[0] if wildcard else name


def fits(name: str, pattern: str) -> bool:
    """Whether a relative path is, or lies below, one that fits. A wildcard crosses slashes."""
    if pattern in ("", name) or name.startswith(f"{pattern}/"):
        return True
    return is_glob(pattern) and _compiled(pattern).match(name) is not None


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> re.Pattern[str]:
    glob = re.sub(_ANYTHING, "*", pattern)
    return re.compile(f"{translate(glob)}|{translate(f'{glob}/*')}")
