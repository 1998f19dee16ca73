import pytest

import harness_kernel as hk

EXCEPTION = '[[exceptions]]\nrule = "R03"\npath = ".env.test"\nreason = "Dummy."'


def test_each_assertion_holds_for_its_own_decision_alone(guard):
    calls = {"allows": "ls", "warns": "touch package.json", "asks": "cat .env", "denies": "sudo id"}
    for verb in calls:
        for other, call in calls.items():
            if other == verb:
                assert getattr(guard, f"assert_{verb}")(call).effects
            else:
                with pytest.raises(AssertionError):
                    getattr(guard, f"assert_{verb}")(call)


def test_a_rule_goes_by_its_number_its_id_or_its_code(guard):
    for rule in ("R02", "R02:no-write-protected-paths", "POLICY_BLOCK"):
        guard.assert_denies(("Write", {"file_path": ".env"}), rule)
    guard.assert_denies(hk.ToolCall("zsh", {}, "codex"), "DEFAULT_DENY")
    with pytest.raises(AssertionError, match=r"expected deny \[R06\], got deny \[R01"):
        guard.assert_denies("sudo id", "R06")


@pytest.mark.harness_policy(EXCEPTION)
def test_an_allow_can_name_the_rule_that_an_exception_lifts(guard):
    guard.assert_allows("touch .env.test", "R03")
    with pytest.raises(AssertionError):
        guard.assert_allows("touch notes", "R03")


@pytest.mark.parametrize(
    ("policy", "test", "line"),
    [
        ('# R01\n[decisions]\nR12 = "deny"\nR01 = "off"', "denies('sudo id')", '4: R01 = "off"'),
        (f'protect.warn = [".env.test"]\n{EXCEPTION}', "denies('touch .env.test')", "4: path = *"),
        ('[protect]\ndeny = [\n"a/b",\n"b",\n]', "allows('touch b')", '4: "b",'),
        ('recursive_delete = "ask"', "allows('rm -r b')", "1: recursive_delete = *"),
    ],
)
def test_a_failure_names_the_policy_line(run, policy, test, line):
    result = run(f"def test(guard): guard.assert_{test}", policy=policy)
    result.stdout.fnmatch_lines(["E*Policy:", f"E*harness.toml:{line}"], consecutive=True)


def test_a_failure_shows_the_call_its_effects_and_findings_and_no_plugin_frame(run):
    result = run("def test(guard): guard.assert_allows('ls; sudo id')")
    result.stdout.fnmatch_lines(
        ["E*expected allow, got deny ?R01*", "E*Call: ls; sudo id (claude)", "E*    ^^^^^^^",
         "E*Effects:", "E*run sudo id in*", "E*Findings:", "E*no line of it bears on this call"]
    )  # fmt: skip
    assert "pytest_harness" not in result.stdout.str()


@pytest.mark.harness_context(branch="main", files=["a.pem"], unattended=True)
class TestContext:
    def test_it_reaches_assertions_and_check(self, guard):
        guard.assert_denies("git push", "R12")
        assert guard.check_command("cat a.p?m").decision is hk.Decision.DENY
        assert guard.check_command("git push", unattended=False).decision is hk.Decision.ASK

    @pytest.mark.harness_context(role="reviewer", unattended=False, symlinks={"l": ".env"})
    def test_the_nearest_marker_has_the_last_word(self, guard):
        guard.assert_asks("cat l", "R09")
        guard.assert_asks("cat a.p?m", "R09")
        guard.assert_denies("touch x", "R08")


@pytest.mark.parametrize(
    ("marker", "keeps_the_rest"),
    [
        ("""'decisions.R01 = "ask"'""", True),
        ("decisions={'R01': 'ask'}", True),
        ("'other.toml'", False),
        ("hk.Policy(decisions={'R01': 'ask'})", False),
    ],
)
def test_a_policy_marker_changes_one_test(run, pytester, marker, keeps_the_rest):
    pytester.makefile(".toml", other='decisions.R01 = "ask"')
    tests = f"""
@pytest.mark.harness_policy({marker})
def test_with(guard):
    guard.assert_asks("sudo id")
    assert bool(guard.policy.protect.deny) is {keeps_the_rest}
def test_without(guard): guard.assert_denies("sudo id")
"""
    run(tests, policy='protect.deny = ["a"]').assert_outcomes(passed=2)


@pytest.mark.parametrize(
    ("marker", "message"),
    [
        ("harness_context(brnch='a')", "*brnch: unknown key; did you mean 'branch'?"),
        ("harness_context(files='a')", "*files: expected a list*"),
        ("harness_context('reviewer')", "*keywords only*"),
        ("harness_policy(decisions={'R99': 'off'})", "*there is no rule 'R99'*"),
        ("harness_hosts('codx')", "test: there is no host 'codx'; did you mean 'codex'?"),
        ("harness_hosts(hosts=['codex'])", "test: harness_hosts takes names only*"),
    ],
)
def test_a_wrong_marker_is_an_error_that_names_the_fix(run, marker, message):
    result = run(f"@pytest.mark.{marker}\ndef test(guard): pass")
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines([message])


