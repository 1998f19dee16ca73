"""What a run does by its verb, as its program's row says."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from ..model.doubt import any_of
from ..model.effects import Run
from ..model.match import ANY_WORDS, Match, is_glob, readings_of
from ..model.program import ACTS, Program
from ..model.urls import host_in, is_url
from ..model.words import UNKNOWN
from .notation import entries
from .packages import package_in


class Verbs:
    """The phrases of one row, filed by their first word. Raises `ValueError` for a wrong one."""

    def __init__(self, program: Program) -> None:
        self._harmless = _matches(program.harmless)
        self._reads = _matches(program.reads)
        self._installs = _matches(program.installs)
        self._selects = {name: _matches(phrases) for name, phrases in program.selects.items()}
        hosts = entries(program.hosts)
        #: The options and variables that hold a host.
        self.servers = [entry for entry in hosts if entry.startswith(("-", "$"))]
        self._places = [Match.of(entry) for entry in hosts if entry not in self.servers]
        self.targets = program.targets
        self.has_facts = any((self._reads, self._installs, self._selects, hosts, self.targets))
        self.phrases = list(_phrases(program))
        self._by_first_word: dict[str, list[int]] = {}
        self._for_any_word: list[int] = []
        for index, (_, match) in enumerate(self.phrases):
            first = match.words[0] if match.words else ANY_WORDS
            if first == ANY_WORDS or any(map(is_glob, first)):
                self._for_any_word.append(index)
            else:
                for word in first:
                    self._by_first_word.setdefault(word, []).append(index)

    def acts(self, run: Run) -> tuple[str, ...]:
        """Return what the run does, in the row's order. A dry run, or a call for help, is idle."""
        if run.dry:
            return ()
        readings = readings_of(run)
        candidates = self._for_any_word
        for words in readings:
            if words and (filed := self._by_first_word.get(words[0].lower())):
                candidates = sorted({*candidates, *filed})
        acts: dict[str, None] = {}
        for index in candidates:
            act, match = self.phrases[index]
            if act not in acts and match.fits_one_of(run, readings):
                acts[act] = None
        return () if acts and self._harmless and self._is_harmless(run) else tuple(acts)

    def only_reads(self, run: Run) -> bool | None:
        """Return None if the row does not say, or if it depends on what is unknown."""
        if run.dry or not self._reads:
            return run.dry or None
        return any_of(match.answer(run, in_every_reading=True) for match in self._reads)

    def packages(self, run: Run) -> tuple[str, ...]:
        """Return the packages that the run names. A path is none, nor is a file that lists them."""
        for match in () if run.dry else self._installs:
            for words in match.readings(run):
                urls = filter(is_url, run.options.get("editable", ()))
                named = (*words[len(match.words) :], *urls)
                return tuple(filter(None, map(package_in, named)))
        return ()

    def hosts(self, run: Run) -> Iterator[str]:
        """Yield the host in each operand that says where to go, such as an image."""
        for match in self._places:
            is_bare = ("login",) in match.words  # only there is a name alone that of a host
            for words in match.readings(run):
                yield host_in(words[len(match.words) - 1], bare=is_bare)

    def selections(self, run: Run) -> Iterator[tuple[str, str]]:
        """Yield each setting that the run changes, with its value."""
        for name, matches in () if run.dry else self._selects.items():
            for match in matches:
                for words in islice(match.readings(run), 1):
                    is_named = match.words[-1:] == (("*",),)
                    value = words[len(match.words) - 1] if is_named else UNKNOWN
                    yield name, UNKNOWN if value == "-" else value

    def _is_harmless(self, run: Run) -> bool:
        """In every reading, since the word may be an option's value."""
        return any(match.always_fits(run) for match in self._harmless)


def _matches(phrases: str) -> list[Match]:
    return [Match.of(phrase) for phrase in entries(phrases)]


def _phrases(program: Program) -> Iterator[tuple[str, Match]]:
    for act, phrases in program.verbs.items():
        if act not in ACTS:
            raise ValueError(f"{act!r} is not an act; use one of: {', '.join(ACTS)}")
        for phrase in entries(phrases):
            yield act, Match.of(phrase)
