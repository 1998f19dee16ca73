"""Triage a bug report, and fix it if it is severe."""

from pathlib import Path

from outputs import TriageOutput

from harness_kernel import Policy, contracts
from harness_kernel.contracts import BuildOutput


class Team:
    """`start(seat)` opens an agent's session, and returns the function that prompts it."""

    def __init__(self, start, root):
        self._start, self._root = start, root
        self._gates = contracts.load_gates(Policy.find(root))

    def call(self, task, *, seat, output_type):
        prompt = (Path(__file__).parent / "prompts" / f"{seat}.md").read_text("utf-8")
        return contracts.request_report(
            self._start(seat),
            prompt.replace("{{task}}", task),
            output_type=output_type,
            gates=self._gates,
            root=self._root,
        )


def handle(bug, team):
    """The files that were changed."""
    triage = team.call(bug, seat="triager", output_type=TriageOutput)
    if triage.severity == "low":
        return ()
    task = f"{bug}\n\nStart with: {', '.join(triage.suspects)}"
    fix = team.call(task, seat="fixer", output_type=BuildOutput)
    return fix.changed_files
