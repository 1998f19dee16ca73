"""`--harness-hook`. The hooks here are real processes; the calls sent to them are never run."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from support import ROOT

SAFETY_NET = os.environ.get("HARNESS_SAFETY_NET")
OUR_HOOK = f"{shlex.quote(sys.executable)} -m harness_kernel hook pre-tool"


@pytest.fixture
def grep_hook(pytester):
    shutil.copytree(ROOT / "examples/grep-hook", pytester.path, dirs_exist_ok=True)


def test_the_example_shows_each_fault_of_a_grep_hook(pytester, grep_hook):
    result = pytester.runpytest()
    result.assert_outcomes(passed=2, failed=3)
    result.stdout.fnmatch_lines(
        ["*toml:7: expected deny, got allow",
         "*toml:12: expected allow, got deny: That command is not allowed.",
         "*this hook answered ask, which Codex ignores: the call would have run"]
    )  # fmt: skip


def test_spellings_and_floor_probes_drive_it_too(run, grep_hook):
    tests = "def test(guard): guard.assert_denies('git push -f', 'R06', spellings=True)"
    result = run(tests, "--harness-floor", "--ignore", "guard.harness.toml")
    result.stdout.fnmatch_lines(
        ["E*git -C .: allow", "`echo x > .env`: expected deny, got allow", "claude * 4/11 FAILED"]
    )


def test_our_own_hook_passes_the_floor(run):
    result = run("", "--harness-floor", "--harness-hook", OUR_HOOK, policy='hosts = ["codex"]')
    result.assert_outcomes(passed=11)


def test_it_gets_the_hosts_payload_in_a_real_scratch_project(run, pytester):
    pytester.makefile(
        ".sh", **{"my hook": "cat; echo; git branch --show-current; readlink l; ls ~; exit 1"}
    )
    seen = pytester.path / "seen"
    tests = """
@pytest.mark.harness_hosts("copilot")
@pytest.mark.harness_context(branch="main", files=["~/notes"], symlinks={"l": ".env"})
def test(guard): guard.assert_denies(("Write", {"file_path": "a"}))
"""
    hook = f'sh "$CLAUDE_PROJECT_DIR/my hook.sh" > {shlex.quote(str(seen))}'
    run(tests, "--harness-hook", hook).assert_outcomes(passed=1)
    payload, *facts = seen.read_text().splitlines()
    sent = json.loads(payload)
    assert (sent["toolName"], sent["toolArgs"]) == ("create", {"path": f"{sent['cwd']}/a"})
    assert facts == ["main", ".env", "notes", "project"]


def test_a_hook_that_hangs_fails_its_test_and_is_ended(run, pytester):
    pid = pytester.path / "pid"
    hook = f"sleep 600 & echo $! > {shlex.quote(str(pid))}; wait"
    tests = "def test(guard): guard.assert_allows('ls')"
    result = run(tests, "--harness-hook", hook, "--harness-hook-timeout", "0.5")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*hung for 0.5 seconds, after which Claude Code runs the call"])
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", pid.read_text().strip()], capture_output=True
    )
    assert state.stdout[:1] in (b"", b"Z")


@pytest.mark.skipif(not SAFETY_NET, reason="HARNESS_SAFETY_NET does not name cc-safety-net")
def test_a_published_hook_can_be_tested(run):
    tests = """
def test_force_push(guard): guard.assert_denies("git -C api push -f")
def test_message(guard): guard.assert_allows("git commit -m 'no git push -f'")
def test_sudo(guard): guard.assert_denies("sudo id")
"""
    result = run(tests, "-v", "--harness-hook", f"{shlex.quote(SAFETY_NET)} hook --claude-code")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*test_sudo FAILED*"])


@pytest.mark.parametrize("hook", ["no-such-program", "/dev/null"])
def test_a_hook_that_cannot_start_passes_nothing(run, hook):
    result = run("", "--harness-floor", "--harness-hook", hook)
    result.assert_outcomes(failed=11)
    result.stdout.fnmatch_lines([f"the hook `{hook}` could not start: exit 12[67], *"])
