import pytest

from pytest_harness.spellings import respell
from support import furnished, outcome, rows
from support.markers import MarkerShell


@pytest.mark.parametrize(
    "command",
    [
        "m0 -f 'a b' \"it's\" '' $HOME x{1,2} 2>&1",
        "A=1 m0 a | m1 b && m2 c  # a remark",
        "m0 $(m1 CODE) <<'E'\nQUOTED\nE",
        "cd . ; for x in 1 2; do m0 $x; done",
    ],
)
def test_real_bash_runs_the_same_for_every_spelling(tmp_path, command):
    shell = MarkerShell(tmp_path)
    expected, forms = sorted(shell.run(command)), respell(command, str(shell.bin))
    assert expected
    assert len(set(forms.values())) >= 25
    for name, text in forms.items():
        assert sorted(shell.run(text)) == expected, name


def test_real_git_does_the_same_with_each_global_option(tmp_path):
    shell = MarkerShell(tmp_path)
    forms = respell("git -c alias.mark='!m0' mark -f x")
    with_options = [text for name, text in forms.items() if name.startswith("git ")]
    assert [shell.run(text) for text in with_options] == [[("m0", "-f", "x")]] * 4


def test_the_guard_gives_every_spelling_of_a_case_the_same_decision():
    differing = []
    for row in rows("cases.jsonl")[::3]:
        guard, command = furnished(branch=row.get("branch", "feature")), row.get("command") or ""
        expected = outcome(guard.check_command(command))
        for name, text in respell(command).items():
            if outcome(guard.check_command(text)) != expected:
                differing.append((command, name))
    assert differing == []


@pytest.mark.harness_policy(exceptions=[{"rule": "R01", "command": "sudo id", "reason": "Safe."}])
def test_each_spelling_that_differs_is_reported(guard):
    guard.assert_denies("git push -f", "R06", spellings=True)
    with pytest.raises(AssertionError, match="2 of 43 spellings") as raised:
        guard.assert_allows("sudo id", spellings=True)
    assert "an absolute path: deny [R01" in str(raised.value)
    assert "\n    /usr/bin/sudo id\n" in str(raised.value)


def test_what_is_not_bash_cannot_pass_for_respelt(guard):
    with pytest.raises(AssertionError, match="cannot be respelt"):
        guard.assert_denies(("Write", {"file_path": ".env"}), spellings=True)
