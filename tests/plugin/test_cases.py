import pytest

CASES = """\
[[case]]
command = "git push"
branch = "main"
expect = "ask"
rule = "R12"
spellings = true

[[case]]
name = "a link to a secret"
tool = "Write"
input = { file_path = "notes" }
symlinks = { notes = ".env" }
hosts = ["codex", "gemini"]
expect = "deny"

[[case]]
command = "sudo id"
expect = "allow"
"""


@pytest.mark.parametrize(
    "saved", [CASES, "\ufeff" + CASES.replace("\n", "\r\n")], ids=["plain", "windows"]
)
def test_each_case_is_a_test_with_its_file_and_line(pytester, saved):
    (pytester.path / "a.harness.toml").write_bytes(saved.encode())
    result = pytester.runpytest("-v")
    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines(
        ["a.harness.toml::8: a link to a secret?gemini? PASSED*",
         "a.harness.toml:16: expected allow, got deny ?R01*"]
    )  # fmt: skip


def test_each_step_of_a_trace_is_a_test(pytester):
    pytester.makefile(
        ".harness.jsonl",
        a='{"command": "sudo id", "expect": "deny", "rule": "R01"}\n\n'
        '{"tool": "write", "input": {"filePath": "package.json"}, "host": "opencode"}\n'
        '{"command": "cat .env"}',
    )
    result = pytester.runpytest()
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["a.harness.jsonl:4: expected allow, got ask*"])


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        ("toml", "[[case]]\ncommand = ls", ": not valid TOML*line 2*"),
        ("toml", "# none", ":1: the file holds no case"),
        ("toml", '# x\n[[cases]]\ncommand = "ls"', ":2: cases: *"),
        ("toml", CASES + '[[case]]\ncommand = "ls"', ":19: expect: add *"),
        ("toml", CASES + '[[case]]\ncommand = "ls"\nexpct = "ask"', ":19: expct: *'expect'?"),
        ("toml", CASES.replace("gemini", "gemni"), ":8: there is no host 'gemni'*"),
        ("jsonl", '{"command": "ls"}\n{', ":2: not valid JSON*"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_malformed_file_is_a_collection_error_with_its_line(pytester, suffix, text, message):
    pytester.makefile(f".harness.{suffix}", a=text)
    result = pytester.runpytest()
    result.stdout.fnmatch_lines([f"*a.harness.{suffix}{message}"])
    assert result.ret == pytest.ExitCode.INTERRUPTED


def test_a_case_and_a_replay_can_name_the_rule_that_an_exception_lifts(pytester, harness):
    pytester.makefile(".toml", harness='exceptions = [{rule = "R03", path = ".env", reason = "x"}]')
    names = (".env", "notes")
    steps = (f'{{"command": "touch {name}", "expect": "allow", "rule": "R03"}}' for name in names)
    trace = pytester.makefile(".harness.jsonl", a="\n".join(steps))
    result = pytester.runpytest()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["a.harness.jsonl:2: expected allow ?R03?, got allow"])
    assert "1 of 2 as expected" in harness("replay", trace)[1]
