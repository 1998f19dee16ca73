"""The program table: all that is known of each program. See `Program` for the notation."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from ..model.effects import Run
from ..model.limits import Budget
from ..model.memo import Memo
from ..model.program import Program
from ..model.words import Word
from .arguments import UNLISTED, Arguments, parse
from .extending import add_reading, each_extended
from .families import BUILT_IN
from .readings import readings
from .verbs import Verbs

_VERSION = re.compile(r"(?<=[a-z]{2})[0-9][0-9.]*t?\Z")
_LONGEST_NAME = 64


def _built_in_name(name: str) -> str | None:
    """`Git.exe` is `git`, and `python3.12` is `python`."""
    if name in BUILT_IN:
        return name
    usual = name.lower().removesuffix(".exe")
    return next((n for n in (usual, _VERSION.sub("", usual)) if n in BUILT_IN), None)


@cache
def _verbs_of(name: str) -> Verbs | None:
    verbs = Verbs(BUILT_IN[name])
    return verbs if verbs.phrases or verbs.has_facts else None


class ProgramTable:
    """The built-in rows, and those of plugins. A plugin's row adds to any that has its name."""

    def __init__(self, added: Iterable[Program] = ()) -> None:
        rows: dict[str, list[Program]] = {}
        for program in added:
            for name in program.names.split():
                known = _built_in_name(name)
                rows.setdefault(name, [BUILT_IN[known]] if known else []).append(program)
        #: By name, each row with what the others add to it. A built-in one comes first.
        self._added = {name: each_extended(each) for name, each in rows.items()}
        self._verbs = {name: Verbs(each[0]) for name, each in self._added.items()}
        self._rows_by_name = Memo(self._find)
        self._verbs_by_name = Memo(self._find_verbs)

    @property
    def rows(self) -> list[Program]:
        """Every row, once for each of its names."""
        return [*BUILT_IN.values(), *(rows[0] for rows in self._added.values())]

    def find(self, name: str) -> tuple[str, Program | None]:
        """Return a program's usual name and its row."""
        return self._rows_by_name[name]

    def read(
        self, name: str, program: Program | None, args: Sequence[Word], budget: Budget
    ) -> list[Arguments]:
        """Return each way in which the program's rows may read the arguments."""
        if program is None:
            return [parse(UNLISTED, args)]
        found = readings(name, program, args, budget)
        for row in self._added[name][1:] if name in self._added else ():
            for reading in readings(name, row, args, budget):
                add_reading(found, reading)
        return found

    def acts(self, run: Run) -> tuple[str, ...]:
        """Return what the run does by its verb."""
        verbs = self.verbs(run.program)
        return verbs.acts(run) if verbs else ()

    def verbs(self, name: str) -> Verbs | None:
        """Return the phrases of the program's row."""
        return self._verbs_by_name[name]

    def _find(self, name: str) -> tuple[str, Program | None]:
        known = None if name in self._added else _built_in_name(name[:_LONGEST_NAME])
        if known != name and (known or name.lower().endswith(".exe")):
            name = name.lower().removesuffix(".exe")
        if rows := self._added.get(name) or self._added.get(known or ""):
            return name, rows[0]
        return name, BUILT_IN[known] if known else None

    def _find_verbs(self, name: str) -> Verbs | None:
        known = _built_in_name(name[:_LONGEST_NAME])
        added = self._verbs.get(name) or self._verbs.get(known or "")
        return added or (_verbs_of(known) if known else None)
