"""What a session on disk does about a verdict before it gives it."""

import time
from collections.abc import Container
from pathlib import Path

from ...guard.session import FileJudge
from ...model.effects import Run
from ...model.memory import MADE, Recall
from ...model.verdict import Verdict
from ...ports.machine import Machine

#: How long saving may take where no host is waiting.
_PATIENCE = 30.0


class DiskKeeper:
    """The `Keeper` of one project."""

    def __init__(self, root: Path, machine: Machine, deadline: float | None = None) -> None:
        self.root, self.machine = root, machine
        #: On the clock of `time.monotonic`.
        self.deadline = deadline

    def __call__(self, verdict: Verdict, session: str, recall: Recall, judge: FileJudge) -> Verdict:
        if not (verdict.at_risk or verdict.more_at_risk or _may_run_undo(verdict)):
            return verdict
        from .agents import judge_undo  # few calls need the snapshots
        from .saving import keep_work

        verdict = judge_undo(verdict, self.root, self.machine, judge)
        own: Container[str] = recall(MADE) if verdict.at_risk else ()
        deadline = self.deadline or time.monotonic() + _PATIENCE
        return keep_work(verdict, self.root, self.machine, session or None, own, deadline)


def _may_run_undo(verdict: Verdict) -> bool:
    return any(isinstance(effect, Run) and "undo" in effect.args for effect in verdict.effects)
