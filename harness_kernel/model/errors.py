"""The exceptions."""

import re
from collections.abc import Iterable

from .text import one_line

#: In TOML, a key that is added at the end of a file joins the last table.
MISPLACED = "unknown key; move it to the top, above any [table]"


class HarnessError(Exception):
    """The root of every exception that this library raises."""


class ConfigError(HarnessError):
    """A policy or a plugin cannot be used. The message names the file, the key and the fix."""


class UsageError(HarnessError, ValueError):
    """The caller asked for something that does not exist, such as an unknown host or role."""


class MalformedError(HarnessError):
    """A tool call lacks a key or has a value of the wrong type. The guard denies it."""


class OversizeError(HarnessError):
    """A tool call is past a stated limit. The guard denies it."""


class PlanError(HarnessError):
    """A plan cannot be read or changed. The message names the file and the cause."""

    def __init__(self, message: str) -> None:
        super().__init__(one_line(message))


def suggest(name: object, choices: Iterable[str]) -> str:
    """The fix for a name that is not among `choices`: the nearest one, or else all of them."""
    from difflib import get_close_matches  # slow to load, and only a mistake needs it

    by_lower_case = {choice.lower(): choice for choice in choices}
    padded = re.sub(r"^([a-z])(\d)$", r"\g<1>0\2", str(name).lower())  # R3 is R03, not R13
    listing = f"use one of: {', '.join(by_lower_case.values())}"
    if not (nearest := get_close_matches(padded, by_lower_case, n=1)):
        return listing
    guess = f"did you mean {by_lower_case[nearest[0]]!r}?"
    is_sure = get_close_matches(padded, nearest, cutoff=0.75)  # `vscode` is no slip for `codex`
    return guess if is_sure or not 1 < len(by_lower_case) <= 12 else f"{guess} If not, {listing}"