@pytest.mark.harness_hosts("codex", "gemini", "opencode")
def test_calls_are_translated_for_each_host(guard):
    with pytest.raises(AssertionError) as raised:
        guard.assert_allows(("Write", {"file_path": ".env"}))
    tool = {"codex": "apply_patch", "gemini": "write_file", "opencode": "write"}[guard.host]
    assert f"Call: {tool} " in str(raised.value)
    assert guard.check("Bash", {"command": "sudo id"}).rule == "R01:no-sudo"
    assert hk.floor_coverage(guard, [guard.host]) == []


def test_with_no_names_it_runs_for_the_policys_hosts_and_skips_what_one_cannot_say(run):
    tests = "@pytest.mark.harness_hosts\ndef test(guard): guard.assert_denies('sudo id')"
    result = run(tests, "-v", policy='hosts = ["grok", "mcp"]')
    result.stdout.fnmatch_lines(["*test?grok? PASSED*", "*test?mcp? SKIPPED*"])


def test_the_hosts_come_from_a_policy_marker_too_and_a_skip_points_at_the_test(run):
    tests = """
@pytest.mark.harness_hosts
@pytest.mark.harness_policy(hosts=["mcp"])
def test(guard): guard.assert_denies("sudo id")
"""
    result = run(tests, "-rs", policy='hosts = ["grok"]')
    result.assert_outcomes(skipped=1)
    result.stdout.fnmatch_lines(["SKIPPED ?1? test_it.py:5: `sudo id` has no translation for mcp"])


@pytest.mark.harness_hosts("gemini", "copilot", "opencode", "grok")
def test_searches_and_fetches_are_translated(guard):
    guard.assert_allows(("Grep", {"pattern": "x"}))
    guard.assert_asks(("Grep", {"pattern": "x", "path": ".env"}), "R09")
    guard.assert_asks(("Grep", {"pattern": "x", "path": ".", "glob": ".env"}), "R09")
    (fetch,) = guard.assert_allows(("WebFetch", {"url": "https://example.com/a"})).effects
    assert fetch.url == "https://example.com/a"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("git push -f", "R6"), "there is no rule 'R6'; did you mean 'R06'"),
        (("Write", {"file_path": "a"}), r"one pair: write \('Write', {'file_path': 'a'}\)"),
        ((["ls", "-l"],), "is not a call"),
        ((("git", "push", "-f"),), "is not a call"),
        (({"tool": "Write", "input": {}},), "is not a call"),
    ],
)
def test_a_mistaken_assertion_is_an_error_that_names_the_fix(guard, arguments, message):
    with pytest.raises(hk.UsageError, match=message):
        guard.assert_denies(*arguments)


@pytest.mark.parametrize(
    ("call", "code", "cause"),
    [
        (("Write", {"path": "a"}), "MALFORMED", "needs the argument 'file_path'"),
        (("write", {"file_path": "a"}), "DEFAULT_DENY", "claude has no tool of that name"),
        (("write_file", {"file_path": "a"}), "DEFAULT_DENY", "claude has no tool of that name"),
    ],
)
def test_a_denial_that_rests_on_a_mistyped_call_is_warned_about(guard, call, code, cause):
    with pytest.warns(pytest.PytestWarning, match=cause) as caught:
        guard.assert_denies(call)
    assert caught[0].filename == __file__
    guard.assert_denies(call, code)
    guard.assert_denies(("mcp__files__write", {}))


def test_a_rule_that_crashes_passes_for_no_denial(run, pytester):
    pytester.makepyfile(
        rules="""
        import harness_kernel as hk
        @hk.rule("a:b", on=hk.Run, decision=hk.Decision.DENY, advice="No.")
        def rule(run, context): return run.prog
        @hk.hookimpl
        def harness_rules(): return [rule]
        """
    )
    tests = """
def test_plain(guard): guard.assert_denies("ls")
def test_by_id(guard): guard.assert_denies("ls", "a:b")
def test_by_code(guard): guard.assert_denies("ls", "INTERNAL")
"""
    result = run(tests, policy='plugins = ["rules.py"]')
    result.assert_outcomes(failed=2, passed=1)
    result.stdout.fnmatch_lines(["*a:b failed (AttributeError: *'prog', at rules.py:3)."])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--harness-hook=true", "--harness-cov"], "*another hook has none"),
        (["--harness-hook-timeout=0"], "*--harness-hook-timeout is above 0*"),
    ],
)
def test_options_that_could_only_mislead_are_refused(run, options, message):
    result = run("", *options)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message])
