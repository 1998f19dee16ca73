"""Tables of commands that are dangerous by their verb, for rules to match runs against."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from ..model.effects import Run


class Verb(NamedTuple):
    programs: str
    #: Globs for the first subcommands and operands, in any case. `a|b` is either; `...` skips any.
    words: str
    #: What the command does, to finish a sentence.
    harm: str
    #: One of these options must be given; `name=value` asks for that value, in any case.
    needs: str = ""
    unless: str = ""
    #: As `words`, for commands that would fit but are harmless.
    but: str = ""

    def fits(self, run: Run) -> bool:
        if self.needs and not (run.options and _given_any(run, self.needs)):
            return False
        words = [*run.subcommand, *run.operands]
        return (
            _leads(self.words.lower().split(), words)
            and not run.has(*self.unless.split())
            and not (self.but and _leads(self.but.split(), words))
        )


class VerbTable:
    def __init__(self, *verbs: Verb) -> None:
        self.by_program: dict[str, list[Verb]] = {}
        for verb in verbs:
            for program in verb.programs.split():
                self.by_program.setdefault(program, []).append(verb)

    def harm(self, run: Run) -> str | None:
        """What harm the run does. A dry run does none."""
        for verb in self.by_program.get(run.program, ()):
            if not run.dry and verb.fits(run):
                return verb.harm
        return None


def _leads(globs: list[str], words: list[str]) -> bool:
    if not globs:
        return True
    if globs[0] == "...":
        return any(_leads(globs[1:], words[skipped:]) for skipped in range(8))
    if not words:
        return False
    word, choices = words[0].lower(), globs[0].split("|")
    fits = word in choices or ("*" in globs[0] and any(fnmatchcase(word, c) for c in choices))
    return fits and _leads(globs[1:], words[1:])


def _given_any(run: Run, options: str) -> bool:
    for option in options.split():
        name, _, value = option.partition("=")
        if name in run.options and (not value or value in map(str.lower, run.options[name])):
            return True
    return False
