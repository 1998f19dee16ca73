"""All that the audit says of one edit to harness.toml. The format is at the top of edits.txt."""

from pathlib import Path

import pytest

import harness_kernel as hk
from harness_kernel.guard.audit import audit
from harness_kernel.guard.audit.lock import outline_of

_, *CASES = Path(__file__).with_name("edits.txt").read_text("utf-8").strip().split("\n\n")


def guard(line):
    return hk.Guard.in_memory(hk.Policy.parse(line.partition(":")[2].replace(" ; ", "\n")))


def said(was, now):
    report = audit(guard(now), hk.Baseline(outline_of(guard(was))))
    sides = {"-": report.weakened, "+": report.tightened}
    return "\n".join(f"{sign} {change}" for sign, changes in sides.items() for change in changes)


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(case.split("\n")[:2]))
def test_an_edit_is_explained_without_a_locked_probe(case):
    was, now, *expected = case.split("\n")
    assert said(was, now).splitlines() == expected
