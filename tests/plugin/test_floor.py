import gc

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
    result.stdout.fnmatch_lines(["*rule?R06:no-force-push? PASSED*", "*floor?claude? PASSED*"])
    assert result.ret == pytest.ExitCode.OK


@pytest.mark.parametrize("switch", [gc.disable, gc.enable])
def test_the_garbage_collector_is_left_as_it_was(pytester, switch, request):
    request.addfinalizer(gc.enable)
    switch()
    frozen = gc.get_freeze_count()
    pytester.runpytest_inprocess("--harness-floor", "-k", "R06").assert_outcomes(passed=1)
    assert gc.isenabled() is (switch is gc.enable)
    assert gc.get_freeze_count() <= frozen


def test_the_collector_passes_over_the_kernel_and_not_over_the_users_objects(pytester):
    pytester.makeconftest("MINE = []")
    pytester.makepyfile(
        """
        import gc, conftest, harness_kernel

        def test_searched():
            searched = set(map(id, gc.get_objects()))
            assert id(conftest.MINE) in searched
            assert id(harness_kernel.Guard) not in searched
        """
    )
    pytester.runpytest_subprocess("--harness-floor", "-k", "searched").assert_outcomes(passed=1)


def test_the_kernel_is_not_rewritten_though_it_comes_with_a_plugin(pytester):
    pytester.makeconftest("import pytest; pytest.register_assert_rewrite('harness_kernel')")
    pytester.makepyfile(
        """
        from harness_kernel.guard import core

        def test_loader():
            assert type(core.__loader__).__name__ == "SourceFileLoader"
        """
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_without_the_flag_it_adds_nothing(pytester):
    assert pytester.runpytest().ret == pytest.ExitCode.NO_TESTS_COLLECTED


def test_a_wrong_example_fails_its_item(pytester):
    pytester.makefile(".toml", harness=RULE.format(fires="uv add x"))
    result = pytester.runpytest("--harness-floor", "-k", "no-pip")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["`uv add x`: expected deny, got pass"])


def test_a_gap_fails_its_host(pytester):
    pytester.makefile(".toml", harness='hosts = ["claude"]\ndecisions.R06 = "warn"')
    result = pytester.runpytest("--harness-floor", "-k", "claude")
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


def test_the_summary_is_a_matrix_of_hosts_and_checks(run):
    result = run("", "--harness-floor", policy='hosts = ["mcp", "codex"]\ndecisions.R01 = "off"')
    result.stdout.re_match_lines(
        [r" +config +floor +replay", r"codex +not observed +FAILED +ok", r"mcp +- +ok +ok",
         r"audit +FAILED", r"rule +(\d\d)/\1 ok"],
        consecutive=True,
    )  # fmt: skip


def test_a_generated_config_that_drifts_fails(run, pytester, harness):
    pytester.makefile(".toml", harness='hosts = ["codex"]')
    harness("gen", "--shared")
    pytester.runpytest("--harness-floor", "-k", "config").assert_outcomes(passed=1)
    file = pytester.path / ".codex/hooks.json"
    file.write_text(file.read_text().replace("exit 2", "true"))
    result = pytester.runpytest("--harness-floor", "-k", "config")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([".codex/hooks.json: its PreToolUse hook * is not as *"])
    file.unlink()
    harness("gen", "--shared")
    pytester.makefile(".toml", harness='hosts = ["codex"]\ninbox = true')
    result = pytester.runpytest("--harness-floor", "-k", "config")
    result.stdout.fnmatch_lines(["+*inbox check*", "Run `harness gen` to write these."])


def test_a_malformed_lock_is_an_error_with_its_line(run, pytester):
    pytester.makefile(".lock", harness="format = 1\n<<<<<<< HEAD")
    result = run("", "--harness-floor")
    result.stdout.fnmatch_lines(["*harness.lock:2: *"])
    assert result.ret == pytest.ExitCode.INTERRUPTED


def test_a_conftest_can_add_a_check(run, pytester):
    pytester.makeconftest(
        "from pytest_harness.checks import Check\n"
        "def pytest_harness_checks(): yield Check('mine', lambda: ['It is wrong.'], 'claude')"
    )
    result = run("", "--harness-floor", "-k", "mine")
    result.stdout.re_match_lines(["It is wrong.", " +mine", "claude +FAILED"])
