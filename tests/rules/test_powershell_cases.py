"""Model-labelled PowerShell, judged in memory."""

import pytest

import harness_kernel as hk
from support import FILES, LINKS, rows

GUARDS = {os: hk.Guard.in_memory(None, FILES, LINKS, os=os) for os in ("posix", "windows")}
WAYS = [
    ("posix", "claude", "PowerShell"),
    ("windows", "copilot", "powershell"),
    ("windows", "codex", "Bash"),
]


@pytest.mark.parametrize(
    "row", rows("powershell-cases.jsonl"), ids=lambda row: ascii(row["command"])[:60]
)
def test_a_labelled_command_gets_its_verdict(row):
    for os, host, tool in WAYS:
        verdict = GUARDS[os].check(tool, {"command": row["command"]}, host=host)
        assert verdict.decision.value == row["expect"], (os, host, verdict.reason)
        if "rule" in row:
            assert any(finding.rule.startswith(row["rule"]) for finding in verdict.findings)
