"""What every effect has, and how data flows from one to the next."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import ClassVar

from attrs import field, frozen

#: Start and end offsets in the command's text.
Span = tuple[int, int]


# Effects have no slots, for the sake of `copies.like`.
@frozen(kw_only=True, slots=False)
class Effect:
    """One thing that a call would do."""

    #: What comes out of it is not what went in.
    _ends_flow: ClassVar[bool] = False

    #: The argv of the command that causes it; empty for a file tool.
    command: tuple[str, ...] = ()
    #: The words of the command text that cause it.
    span: Span | None = None
    #: The effects whose data this one passes on: prints, stores, sends or runs.
    sources: tuple[Effect, ...] = field(default=(), eq=False)
    #: The script in which it is written, if any. `span` is then the words that lead there.
    script: Script | None = None
    #: Its line in that script, counted from 1, if known.
    line: int | None = None

    @property
    def place(self) -> str:
        """Where it is written, as in `Makefile:12`. Empty for the call's own text."""
        if self.script is None:
            return ""
        return f"{self.script.name}:{self.line}" if self.line else self.script.name

    def __str__(self) -> str:
        return type(self).__name__.lower()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self}>"

    def upstream(self) -> Iterator[Effect]:
        """Every effect whose data reaches this one, directly or not."""
        return follow(self, lambda effect: effect.sources)


@frozen(kw_only=True, repr=False, slots=False)
class Script(Effect):
    """The guard reads a script that the call would run. Its effects have this as their `script`."""

    #: A path from the root of its work tree, or a name such as `alias.ship` for one of git's.
    name: str
    #: The file on disk. None if the text is not a file's, or if the call itself changes that.
    path: str | None = None

    def __str__(self) -> str:
        return f"follow {self.name}"


def follow(start: Effect, neighbours: Callable[[Effect], Iterable[Effect]]) -> Iterator[Effect]:
    """Walk the data flow. It ends at the network: what comes back is not what was sent."""
    seen: set[int] = set()
    pending = list(neighbours(start))
    while pending:
        effect = pending.pop()
        if id(effect) not in seen:
            seen.add(id(effect))
            yield effect
            if not effect._ends_flow:
                pending.extend(neighbours(effect))
