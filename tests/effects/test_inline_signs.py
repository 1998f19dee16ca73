"""Python that goes unread for want of a word has no effect. All code here is data."""

import re

import pytest

import harness_kernel as hk
from harness_kernel.effects.handlers.inline import calls, databases

METHODS = (*databases._TAKES_SQL, *databases._WIPES, *databases._ORM_WIPES, "sync")
NAMES = [
    *calls._COMMANDS,
    *calls._HANDLERS,
    *databases._CONNECTS,
    *(f"{owner}.{method.lstrip('.')}" for owner in ("psycopg2", "app") for method in METHODS),
]
ARGUMENTS = ["", "'a.csv', 'w'", "'API_TOKEN'", "'DROP TABLE users'", "{'force': true}"]


def spellings(name):
    """Yield what comes before a call, and what is called, for each way to reach a dotted name."""
    module, _, last = name.rpartition(".")
    owners = {"*": "table", "Path": "os.getcwd()", "<file>": "open('a.csv', 'a')"}
    yield "", f"{owners.get(module, module)}.{last}".lstrip(".")
    if re.fullmatch(r"[a-z][\w.]*", module):
        yield f"from {module} import {last} as f", "f"
        yield f"from {module} import *", last
        yield f"import {module} as m\nf = m.{last}", "f"
        yield f"m = __import__('{module[0]}' + '{module[1:]}')", f"m.{last}"
        yield "import unittest", f"{module}.{last}"


def effects_of(code):
    guard = hk.Guard.in_memory(scene=hk.Scene({"x.py": code, "a.csv": ""}))
    return [type(effect) for effect in guard.check_command("python x.py").effects]


@pytest.mark.parametrize("name", NAMES)
def test_the_whole_reader_finds_nothing_in_what_is_passed_over(monkeypatch, name):
    scripts = [
        f"{before}\nprint({called}({arguments}))"
        for before, called in spellings(name)
        for arguments in ARGUMENTS
    ]
    passed_over = [code for code in scripts if not calls._may_act("python", code)]
    monkeypatch.setattr(calls, "_may_act", lambda language, code: True)
    monkeypatch.setattr(calls, "_WORTH_READING", re.compile(""))
    nothing = effects_of("pass")
    assert [code for code in passed_over if effects_of(code) != nothing] == []


@pytest.mark.parametrize(
    "code",
    [
        "import os, sys\nprint(os.path.join(os.getcwd(), sys.argv[1]))",
        "import requests\nprint(requests.__version__)",
        "settings.configure(ENGINE='django.db.backends.sqlite3')\nprint(rows.query)",
    ],
)
def test_a_module_alone_is_no_reason_to_read(monkeypatch, code):
    nothing = effects_of("pass")
    monkeypatch.delattr(calls, "Reader")
    assert effects_of(code) == nothing
