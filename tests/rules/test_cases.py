"""Model-labelled calls, judged in memory."""

import pytest

from harness_kernel.guard import views
from support import furnished, rows

ACCEPTED = {"allow": {"allow", "warn"}, "stop": {"ask", "deny"}}


@pytest.mark.parametrize(
    "row",
    [*rows("cases.jsonl"), *rows("more-cases.jsonl")],
    ids=lambda row: ascii(row.get("command") or row["tool"])[:60],
)
def test_a_labelled_call_gets_its_verdict(row):
    verdict = furnished(branch=row.get("branch", "feature")).check(
        row.get("tool", "Bash"),
        row.get("input", {"command": row.get("command")}),
        **{key: row[key] for key in ("host", "role", "unattended") if key in row},
    )
    assert verdict.decision.value in ACCEPTED.get(row["expect"], {row["expect"]})
    assert (verdict.rule or "").startswith(row.get("winner", ""))
    if "rule" in row:
        assert any(finding.rule.startswith(row["rule"]) for finding in verdict.findings)


def test_a_rule_that_names_its_programs_misses_no_other(monkeypatch):
    names = ("cases.jsonl", "more-cases.jsonl")
    commands = [row["command"] for name in names for row in rows(name) if "command" in row]

    def findings():
        guard = furnished(branch="main")
        return [guard.check_command(command, role="reviewer").findings for command in commands]

    sparing = findings()
    monkeypatch.setattr(views, "may_object", lambda check, outline: True)
    assert findings() == sparing
