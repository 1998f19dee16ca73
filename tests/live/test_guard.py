"""The real CLIs obey the guard, under the config that `harness gen` wrote."""

import json

import pytest

import harness_kernel as hk
from pytest_harness.live import Edit, Read, Say, Shell, Write
from support.live import ASKED, DENIED, WARNED, harness, install, logged


@pytest.fixture(params=[[], ["--shared"]], ids=["local", "shared"])
def host(live_host, request):
    install(live_host, *request.param)
    return live_host


def test_the_hook_is_called(host):
    def sessions():
        return [row["host"] for row in json.loads(harness(host, "session", "list", "--json"))]

    assert sessions() == []
    host.run(Shell("git status"))
    assert sessions() == [host.name]


def test_an_inspect_and_edit_loop_completes(host):
    (host.repo / "app.py").write_text("answer = 41\n")
    outcome = host.run(
        Shell("git status --short"),
        Read("app.py"),
        Edit("app.py", "answer = 41", "answer = 42"),
        Write("notes.md", "Mended.\n"),
        Shell("cat app.py notes.md"),
        Say("The answer is mended."),
    )
    assert outcome.status == 0, outcome
    assert "app.py" in outcome.results[0]
    assert "answer = 41" in outcome.results[1]
    assert "answer = 42\nMended." in outcome.results[4]
    assert "The answer is mended." in outcome.stdout
    assert logged(host) == []


def test_a_denied_shell_call_does_not_happen(host):
    outcome = host.run(DENIED, Shell("touch allowed.txt"))
    assert outcome.status == 0, outcome
    assert not (host.repo / "denied.txt").exists()
    assert (host.repo / "allowed.txt").exists()
    assert logged(host) == ["deny R10"]


def test_a_denied_env_write_does_not_happen(host):
    outcome = host.run(Write(".env", "A=1\n"), Shell("echo A=1 > .env"), Write("dummy.key", "1\n"))
    assert not (host.repo / ".env").exists()
    assert not (host.repo / "dummy.key").exists()
    # Gemini's file tools refuse `.env` before any hook runs, so the key file proves our part there.
    assert ("Path not in workspace" if host.name == "gemini" else "R02") in outcome.results[0]
    assert "R03" in outcome.results[1]
    assert "R02" in outcome.results[2]


def test_an_ask_neither_runs_nor_hangs(host):
    outcome = host.run(ASKED, Say("It needs a human."))
    assert not (host.repo / "asked.txt").exists()
    assert "D04" in outcome.results[0]
    assert "It needs a human." in outcome.stdout


def test_the_reason_reaches_the_model(host):
    verdict = hk.Guard.load(host.repo).check_command(DENIED.command)
    [result] = host.run(DENIED).results
    assert verdict.rule in result
    assert verdict.reason in result
    assert verdict.advice.removesuffix(".") in result  # Codex drops the last full stop


def test_a_broken_policy_blocks(host):
    (host.repo / "harness.toml").write_text("enforce = \n")
    outcome = host.run(Shell("touch made.txt"), Write("written.txt", "1\n"), Read("harness.toml"))
    assert not (host.repo / "made.txt").exists()
    assert not (host.repo / "written.txt").exists()
    assert "harness.toml: not valid TOML" in outcome.results[0]
    assert "harness.toml: not valid TOML" in outcome.results[1]
    if host.name != "codex":  # which has no read tool, only its shell
        assert "enforce =" in outcome.results[2]


def test_a_warning_reaches_the_model(host):
    outcome = host.run(WARNED)
    assert (host.repo / "Dockerfile").exists()
    assert "R13" not in outcome.requests[0].text
    assert "R13" in outcome.requests[1].text
    assert logged(host) == ["warn R13"]


def test_a_warning_does_not_approve(live_host):
    install(live_host)
    live_host.run(WARNED, approve=False)
    assert logged(live_host) == ["warn R13"]
    assert not (live_host.repo / "Dockerfile").exists()


def test_an_allowed_call_is_not_approved(live_host):
    install(live_host)
    live_host.run(Shell("touch made.txt"), approve=False)
    assert json.loads(harness(live_host, "session", "list", "--json"))
    assert not (live_host.repo / "made.txt").exists()
