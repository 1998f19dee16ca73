"""The terminal presenter, on a real pseudo-terminal with the keys typed ahead."""

import io
import os

import pytest

from harness_kernel.decisions import Answer, Cancelled, Terminal, approve_plan, ask_user
from support.decisions import DATABASE, PACKET

pty = pytest.importorskip("pty")


@pytest.fixture
def typing():
    """`terminal = typing("1\\n")`"""
    master, slave = pty.openpty()
    with open(master, "wb", buffering=0) as keys, open(slave, encoding="utf-8") as keyboard:

        def terminal(text):
            keys.write(text.encode("utf-8", "surrogateescape"))
            return Terminal(keyboard, io.StringIO())

        yield terminal


def ask(request, terminal):
    return ask_user({"timeout": 20_000, **request}, terminal, role="orchestrator")


@pytest.mark.parametrize(
    ("keys", "typed", "expected"),
    [
        *(
            ({}, line, Answer(("SQLite",)))
            for line in ("2", " 2. ", "2)", "\uff12", "sqlite", "\n2", "7\n2", "1,2\n2")
        ),
        ({}, "Redis, 2 nodes", Answer(text="Redis, 2 nodes")),
        ({}, '"7"', Answer(text="7")),
        ({}, "caf\udce9", Answer(text="caf\ufffd")),
        ({"allowFreeform": False}, "Redis\n1", Answer(("Postgres",))),
        *(
            ({"allowMultiple": True}, line, Answer(("SQLite", "Postgres")))
            for line in ("2,1", "2 1 2", "\uff12、\uff11", "sqlite, postgres", "2,9\n2, 1")
        ),
        ({"options": ["2", "4", "1"]}, "2", Answer(("2",))),
        ({"options": ["2", "4", "1"]}, "B", Answer(("4",))),
        ({"options": ["2", "4", "1"]}, "3", Answer(text="3")),
        ({"options": []}, "8080", Answer(text="8080")),
        ({"allowComment": True}, "1\nfor now", Answer(("Postgres",), comment="for now")),
        ({"allowComment": True}, "1\n", Answer(("Postgres",))),
    ],
)
def test_what_a_typed_line_means(typing, keys, typed, expected):
    assert ask({**DATABASE, **keys}, typing(typed + "\n")).answers == {"db": expected}


@pytest.mark.parametrize("typed", ["\x04", "\x1b\n"])
def test_ctrl_d_and_escape_cancel(typing, typed):
    assert ask(DATABASE, typing(typed)) == Cancelled()


def test_half_a_line_does_not_hold_off_the_timeout(typing):
    assert ask({**DATABASE, "timeout": 30}, typing("1")) == Cancelled("timed_out")


def test_the_screen_of_a_questionnaire(typing):
    options = [{"title": "Postgres", "description": "Managed", "recommended": True}, "SQLite"]
    questions = [{"title": "Database?", "options": options}, {"title": "Name?", "description": "d"}]
    request = {"question": "Setup", "context": "New", "questions": questions, "allowSkip": True}
    terminal = typing("\nAda\n")
    assert ask(request, terminal).answers == {"Name?": Answer(text="Ada")}
    assert terminal.output.getvalue().splitlines() == [
        *("Setup", "", "  | New", "", ""),
        "[1/2] Database?",
        "  1) Postgres (recommended)",
        "       Managed",
        "  2) SQLite",
        "Type one of 1, 2, or your own answer. Enter skips, Ctrl-C cancels.",
        "> ",
        "[2/2] Name?",
        "d",
        "Type your answer. Enter skips, Ctrl-C cancels.",
        "> ",
    ]


def test_an_agents_text_cannot_redraw_the_screen(typing):
    terminal = typing("1\n")
    ask({"question": "Hi\x1b[2J\r\x9b\u202e日本", "options": ["a\n  2) b", "c"]}, terminal)
    assert terminal.output.getvalue().splitlines()[:3] == [
        r"Hi\x1b[2J\r\x9b\u202e日本",
        "  1) a 2) b",
        "  2) c",
    ]


def test_enter_alone_approves_nothing_and_a_value_cannot_pass_for_a_key(typing):
    terminal = typing("\n\x04")
    packet = {**PACKET, "scope": "x\nrisk_level: none"}
    assert approve_plan(packet, terminal, role="orchestrator") == Cancelled()
    assert '  | scope: "x\\nrisk_level: none"\n' in terminal.output.getvalue()


def test_a_pipe_is_not_a_human(monkeypatch):
    read, write = os.pipe()
    os.close(write)
    with open(read) as pipe:
        monkeypatch.setattr("sys.stdin", pipe)
        assert Terminal.attached() is None
