"""What the program table says of a run besides its acts: its targets, hosts and packages."""

import re
from collections.abc import Iterator, Mapping
from itertools import filterfalse
from typing import NamedTuple

from ...model.copies import like
from ...model.effects import Run
from ...model.paths import expand_home, join, resolve
from ...model.urls import host_in
from ...model.words import UNKNOWN, is_known
from ...programs.arguments import Arguments
from ...programs.hosts import hosts_in_urls, hosts_in_variables
from ...programs.settings import SETTINGS, Setting
from ...programs.verbs import Verbs
from .ledger import Ledger
from .remotes import remote_urls
from .state import State


def with_facts(
    run: Run, arguments: Arguments, verbs: Verbs | None, state: State, ledger: Ledger
) -> Run:
    """Return the run with its facts, and note any target that it selects for later commands."""
    hosts: list[str] = []
    if not run.dry and "://" in " ".join(run.args):
        hosts += hosts_in_urls(run.program, run.args, arguments)
    if not run.dry and run.env:
        hosts += hosts_in_variables(run.env, arguments)
    if verbs is None or not verbs.has_facts:
        return like(run, {"hosts": _distinct(hosts)}) if hosts else run
    places = _Places(run, state, ledger)
    if not run.dry:
        hosts += verbs.hosts(run)
        hosts += (host_in(value) for source in verbs.servers for value in places.named(source))
        if run.program == "git":
            hosts += (host_in(url, bare=False) for url in remote_urls(run, ledger))
    targets = places.targets(verbs.targets)
    for setting, value in verbs.selections(run):
        ledger.selected[places.key_of(setting, targets)] = value
    facts = {
        "only_reads": verbs.only_reads(run),
        "targets": targets,
        "hosts": _distinct(hosts),
        "packages": tuple(filterfalse(places.is_path, verbs.packages(run))),
    }
    return like(run, facts)


def _distinct(hosts: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, hosts)))


class _Places(NamedTuple):
    """Where a program looks for a value: its options, its variables, and its files."""

    run: Run
    state: State
    ledger: Ledger

    def targets(self, sources: Mapping[str, str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for name, text in sources.items():
            found[name] = self._first(text, found)
        return found

    def named(self, source: str) -> list[str]:
        """Return what the call itself gives as an option or a variable."""
        if source.startswith("$"):
            return [self.run.env[source[1:]]] if source[1:] in self.run.env else []
        return list(self.run.options.get(source.lstrip("-"), ()))

    def is_path(self, word: str) -> bool:
        """Tell `libs/core` from a package such as `vendor/name`."""
        return "/" in word and resolve(self.ledger, self.run.cwd, word)[1] is not None

    def key_of(self, name: str, targets: Mapping[str, str]) -> tuple[str, ...]:
        """Return a setting's name, and then each file in which it may stand."""
        return (name, *self._files(SETTINGS[name], targets))

    def _first(self, sources: str, targets: Mapping[str, str]) -> str:
        """In an environment that is not known, a file may still tell. A default may not."""
        is_sure = True
        for source in sources.split():
            if source.startswith("="):
                return source[1:] if is_sure else UNKNOWN
            if source in SETTINGS:
                stored = self._stored(source, targets)
                return stored or (SETTINGS[source].otherwise if is_sure else UNKNOWN)
            if value := self._given(source):
                return value
            is_sure = is_sure and (source.startswith("-") or self.ledger.variables is not None)
        return "" if is_sure else UNKNOWN

    def _given(self, source: str) -> str:
        if values := self.named(source):
            return str(values[-1])
        name = source[1:]
        if source.startswith("-") or self.ledger.variables is None:
            return ""
        inherited = self.ledger.variable(name)
        if inherited and (assigned := self.state.variables.get(name)) is not None:
            return "".join(assigned[:1])  # it stays exported, unless it is unset
        return inherited

    def _files(self, setting: Setting, targets: Mapping[str, str]) -> Iterator[str]:
        *sources, usual = setting.places.split()
        places = next(filter(None, map(self._given, sources)), usual[1:])
        for place in filter(None, places.split(";" if self.ledger.windows else ":")):
            path = self.ledger.with_slashes(expand_home(place, self.ledger.home), self.run.cwd)
            name = join(join(self.run.cwd, path), setting.name.format_map(targets))
            yield resolve(self.ledger, "/", name)[0]

    def _stored(self, name: str, targets: Mapping[str, str]) -> str:
        key = self.key_of(name, targets)
        if key in self.ledger.selected:
            return self.ledger.selected[key]
        for file in key[1:]:
            text = self._text(file)
            if value := re.search(SETTINGS[name].pattern, text):
                return value[1]
            if not is_known(text):
                return UNKNOWN
        return ""

    def _text(self, file: str) -> str:
        ledger = self.ledger
        if not is_known(file) or file in ledger.amended:
            return UNKNOWN
        if file in ledger.contents:
            return ledger.contents[file].text
        content = ledger.read(file)
        if content is None:
            return UNKNOWN if ledger.existed(file) else ""
        ledger.budget.spend_characters(len(content) // 16)
        return content.decode("utf-8-sig", errors="replace")
