"""The one matcher on commands, for a program's verbs, declared rules and exceptions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import translate
from functools import lru_cache, partial
from itertools import combinations, filterfalse
from typing import TYPE_CHECKING, NamedTuple

from .doubt import Answer, fits_any
from .effect import Effect
from .effects import Run
from .paths import expand_home
from .words import is_known

if TYPE_CHECKING:
    import regex

#: Globs, of which one must fit.
Choice = tuple[str, ...]
#: An option's name, and a glob for its value or None for any.
Wanted = tuple[str, str | None]

ANY_WORDS: Choice = ("...",)

_TIMEOUT_SECONDS = 0.25
_VERSION = re.compile(r"(-?\d+(\.\d+)*t?)?")
_MINOR_VERSION = re.compile(r"(\.\d+)*t?")
#: Each mix of this many doubtful words is tried, and each leading run of the larger number.
_MIXED_DOUBTS, _LEADING_DOUBTS = 3, 32


class Match(NamedTuple):
    """A condition on the command that causes an effect. All that it gives must fit.

    Only a `Run` can fit `words`, `options`, `variables` and `input`.
    """

    #: Names, of which one must be the program's: in any letter case, and with any version.
    programs: tuple[str, ...] = ()
    #: The leading subcommands and operands, in lower case. `ANY_WORDS` skips any number.
    words: tuple[Choice, ...] = ()
    #: For each entry, one of its options must be given. Values are in lower case.
    options: tuple[tuple[Wanted, ...], ...] = ()
    #: The variables that the call sets for the program, each with globs for its value.
    variables: tuple[tuple[str, Choice], ...] = ()
    #: A glob for the text on its standard input.
    input: str | None = None
    #: The leading words of the command as they are typed, from the program on.
    typed: tuple[str, ...] = ()
    #: Regular expressions, each of which must match some whole argument.
    patterns: tuple[regex.Pattern[str], ...] = ()
    #: None of these may fit.
    unless: tuple[Match, ...] = ()
    #: Text that is partly unknown fits wherever it could.
    hopeful: bool = False

    @classmethod
    def of(cls, phrase: str) -> Match:
        """Read a phrase such as `s3 rm --recursive unless --quiet`, or raise `ValueError`.

        A word is a glob for the next subcommand or operand, and `...` skips any number of them.
        `--name` asks for an option, `--name=glob` for its value, `NAME=glob` for a variable, and
        `<glob` for the input. `a|b` is either. Each `unless` starts a phrase that must not fit.
        """
        own, *exclusions = re.split(r"(?:\A|\s)unless(?=\s|\Z)", phrase)
        if not own.split():
            raise ValueError(f"a part of {phrase!r} is empty; write `...` for any arguments")
        words: list[Choice] = []
        options: list[tuple[Wanted, ...]] = []
        variables: list[tuple[str, Choice]] = []
        input = None
        for term in own.split():
            name, equals, values = term.partition("=")
            if term.startswith("-"):
                options.append(tuple(map(_wanted, term.split("|"))))
            elif term.startswith("<"):
                input = term[1:]
            elif equals and name.isidentifier() and name[0].isupper():
                variables.append((name, tuple(values.split("|"))))
            else:
                words.append(tuple(term.lower().split("|")))
        unless = tuple(map(cls.of, exclusions))
        return cls((), tuple(words), tuple(options), tuple(variables), input, unless=unless)

    def fits(self, effect: Effect, home: str = "~") -> bool:
        """Whether the effect's command meets the condition, in some reading of its arguments.

        `home` is what a leading `~` stands for in `typed` and in a variable's value.
        """
        readings = readings_of(effect) if isinstance(effect, Run) else [()]
        return self.fits_one_of(effect, readings, home)

    def fits_one_of(
        self, effect: Effect, readings: Sequence[Sequence[str]], home: str = "~"
    ) -> bool:
        """As `fits`, for a caller that tries many matches on the same `readings_of` a run."""
        for words in readings:  # noqa: SIM110 (a generator costs more than the test)
            if self._fits(effect, words, home):
                return True
        return False

    def always_fits(self, run: Run, home: str = "~") -> bool:
        """Whether it fits in every reading, as a condition must that lets a command pass."""
        return all(self._fits(run, words, home) for words in readings_of(run))

    def answer(self, run: Run, *, in_every_reading: bool = False) -> Answer:
        """Whether it fits. None where that turns on unknown text, or on a doubtful word."""
        if self.always_fits(run) if in_every_reading else self.fits(run):
            return True
        is_plain = is_known("".join(run.args))
        return None if (self if is_plain else self._replace(hopeful=True)).fits(run) else False

    def readings(self, run: Run) -> Iterator[Sequence[str]]:
        """Yield the run's subcommands and operands, in each reading that fits."""
        return (words for words in readings_of(run) if self._fits(run, words, "~"))

    def covers(self, other: Match) -> bool:
        """Whether this fits every command that the other fits. In doubt, False."""
        theirs = {name.lower() for name in other.programs}
        ours = {name.lower() for name in self.programs}
        return (
            (not ours or (bool(theirs) and theirs <= ours))
            and len(self.words) <= len(other.words)
            and all(map(_covers_word, self.words, other.words))
            and all(_is_implied(choice, other.options) for choice in self.options)
            and all(
                any(name == own and _covers_word(wide, narrow) for own, narrow in other.variables)
                for name, wide in self.variables
            )
            and self.input in (None, other.input)
            and other.typed[: len(self.typed)] == self.typed
            and {p.pattern for p in self.patterns} <= {p.pattern for p in other.patterns}
            and all(any(wide.covers(each) for wide in other.unless) for each in self.unless)
        )

    def _fits(self, effect: Effect, words: Sequence[str], home: str) -> bool:
        if isinstance(effect, Run):
            program = effect.program
            if not self._fits_parsed(effect, words, home):
                return False
        elif self.words or self.options or self.variables or self.input:
            return False
        else:
            program = next(iter(effect.command), "").rpartition("/")[2]
        if self.programs and not any(_is_named(program, name) for name in self.programs):
            return False
        if (self.typed or self.patterns) and not self._fits_text(effect.command, home):
            return False
        return not (self.unless and any(each._fits(effect, words, home) for each in self.unless))

    def _fits_parsed(self, run: Run, words: Sequence[str], home: str) -> bool:
        for choice in self.options:
            if not any(_is_given(wanted, run.options, self.hopeful) for wanted in choice):
                return False
        for name, globs in self.variables:
            spellings = (*globs, *(expand_home(glob, home) for glob in globs))
            if name not in run.env or not _is_one_of(run.env[name], spellings):
                return False
        if self.input and not _is_one_of(run.stdin.text[:256], (self.input,)):
            return False
        return _leads(self.words, words, self.hopeful)

    def _fits_text(self, command: Sequence[str], home: str) -> bool:
        if len(command) < len(self.typed):
            return False
        for typed, given in zip(self.typed, command, strict=False):
            if given not in (typed, expand_home(typed, home)):
                return False
        return all(
            any(pattern.fullmatch(word, timeout=_TIMEOUT_SECONDS) for word in command[1:])
            for pattern in self.patterns
        )


