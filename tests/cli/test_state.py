"""`harness session` and `harness log`."""

import json
import shutil
import sqlite3
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest

import harness_kernel as hk
from harness_kernel.runtime.log import latest
from harness_kernel.runtime.roles import assign, circumstances
from harness_kernel.runtime.summary import summary
from support import logged
from support.recording import record

GUARD = hk.Guard.in_memory()


def hook(root, command, session, host="claude", enforced=True):
    verdict = GUARD.check_command(command)
    record(root, hk.ToolCall("Bash", {}, host), session, verdict, enforced=enforced)


def test_setting_one_thing_keeps_the_other(repo, harness):
    for flags, expected in [
        (["--role", "reviewer"], ("reviewer", False)),
        (["--unattended"], ("reviewer", True)),
        (["--role", "none"], (None, True)),
        (["--no-unattended"], (None, False)),
    ]:
        status, out, _ = harness("session", "set", "s1", *flags, "--json")
        shown = json.loads(out)
        assert (status, shown["role"], shown["unattended"]) == (0, *expected)
        assert circumstances(repo, "s1", {}) == expected


def test_list_and_show(repo, harness):
    hook(repo, "ls", "old", "codex")
    hook(repo, "ls", "new")
    harness("session", "set", "old", "--role", "worker")
    harness("session", "set", "unseen", "--unattended")
    rows = [line.split() for line in harness("session")[1].splitlines()]
    assert [(row[0], row[1], *row[-2:]) for row in rows] == [
        ("ID", "HOST", "ROLE", "UNATTENDED"),
        ("new", "claude", "-", "no"),
        ("old", "codex", "worker", "no"),
        ("unseen", "-", "-", "yes"),
    ]
    assert json.loads(harness("session", "show", "--json")[1])["id"] == "new"
    assert json.loads(harness("session", "--json", "show", "old")[1])["role"] == "worker"


@pytest.mark.parametrize("argv", ["session", "session list --json", "session show", "log"])
def test_what_an_agent_may_run_writes_nothing(repo, harness, argv):
    assert GUARD.check_command(f"harness {argv}").decision is hk.Decision.ALLOW
    harness(*argv.split())
    assert not (repo / ".harness").exists()


@pytest.mark.parametrize(
    "argv",
    ["set s1 --role none", "--json set s1 --no-unattended", "--root show set s1 --role none"],
)
def test_an_agent_may_not_set(argv):
    assert GUARD.check_command(f"harness session {argv}").code == "SELF_MODIFY"


def test_the_store_is_the_projects_wherever_the_command_runs(repo, harness, monkeypatch):
    (repo / "a/b").mkdir(parents=True)
    monkeypatch.chdir(repo / "a/b")
    harness("session", "set", "s1", "--role", "worker")
    (repo / "a/harness.toml").write_text("broken =")
    harness("session", "set", "s1", "--role", "reviewer")
    harness("session", "--root", repo, "set", "s1", "--unattended")
    assert circumstances(repo, "s1", {}) == ("worker", True)
    assert circumstances(repo / "a", "s1", {}) == ("reviewer", False)


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ("session set s1", "give --role"),
        ("session set ../x --role worker", "'../x' is not a session's id"),
        ("session set s1 --role boss", "invalid choice"),
        ("session show s9", "there is no session 's9'"),
        ("session --root nowhere", "nowhere is not a folder"),
        ("log --last 0", "not a whole number above 0"),
    ],
)
def test_bad_input(repo, harness, argv, message):
    status, out, err = harness(*argv.split())
    assert (status, out) == (2, "")
    assert message in err
    assert not (repo / ".harness").exists()


def test_log(repo, harness):
    assert harness("log")[1].startswith("No hook has stored anything")
    hook(repo, "ls", "s1")
    assert harness("log") == (0, "No verdicts to show.\n", "")
    hook(repo, "git push -f", "s1")
    hook(repo, "ls", "s1")
    hook(repo, "rm -r $'/opt/\\e[2J\\nx'", "s2", "codex", enforced=False)
    _, first, second = (" ".join(line.split()[2:]) for line in harness("log")[1].splitlines())
    assert first == "claude s1 deny R06:no-force-push Bash run git push"
    assert second == r"codex s2 would ask R05:confirm-rm-rf Bash delete /opt/\x1b[2J x recursively"
    for flags in ("--host codex", "--session s2", "--session 2", "--decision ask", "--last 1"):
        (entry,) = json.loads(harness("log", "--json", *flags.split())[1])
        assert (entry["session"], entry["enforced"], entry["time"][-6:]) == ("s2", False, "+00:00")


