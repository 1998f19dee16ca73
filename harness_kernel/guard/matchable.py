"""Refuses what reads like a pattern or a name, but could never match or would match everything."""

import re
from collections.abc import Iterator, Sequence

from ..effects.programs import ProgramTable
from ..model.policy import Policy

Faults = Sequence[tuple[str, str]]

_ESCAPE = (
    r"[\b\t\n\f\r]",
    "has an escape such as \\n or \\b; put it in single quotes, which keep a backslash",
)
_NAME_FAULTS = (
    _ESCAPE,
    (r"\A | \Z", "starts or ends with a space; remove it"),
    (r"(\*|/|\.\w+), \S", "is a list in one string; put each entry in its own quotes"),
)
_PATH_FAULTS = (
    (r"\A[\s./\\]*\Z", "names no path; name a file or a folder"),
    (r"\A!", "is a negation; use an entry of [[exceptions]] instead"),
    (r"(\A|[/\\])\.\.([/\\]|\Z)", "climbs out of its folder; start it with / or ~/ instead"),
    (r"\{[^{}]*,[^{}]*\}", "has braces, which are not expanded; list each pattern"),
    (r"\A(\$|%\w+%)", "has a variable, which is not expanded; start it with / or ~/ instead"),
    *_NAME_FAULTS,
)
_BRANCH_FAULTS = (
    (r"\Arefs/heads/", "is a ref; give the branch's name alone"),
    *_NAME_FAULTS,
    (" ", "has a space, as no branch has; put each name in its own quotes"),
)
#: The other escapes mean the same to TOML and to a regular expression.
_REGEX_FAULTS = ((r"[\b]", _ESCAPE[1]),)


def check_matchable(policy: Policy, programs: ProgramTable) -> None:
    if not all(map(str.strip, policy.protect.branches)):
        raise policy._error("protect.branches", "an entry is empty; name a branch")
    for key, texts, faults in _entries(policy):
        for text in texts:
            for fault, fix in faults:
                if re.search(fault, text):
                    raise policy._error(key, f"{text!r} {fix}")
            if faults is not _REGEX_FAULTS and not text.isprintable():
                from ..model.slips import hidden_character

                if hidden := hidden_character(text):
                    raise policy._error(key, f"{text!r} has a hidden character; remove {hidden}")
    for index, rule in enumerate(policy.rules):
        if rule.program and (usual := programs.find(rule.program)[0]) != rule.program:
            problem = f"rules see {rule.program!r} as {usual!r}; write that"
            raise policy._error(f"rules[{index}].program", problem)


def _entries(policy: Policy) -> Iterator[tuple[str, Sequence[str], Faults]]:
    for name in ("secrets", "deny", "ask", "warn"):
        yield f"protect.{name}", getattr(policy.protect, name), _PATH_FAULTS
    yield "protect.branches", policy.protect.branches, _BRANCH_FAULTS
    yield "scratch", policy.scratch, _PATH_FAULTS
    yield "floor.admit", policy.floor.admit, _NAME_FAULTS
    for index, rule in enumerate(policy.rules):
        yield f"rules[{index}].paths", rule.paths, _PATH_FAULTS
        yield f"rules[{index}].program", [rule.program or ""], _NAME_FAULTS
        yield f"rules[{index}].args", rule.args, _REGEX_FAULTS
    for index, exception in enumerate(policy.exceptions):
        if exception.path is not None:
            yield f"exceptions[{index}].path", [exception.path], _PATH_FAULTS