def readings_of(run: Run) -> list[Sequence[str]]:
    """Return the subcommands and operands, and then again without those that may be values."""
    words, doubtful = (*run.subcommand, *run.operands), run.doubtful
    if not doubtful:
        return [words]
    mixed, leading = doubtful[:_MIXED_DOUBTS], min(len(doubtful), _LEADING_DOUBTS)
    omissions = {each for size in range(len(mixed)) for each in combinations(mixed, size + 1)}
    omissions.update(doubtful[:size] for size in (*range(1, leading), len(doubtful)))
    return [words, *(_without(words, frozenset(places)) for places in omissions)]


def _without(words: Sequence[str], places: frozenset[int]) -> Sequence[str]:
    return [word for place, word in enumerate(words) if place not in places]


def _wanted(text: str) -> Wanted:
    name, equals, value = text.lstrip("-").partition("=")
    if not (name and text.startswith("-")):
        raise ValueError(f"{text!r} stands among options; write it as --name or --name=value")
    return name, value.lower() if equals else None


def _is_named(program: str, name: str) -> bool:
    """`pip` is also `pip3` and `pip3.12`; `python3` is also `python3.12`, but not `python31`."""
    version = _MINOR_VERSION if name[-1:].isdigit() else _VERSION
    return program.lower().startswith(name.lower()) and bool(version.fullmatch(program, len(name)))


def _is_one_of(text: str, globs: Choice, hopeful: bool = False) -> bool:
    if hopeful:
        return fits_any(text, globs) is not False
    return bool(_test_for(globs)(text))


@lru_cache(maxsize=4096)
def _test_for(globs: Choice) -> Callable[[str], object]:
    names = frozenset(filterfalse(is_glob, globs))
    if not (pattern := "|".join(map(translate, filter(is_glob, globs)))):
        return names.__contains__
    return lambda text: text in names or re.match(pattern, text)


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def _is_given(wanted: Wanted, options: Mapping[str, Sequence[str]], hopeful: bool) -> bool:
    name, glob = wanted
    if glob is None or name not in options:
        return name in options
    return any(_is_one_of(value.lower(), (glob,), hopeful) for value in options[name])


def _leads(choices: Sequence[Choice], words: Sequence[str], hopeful: bool) -> bool:
    """Whether the words start as the choices say, by following every place that they may reach."""
    places: Sequence[int] = (0,)
    for choice in choices:
        if choice == ANY_WORDS:
            places = range(places[0], len(words) + 1)
            continue
        fits = partial(_is_one_of, globs=choice, hopeful=True) if hopeful else _test_for(choice)
        count = len(words)
        places = [place + 1 for place in places if place < count and fits(words[place].lower())]
        if not places:
            return False
    return True


def _covers_word(wide: Choice, narrow: Choice) -> bool:
    if ANY_WORDS in (wide, narrow):
        return wide == narrow
    return "*" in wide or all(
        glob in wide or (not is_glob(glob) and _is_one_of(glob, wide)) for glob in narrow
    )


def _is_implied(choice: Sequence[Wanted], given: Sequence[Sequence[Wanted]]) -> bool:
    """Whether one of `choice` is sure to be there when one of each entry of `given` is."""

    def is_covered(name: str, value: str | None) -> bool:
        globs = tuple(glob for own, glob in choice if own == name and glob is not None)
        return (name, None) in choice or (value is not None and _covers_word(globs, (value,)))

    return any(all(is_covered(*wanted) for wanted in entry) for entry in given)
