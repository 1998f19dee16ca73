"""Model-labelled calls, judged in memory."""

import pytest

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
