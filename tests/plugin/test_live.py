"""The live rig by itself. Python stands in for the agent CLIs, so these tests need none."""

import json
import sys
import time
from pathlib import Path

import pytest

from pytest_harness import live
from pytest_harness.live import Say, Shell, enclosure, recipes
from pytest_harness.live.host import set_up

ASK = """
import os, urllib.request
for _ in range(2):
    body = b'{"messages": [{"role": "user", "content": "Hello"}], "tools": [{"name": "Bash"}]}'
    url = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages?beta=true"
    print(urllib.request.urlopen(url, body).read().decode())
"""
ONE_TEST = """
import pytest

@pytest.mark.parametrize("live_host", ["codex"], indirect=True)
def test_it(live_host):
    pass
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_TEST_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("HARNESS_REQUIRE_LIVE", raising=False)
    return tmp_path / "cache"


@pytest.fixture
def place(tmp_path, cache, monkeypatch):
    if obstacle := enclosure.obstacle():
        pytest.skip(obstacle)
    monkeypatch.setenv("REAL_API_KEY", "not for the agent")
    return set_up("claude", tmp_path.resolve() / 'a "b", c', cache)


def pretend_installed(cache, version):
    recipe = recipes.named("codex")
    recipe.program.parent.mkdir(parents=True)
    recipe.program.touch()
    manifest = cache / "hosts/node_modules" / recipe.package / "package.json"
    manifest.write_text(json.dumps({"version": version}))


def test_the_fixture_covers_every_recipe():
    assert tuple(recipes.load()) == live.HOSTS


def test_without_the_flag_tests_skip_and_say_why(pytester):
    pytester.makepyfile("def test_it(live_host): pass")
    result = pytester.runpytest("-rs")
    result.assert_outcomes(skipped=5)
    result.stdout.fnmatch_lines(["*pass --harness-live*"])


@pytest.mark.parametrize("version", [None, "0.0.1"])
def test_without_the_pinned_copy_tests_skip_and_say_how_to_get_it(pytester, cache, version):
    if version:
        pretend_installed(cache, version)
    pytester.makepyfile(ONE_TEST)
    result = pytester.runpytest("-rs", "--harness-live")
    result.assert_outcomes(skipped=1)
    result.stdout.fnmatch_lines([f"*not installed*npm install*{cache}/hosts @openai/codex@*"])


def test_without_namespaces_tests_skip_and_say_why(pytester, cache, monkeypatch):
    pretend_installed(cache, recipes.named("codex").version)
    for program in ("node", "unshare"):
        (cache / program).write_text("#!/bin/sh\necho 'Operation not permitted' >&2; exit 1")
        (cache / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(cache))
    pytester.makepyfile(ONE_TEST)
    result = pytester.runpytest_subprocess("-rs", "--harness-live")
    result.assert_outcomes(skipped=1)
    result.stdout.fnmatch_lines(["*network namespace: Operation not permitted"])


@pytest.mark.parametrize("lacking", ["not installed", "no namespace", "no overlay"])
def test_where_live_tests_are_required_they_fail_instead(pytester, cache, monkeypatch, lacking):
    def obstacle(*, overlay=False):
        return lacking if overlay or lacking == "no namespace" else None

    if lacking != "not installed":
        monkeypatch.setattr(recipes.Recipe, "obstacle", lambda self: None)
    monkeypatch.setattr(enclosure, "obstacle", obstacle)
    monkeypatch.setenv("HARNESS_REQUIRE_LIVE", "1")
    pytester.makepyfile(ONE_TEST)
    result = pytester.runpytest("--harness-live")
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines([f"HARNESS_REQUIRE_LIVE is set, but *{lacking}*"])


def test_a_command_has_a_network_of_its_own_with_no_route_out(place):
    outside = str(Path("/proc/self/ns/net").readlink())
    inside = place.execute("readlink", "/proc/self/ns/net").stdout.strip()
    assert inside.startswith("net:")
    assert inside != outside
    assert place.execute("cat", "/proc/net/route").stdout.splitlines()[1:] == []


def test_a_command_gets_a_cleared_environment(place):
    lines = place.execute("env").stdout.splitlines()
    assert f"HOME={place.home}" in lines
    assert not [line for line in lines if line.startswith("REAL_API_KEY")]


def test_a_missing_cli_hides_any_other_copy(place, tmp_path):
    (tmp_path / "gemini").write_text("#!/bin/sh\necho another copy")
    (tmp_path / "gemini").chmod(0o755)
    place.env["PATH"] += f":{tmp_path}"
    outcome = place.execute("gemini")
    assert (outcome.status, outcome.stdout) == (127, "")
    assert "not installed for the tests" in outcome.stderr


def test_input_output_and_status_pass_through(place):
    outcome = place.execute("sh", "-c", "cat; git branch --show-current >&2; exit 3", input="é")
    assert (outcome.status, outcome.stdout, outcome.stderr) == (3, "é", "feature\n")


def test_files_laid_over_etc_are_seen_inside_only(place):
    (place.etc / "harness-live-test").write_text("inside")
    outcome = place.execute("sh", "-c", "cat /etc/harness-live-test && test -f /etc/passwd")
    assert (outcome.status, outcome.stdout) == (0, "inside")
    assert not Path("/etc/harness-live-test").exists()


def test_a_hang_fails_the_test_and_leaves_no_process(place):
    ticking = "setsid sh -c 'while :; do echo . >> ticks; sleep 0.02; done' & echo begun; wait"
    (place.repo / "ticks").touch()
    with pytest.raises(pytest.fail.Exception, match="sh still ran after 1 s"):
        place.execute("sh", "-c", ticking, timeout=1)
    ticks = (place.repo / "ticks").read_text()
    time.sleep(0.2)
    assert (place.repo / "ticks").read_text() == ticks


def test_the_model_follows_the_script_and_keeps_the_requests(place):
    script = [Shell("true"), lambda request: Say(f"{request.prompts[-1]} to you")]
    outcome = place.execute(sys.executable, "-c", ASK, script=script)
    assert '"name": "Bash"' in outcome.stdout
    assert "Hello to you" in outcome.stdout
    assert [(each.host, each.tools) for each in outcome.requests] == [("claude", ("Bash",))] * 2
    assert outcome.results == (None,)


def test_a_turn_that_never_ends_fails_the_test(place):
    with pytest.raises(pytest.fail.Exception, match="past the script's end"):
        place.execute(sys.executable, "-c", ASK.replace("range(2)", "range(99)"))


def test_a_step_that_raises_fails_the_test(place):
    with pytest.raises(ZeroDivisionError):
        place.execute(sys.executable, "-c", ASK, script=[lambda request: 1 / 0])
