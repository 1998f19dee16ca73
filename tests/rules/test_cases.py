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


@pytest.mark.parametrize("role", ["reviewer", "delegator"])
def test_a_rule_would_pass_each_effect_that_it_is_spared(monkeypatch, role):
    cases = [*rows("cases.jsonl"), *rows("more-cases.jsonl")]
    calls = [(r.get("tool", "Bash"), r.get("input", {"command": r.get("command")})) for r in cases]
    calls += [("PowerShell", row) for row in rows("powershell-cases.jsonl") if "command" in row]

    def findings():
        guard = furnished(branch="main")
        return [guard.check(*call, role=role).findings for call in calls]

    sparing = findings()
    monkeypatch.setattr(views, "may_object", lambda check, outline: True)
    assert findings() == sparing
