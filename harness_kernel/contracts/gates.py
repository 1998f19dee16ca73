"""A claim gate compares what a report says with what is so."""

from collections.abc import Callable, Iterable
from typing import Any

from attrs import evolve, field, frozen

from ..model.text import one_line, visible
from .snapshot import Snapshot


@frozen
class GateCheck:
    """One thing that a gate looked at. A check that passes keeps its evidence too."""

    item: str
    ok: bool
    evidence: str
    #: Filled in by the gate.
    gate: str = field(default="", kw_only=True)

    def __str__(self) -> str:
        return f"{self.gate}: {self.item}: {self.evidence}"


@frozen
class Gate:
    """Wraps, or decorates, a function from a report and a snapshot to checks."""

    judge: Callable[[Any, Snapshot], Iterable[GateCheck]]
    #: Which reports it is for. It passes over the others.
    when: Callable[[Any], object] = field(default=lambda report: True, kw_only=True)

    @property
    def name(self) -> str:
        return getattr(self.judge, "__name__", type(self.judge).__name__)

    def __call__(self, report: object, before: Snapshot) -> tuple[GateCheck, ...]:
        """The checks. A gate that raises, or that checks nothing, cannot judge, and so fails."""
        checks = []
        try:
            if not self.when(report):
                return ()
            for check in self.judge(report, before):
                if not isinstance(check, GateCheck) or not isinstance(check.ok, bool):
                    raise TypeError(f"it gave {check!r:.80}, not a GateCheck with a bool")
                checks.append(check)
        except Exception as error:
            checks.append(GateCheck("cannot judge", False, f"{type(error).__name__}: {error}"))
        return tuple(
            evolve(c, gate=self.name, item=one_line(str(c.item)), evidence=visible(str(c.evidence)))
            for c in checks or [GateCheck("cannot judge", False, "the gate checked nothing")]
        )