FIRST, SECOND = "0199aaaa-7c1e-4b52-9d3f-e41bdc725c70", "0199aaaa-0d44-4e0b-8c11-77aa5b1e90aa"


@pytest.mark.parametrize("part", ["dc725c70", "5c70", "e41bdc725c70", FIRST])
def test_the_id_that_the_log_shows_names_its_session(repo, harness, part):
    assign(repo, "dc725c70", "worker", False)  # no hook has seen this one
    for session in (FIRST, SECOND):
        hook(repo, "git push -f", session)
    assert "  dc725c70  " in harness("log")[1]
    assert harness("session", "set", part, "--role", "reviewer")[0] == 0
    assert circumstances(repo, FIRST, {}) == ("reviewer", False)
    assert json.loads(harness("session", "show", part, "--json")[1])["id"] == FIRST
    for reader in (FIRST, part):
        assert harness("inbox", "send", "hi", "--to", part)[1].endswith(f"waits for {FIRST}.\n")
        assert "> hi" in harness("inbox", "check", "--session", reader)[1]
    harness("inbox", "send", "to all", "--from", part)
    assert harness("inbox", "check", "--session", FIRST)[1] == "No messages.\n"


@pytest.mark.parametrize("argv", ["session set {} --unattended", "inbox send hi --to {}"])
def test_an_id_that_names_no_one_session_is_not_taken_in_silence(repo, harness, argv):
    for session in (FIRST, SECOND):
        hook(repo, "ls", session)
    for part, problem in (("0199aaaa", "fits several"), ("dc725c71", "no session's id ends in")):
        status, _, err = harness(*argv.format(part).split())
        assert (status, problem in err) == (2, True)
    status, out, _ = harness(*argv.format("yet-to-start").split())
    assert (status, "hook has seen" in out) == (0, True)


def test_a_role_that_cannot_be_read_does_not_lapse(repo):
    assign(repo, "s2", "worker", False)
    (repo / ".harness/sessions/s1").symlink_to("s1")  # unlike a mode, a loop stops root too

    def reply(tool):
        call = {"session_id": "s1", "tool_name": tool, "tool_input": {"file_path": "a.py"}}
        return hk.pre_tool(json.dumps(call).encode(), root=repo).stdout

    assert '"deny"' in reply("Write")
    assert "cannot read the session's role" in reply("Write")
    assert reply("Read") == ""


def test_a_log_that_can_store_nothing_says_so(repo, harness):
    for name in (".harness", ".harness-kernel"):
        (repo / name).write_text("a file")
    hook(repo, "git push -f", "s1")
    for flags in ([], ["--json"]):
        status, out, err = harness("log", *flags)
        assert (status, out) == (2, "")
        assert ".harness-kernel: cannot use the state store: it is not a folder" in err


def test_a_verdict_that_a_read_only_database_refuses_is_still_in_the_log(repo, harness):
    hook(repo, "ls", "s1")
    file = repo / ".harness/state.db"
    content = file.read_bytes()
    file.write_bytes(content[:18] + b"\x03" + content[19:])  # the write version binds root too
    hook(repo, "git push -f", "s1")
    assert "R06" in harness("log")[1]


def peak_memory(function):
    tracemalloc.start()
    try:
        return function(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.fixture
def long_log(repo):
    shutil.copytree(Path(__file__).parents[1] / "data/store-format-1", repo / ".harness")
    row = {"host": "claude", "session": "s", "tool": "Bash", "decision": "deny", "rule": "R"}
    rows = [{"time": 2e9 + n, **row, "code": None, "subject": str(n % 10)} for n in range(20_000)]
    rows = [row | {"enforced": True} for row in rows]
    with closing(sqlite3.connect(repo / ".harness/state.db")) as store, store:
        values = [list(row.values()) for row in rows[::2]]
        store.executemany("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
    (repo / ".harness/overflow.jsonl").write_text("\n".join(map(json.dumps, rows[1::2])) + "\n{")


def test_the_latest_verdicts_are_found_without_reading_the_rest(repo, long_log):
    entries, peak = peak_memory(lambda: logged(repo, last=3))
    assert [entry["time"].timestamp() - 2e9 for entry in entries] == [19997, 19998, 19999]
    assert peak < 100_000


def test_a_summary_holds_no_more_than_its_lines(repo, long_log):
    lines, peak = peak_memory(lambda: summary(repo, latest(repo, since=2e9), 2e9))
    assert [(line.count, line.last.timestamp() - 2e9) for line in lines] == [
        (2000, 19_990 + n) for n in range(10)
    ]
    assert peak < 200_000
