"""Path patterns, in the manner of `.gitignore` and in any letter case."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from unicodedata import normalize

from .memo import Memo

_WILDCARDS = re.compile(r"\[[^]]*\]|[*?/]")


def folded(text: str) -> str:
    """One spelling for a name in any letter case, and with its accents composed or apart."""
    return text.lower() if text.isascii() else normalize("NFC", text.lower())


class PathPattern:
    """A pattern that matches a path and all that is below it.

    Without a slash it matches a name at any depth; `**` stands for any number of folders; a
    trailing slash matches folders only. One that starts with `/`, `~/` or a drive is absolute.
    """

    __slots__ = ("_folders_only", "_names", "absolute", "in_home", "needle", "plain_name", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        text = folded(text).replace("\\", "/")
        if text[1:3] == ":/":
            text = f"/{text}"
        elif self.text.startswith("\\\\"):
            text = f"/unc:{text[1:]}"
        self.in_home = text.startswith("~/")
        self.absolute = text.startswith("/")
        self._folders_only = text.endswith("/")
        names = [name for name in text.removeprefix("~/").split("/") if name not in ("", ".")]
        self._names = names if "/" in text.rstrip("/") else ["**", *names]
        #: Text that every match holds, which rules most paths out cheaply.
        self.needle: str = max(_WILDCARDS.split("/".join(names)), key=len)
        #: Better still, a whole name that every match holds.
        self.plain_name = next((n for n in reversed(names) if not _WILDCARDS.search(n)), None)

    def matches(self, names: Sequence[str], is_folder: bool | None, *, files_only: bool) -> bool:
        """Match the folded names of a path, taken from where the pattern is anchored."""
        ends = {0}
        for part in self._names:
            if part == "**":
                ends = set(range(min(ends), len(names) + 1))
            else:
                ends = {end + 1 for end in ends if end < len(names) and fits_glob(names[end], part)}
            if not ends:
                return False
        if files_only:
            return len(names) in ends and is_folder is not True
        return min(ends) < len(names) or not (self._folders_only and is_folder is False)

    def lies_below(self, names: Sequence[str]) -> bool:
        """Whether the pattern spells out the folder of these folded names, and goes on below it."""
        return len(names) < len(self._names) and self._names[: len(names)] == list(names)


def fits_glob(name: str, glob: str) -> bool:
    """`fnmatchcase`, which compiles even a plain name. One such as `[id]` also fits itself."""
    return name == glob or (("*" in glob or "?" in glob or "[" in glob) and fnmatchcase(name, glob))


class PathSet:
    """Path patterns that are compiled once, to be given to `Context.matches`.

    They hold in each work tree and outside the project too. With `files_only`, a folder of that
    name is no match, and neither is what it holds.
    """

    __slots__ = ("_files_only", "_may_match", "_patterns")

    def __init__(self, patterns: Iterable[str], *, files_only: bool = False) -> None:
        self._patterns = tuple(map(_pattern, patterns))
        self._files_only = files_only
        names = {pattern.plain_name for pattern in self._patterns}
        needles = {pattern.needle for pattern in self._patterns if not pattern.plain_name}
        #: False for most paths, at a small part of the cost of matching.
        self._may_match = Memo(partial(_holds_any, names, needles))

    def __iter__(self) -> Iterator[str]:
        return (pattern.text for pattern in self._patterns)

    def __len__(self) -> int:
        return len(self._patterns)


_pattern = lru_cache(maxsize=512)(PathPattern)  # several sets have the same


def _holds_any(names: Set[str | None], needles: Iterable[str], path: str) -> bool:
    text = folded(path)
    # A glob that could not be expanded, such as `.env*`, may stand for the name before it.
    has_name = not names.isdisjoint(text.replace("*", "/").split("/"))
    return has_name or any(map(text.__contains__, needles))
