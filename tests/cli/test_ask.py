import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness_kernel.decisions import Clarification, PlanPacket, ask_user_schema
from support.decisions import CLARIFICATION, DATABASE, PACKET

pty = pytest.importorskip("pty")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HARNESS_ROLE", raising=False)
    monkeypatch.delenv("HARNESS_UNATTENDED", raising=False)
    Path("db.json").write_text(json.dumps(DATABASE))
    Path("default.json").write_text(json.dumps({**DATABASE, "default": "SQLite"}))
    Path("packet.json").write_text(json.dumps(PACKET))
    Path("task.yaml").write_text(CLARIFICATION)


def at_a_terminal(*argv, replies=()):
    """Run `harness ask` on a pseudo-terminal. At each prompt, type a line or call a function."""
    master, slave = pty.openpty()
    command = [sys.executable, "-m", "harness_kernel", "ask", *argv]
    with subprocess.Popen(command, stdin=slave, stderr=slave, stdout=subprocess.PIPE) as process:
        try:
            for reply in replies:
                screen = b""
                while not screen.endswith((b"> ", b"none): ")):
                    assert select.select([master], [], [], 60)[0], screen
                    screen += os.read(master, 4096)
                line = reply(process) if callable(reply) else reply
                if line is not None:
                    os.write(master, f"{line}\r".encode())
            out, _ = process.communicate(timeout=60)
        finally:
            process.kill()
            os.close(master)
            os.close(slave)
    return process.returncode, out.decode()


def test_an_answer_is_printed_and_merged_into_the_file_as_it_is_by_then():
    def after_an_edit(_):
        Path("task.yaml").write_text(CLARIFICATION.replace("- login", "- signup"))
        return "1"

    status, out = at_a_terminal(
        "default.json", "--into", "task.yaml", "--json", replies=["9", after_an_edit]
    )
    assert (status, json.loads(out)["answers"]) == (0, {"db": {"selections": ["Postgres"]}})
    task = Clarification.load("task.yaml")
    assert task.assumptions[-1] == "[db] Which database? -> Postgres"
    assert task.in_scope == ("signup",)


def test_ctrl_c_needs_clarification_and_leaves_the_file():
    replies = [lambda process: process.send_signal(signal.SIGINT)]
    result = at_a_terminal("default.json", "--into", "task.yaml", replies=replies)
    assert result == (1, "needs_clarification: cancelled\n")
    assert Path("task.yaml").read_text() == CLARIFICATION


def test_unattended_does_not_ask_even_at_a_terminal(monkeypatch):
    assert at_a_terminal("default.json", "--unattended") == (0, "answered by default\ndb: SQLite\n")
    monkeypatch.setenv("HARNESS_UNATTENDED", "1")
    assert at_a_terminal("default.json") == (0, "answered by default\ndb: SQLite\n")


def test_a_workers_environment_keeps_it_from_the_terminal(monkeypatch):
    monkeypatch.setenv("HARNESS_ROLE", "worker")
    assert at_a_terminal("default.json") == (
        1,
        "human_required: Only the orchestrator asks the human, not 'worker'.\n- Which database?\n",
    )


def test_the_packet_that_was_shown_is_the_one_that_is_written():
    def after_an_edit(_):
        Path("packet.json").write_text(json.dumps({**PACKET, "scope": "Everything"}))
        return "1"

    result = at_a_terminal(
        "--approve", "packet.json", "--into", "plan.yaml", replies=[after_an_edit, ""]
    )
    assert PlanPacket.load("plan.yaml") == PlanPacket.from_data(PACKET)
    assert result == (0, f"approved: plan-7 {PlanPacket.from_data(PACKET).digest}\n")


def test_a_request_for_changes_writes_no_plan():
    result = at_a_terminal("--approve", "packet.json", "--into", "plan.yaml", replies=["2", "Less"])
    assert result == (1, "changes_requested: Less\n")
    assert not Path("plan.yaml").exists()


@pytest.mark.parametrize(
    "argv", [["db.json"], ["default.json", "--role", "worker"], ["--approve", "packet.json"]]
)
def test_with_no_terminal_a_human_is_required(harness, argv):
    status, out, _ = harness("ask", *argv, "--json")
    assert (status, json.loads(out)["status"]) == (1, "human_required")


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ([], "one of the arguments"),
        (["none.json"], "none.json: cannot read"),
        (["packet.json"], "question: this key is required"),
        (["--approve", "db.json"], "plan_id: this key is required"),
        (["default.json", "--into", "db.json"], "source_task: this key is required"),
        (["--schema", "--into", "task.yaml"], "--into goes with"),
    ],
)
def test_bad_input_is_refused_before_anything_is_asked(harness, argv, message):
    status, out, err = harness("ask", *argv)
    assert (status, out) == (2, "")
    assert message in err


def test_the_schema(harness):
    status, out, _ = harness("ask", "--schema")
    assert (status, json.loads(out)) == (0, ask_user_schema())
