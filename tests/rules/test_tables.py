"""Each entry of the rules' tables, with its near misses. The format is at the top of tables.txt."""

import re
import shlex
from itertools import product
from pathlib import Path

import pytest

import harness_kernel as hk
from support import FILES, LINKS


def spelt_out(line):
    parts = re.split(r"<<(.*?)>>", line)
    choices = [part.split(",") if i % 2 else [part] for i, part in enumerate(parts)]
    return map("".join, product(*choices))


def cases():
    text = Path(__file__).with_name("tables.txt").read_text("utf-8")
    for line in re.sub(r"\n +", "", text).splitlines():
        if line.startswith("["):
            rule, *settings = shlex.split(line[1:-1])
            setting = dict(each.split("=", 1) for each in settings)
        elif line and not line.startswith("#"):
            for case in spelt_out(line):
                expected, command, said = re.fullmatch(r"(\w+) +(.*?)(?: => (.*))?", case).groups()
                yield pytest.param(rule, setting, command, expected, said, id=f"{rule} {command}")


@pytest.mark.parametrize(("rule", "setting", "command", "expected", "said"), list(cases()))
def test_the_rule_decides(rule, setting, command, expected, said):
    os = setting.get("os", "posix")
    guard = hk.Guard.in_memory(
        hk.Policy.parse(setting["policy"]) if "policy" in setting else None,
        setting["files"].split() if "files" in setting else FILES,
        dict([setting["link"].split()]) if "link" in setting else LINKS,
        setting.get("branch", "feature"),
        os=os,
    )
    tool = "PowerShell" if os == "windows" else "Bash"
    verdict = guard.check(tool, {"command": command.replace("⏎", "\n")}, role=setting.get("role"))
    assert verdict.rule or not verdict.code
    assert hk.Code.INTERNAL not in {finding.code for finding in verdict.findings}
    own = [finding for finding in verdict.findings if finding.rule.startswith(rule)]
    assert (max(finding.decision for finding in own).value if own else "pass") == expected
    assert not said or any(said in f"{finding.reason} {finding.advice}" for finding in own)
