import pytest

RULE = """
[[rules]]
id = "team:no-pip"
reason = "No pip."
program = "pip"
fires = ["{fires}"]
"""


def test_it_works_in_a_repository_with_no_tests(pytester):
    result = pytester.runpytest("--harness-floor", "-v")
    result.stdout.fnmatch_lines(["*rule?R06:no-force-push? PASSED*", "*host?claude? PASSED*"])
    assert result.ret == pytest.ExitCode.OK


def test_without_the_flag_it_adds_nothing(pytester):
    assert pytester.runpytest().ret == pytest.ExitCode.NO_TESTS_COLLECTED


def test_a_wrong_example_fails_its_item(pytester):
    pytester.makefile(".toml", harness=RULE.format(fires="uv add x"))
    result = pytester.runpytest("--harness-floor", "-k", "no-pip")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["`uv add x`: expected deny, got pass"])


def test_a_gap_fails_its_host(pytester):
    pytester.makefile(".toml", harness='hosts = ["claude"]\ndecisions.R06 = "warn"')
    result = pytester.runpytest("--harness-floor", "-k", "host and claude")
    result.stdout.fnmatch_lines(["claude: Bash: `git push -f`: expected deny, got warn*"])
    assert result.ret == pytest.ExitCode.TESTS_FAILED


def test_a_broken_policy_is_a_usage_error(pytester):
    pytester.makefile(".toml", harness="enforse = true")
    result = pytester.runpytest("--harness-floor")
    result.stderr.fnmatch_lines(["*harness.toml: enforse: unknown key; did you mean 'enforce'?"])
    assert result.ret == pytest.ExitCode.USAGE_ERROR


def test_the_guard_fixture_is_the_repositorys_policy(pytester):
    pytester.makefile(".toml", harness=RULE.format(fires="pip list"))
    pytester.makepyfile("def test(guard): assert guard.check_command('pip').rule == 'team:no-pip'")
    pytester.runpytest().assert_outcomes(passed=1)
