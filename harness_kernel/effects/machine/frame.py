"""What surrounds a command: its input, its output and the code that it is nested in."""

from __future__ import annotations

from typing import NamedTuple

from ...model.effect import Effect
from ...model.effects import Output, distinct
from ...model.words import Stream
from .state import State

#: The input of the whole call: nothing that the call itself provides.
NO_INPUT = Stream("")


class Sink:
    """Collects what commands print."""

    def __init__(self, kind: Output) -> None:
        self.kind = kind
        self.keeps_text = kind not in ("agent", "nowhere")
        self._chunks: list[str] = []
        self._sources: list[Effect] = []

    def write(self, text: str, *sources: Effect) -> None:
        if self.keeps_text:
            self._chunks.append(text)
            self._sources += sources

    def stream(self) -> Stream:
        return Stream("".join(self._chunks), distinct(self._sources))


class Frame(NamedTuple):
    """A tuple, since one is derived for every stage of every pipeline."""

    stdin: Stream = NO_INPUT
    stdout: Sink = Sink("agent")
    #: Where the unknown parts of this code came from, if the code was itself a value.
    code_sources: tuple[Effect, ...] = ()
    #: How many conditions, and how many pipes or `&`, lie around the command.
    conditions: int = 0
    forks: int = 0
    #: The functions that are running, each with the frame of its call.
    calls: tuple[tuple[str, Frame], ...] = ()
    #: Collect the states that leave the nearest function or loop early.
    returns: list[State] | None = None
    breaks: list[State] | None = None

    def connected(self, stdin: Stream, stdout: Sink, forks: int = 0) -> Frame:
        """Return the frame with another input and output, behind so many more forks."""
        return Frame(
            stdin,
            stdout,
            self.code_sources,
            self.conditions,
            self.forks + forks,
            self.calls,
            self.returns,
            self.breaks,
        )

    def conditional(self) -> Frame:
        return self._replace(conditions=self.conditions + 1)
