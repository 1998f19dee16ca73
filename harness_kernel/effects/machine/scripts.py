"""The scripts that a call leads to: where their effects are written, and what reading may cost.

The text of the n-th script has offsets from `n * 2**32` on, as if it lay far behind the command.
So the span of a word tells its file and line wherever the word ends up: in a function that is
called after its file was sourced, in a trap, or in an argument that another script is given.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from itertools import accumulate
from typing import NamedTuple, TypeVar

from ...model.copies import like
from ...model.effect import Effect, Script, Span
from ...model.errors import OversizeError
from ...model.limits import MAX_SCRIPT_DEPTH, MAX_SCRIPT_STEPS, MAX_SCRIPTS, MAX_STEPS, Budget
from ...model.words import Stream

E = TypeVar("E", bound=Effect)

_STRIDE = 1 << 32


class _Source(NamedTuple):
    script: Script
    text: str
    #: The offset of each line.
    lines: Sequence[int]


def part_of(text: Stream, start: int, end: int) -> Span | None:
    """Return the span of a part of a script. Text that the call only builds has no parts."""
    if text.span is None or text.span[1] - text.span[0] != len(text.text):
        return text.span
    return text.span[0] + start, text.span[0] + end


def is_in_script(span: Span | None) -> bool:
    """Tell whether the span lies in a script, and not in the call's own text."""
    return span is not None and span[0] >= _STRIDE


class Scripts:
    """Those of one call."""

    def __init__(self, budget: Budget) -> None:
        #: The spans of the scripts that are being walked, the innermost last.
        self.running: list[Span] = []
        self._sources: list[_Source] = []
        self._budget = budget
        #: The budget's steps and characters within scripts. The call itself does not pay for those.
        self._spent = MAX_STEPS - MAX_SCRIPT_STEPS, 0

    @property
    def is_full(self) -> bool:
        """Whether one more script would pass a limit."""
        return len(self._sources) >= MAX_SCRIPTS or len(self.running) >= MAX_SCRIPT_DEPTH

    def open(self, script: Script, text: str) -> Stream:
        """Return a script's text with a span of its own."""
        lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._sources.append(_Source(script, text, lines))
        start = len(self._sources) * _STRIDE
        return Stream(text, (), (start, start + len(text)))

    def joined(self, lines: Sequence[Stream]) -> Stream:
        """Return lines that were made from those of a script as one text, each on its own line."""
        spans = [line.span for line in lines]
        if not (spans and spans[0] and is_in_script(spans[0])):
            return Stream("\n".join(line.text for line in lines))
        source = self._sources[spans[0][0] // _STRIDE - 1]
        texts: list[str] = []
        for line in lines:
            number = bisect(source.lines, (line.span or spans[0])[0] % _STRIDE)
            texts += [""] * (number - 1 - len(texts)) + line.text.split("\n")
        return self.open(source.script, "\n".join(texts))

    def path_at(self, span: Span | None) -> str | None:
        """Return the file on disk in which a span lies."""
        number = span[0] // _STRIDE if span else 0
        return self._sources[number - 1].script.path if number else None

    def find(self, code: str, span: Span) -> int:
        """Return the offset of code within a span of a script, or -1."""
        number, start = divmod(span[0], _STRIDE)
        base = number * _STRIDE
        offset = self._sources[number - 1].text.find(code, start, max(span[1] - base, 0))
        return offset if offset < 0 else base + offset

    def placed(self, effect: E) -> E:
        """Return the effect with its script and line, and the span of the call that leads there."""
        if not self._sources:
            return effect
        span = effect.span or next(reversed(self.running), None)
        if span is None or span[1] < _STRIDE:
            return effect
        if not is_in_script(span):  # words of the call, joined with words of a script
            return like(effect, {"span": None})
        number, offset = divmod(span[0], _STRIDE)
        script, _, lines = self._sources[number - 1]
        line = bisect(lines, offset) if effect.span else None
        return like(effect, {"span": script.span, "script": script, "line": line})

    @contextmanager
    def inside(self, span: Span | None) -> Iterator[None]:
        """Walk the code at a span. In a script, a limit ends that script and not the call."""
        is_entered = span and self.running and self.running[-1][0] // _STRIDE == span[0] // _STRIDE
        if span is None or is_entered or not is_in_script(span):
            yield
            return
        budget, is_outermost = self._budget, not self.running
        before = copy(budget)
        budget.words = 0
        if is_outermost:
            budget.steps, budget.characters = self._spent
        self.running.append(span)
        try:
            yield
        except (OversizeError, RecursionError):
            pass
        finally:
            self.running.pop()
            budget.words, budget.depth = before.words, before.depth
            if is_outermost:
                self._spent = budget.steps, budget.characters
                budget.steps, budget.characters = before.steps, before.characters
