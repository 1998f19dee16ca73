"""What a call must not pay for. These count work, and tests/bench times it."""

import ast
import gc
import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import pytest

import harness_kernel as hk
from harness_kernel.model.scene_workspace import SceneWorkspace
from harness_kernel.rules import self_defence
from harness_kernel.runtime.server.freshness import JUDGING

PACKAGE = Path(hk.__file__).parent


def modules_after(code):
    program = f"import json, sys\n{code}\nprint(json.dumps(list(sys.modules)))"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    return set(json.loads(done.stdout))


def late_imports(file):
    """Yield each of our modules that a function in the file imports."""
    package = ".".join(file.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level and node.col_offset:
            yield importlib.util.resolve_name("." * node.level + (node.module or ""), package)


def test_a_plain_call_loads_no_subsystem_that_it_does_not_use(repo):
    payload = json.dumps({"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "ls"}})
    loaded = modules_after(
        "import harness_kernel as hk, harness_kernel.runtime.server.standing_in\n"
        f"assert hk.pre_tool({payload.encode()}, root={str(repo)!r}) == hk.Reply()"
    )
    ours = ("ports.snapshots", "effects.tools.guessing", "model.loss.survey", "runtime.remedies")
    assert loaded.isdisjoint(f"harness_kernel.{name}" for name in ours)
    assert loaded.isdisjoint(("subprocess", "regex", "pluggy"))


def test_the_tests_of_a_guard_load_no_reader_of_plans():
    loaded = modules_after("import pytest_harness.floor, pytest_harness.cases")
    assert loaded.isdisjoint(("harness_kernel.plans", "filelock"))


def test_the_server_imports_ahead_whatever_a_worker_would_import_late():
    """After an upgrade, a late import would mix two releases in one worker."""
    files = [
        file for name in (*JUDGING, "runtime/undo") for file in PACKAGE.glob(f"{name}/**/*.py")
    ]
    late = {name for file in (*files, *PACKAGE.glob("runtime/*.py")) for name in late_imports(file)}
    assert "harness_kernel.runtime.undo.saving" in late
    warm = modules_after("from harness_kernel.runtime.server import serving\nserving._warm_up()")
    assert late - warm == set()


def test_a_hook_gathers_the_guards_own_files_once(repo):
    hook, misses = hk.Hook(), []
    call = {"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "touch a"}}
    for _ in range(3):
        assert hook.pre_tool(json.dumps(call).encode(), root=repo) == hk.Reply()
        misses.append(self_defence._guarded.cache_info().misses)
    assert misses[1] == misses[2]


def test_a_check_leaves_nothing_for_the_garbage_collector():
    guard, command = hk.Guard.in_memory(), "git status | head > notes.txt"
    guard.check_command(command)
    gc.collect()
    gc.disable()
    try:
        guard.check_command(command)
        assert gc.collect() == 0
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("pattern", "folder", "is_searched"),
    [
        ("*.lock", "/srv/data", False),
        ("/srv/**/*.lock", "/srv/data", True),
        ("*.lock", "/home/dev/project/data", True),
    ],
)
def test_a_folder_is_searched_only_for_patterns_that_hold_there(
    monkeypatch, pattern, folder, is_searched
):
    listed, entries = [], SceneWorkspace.entries
    monkeypatch.setattr(
        SceneWorkspace, "entries", lambda self, path: listed.append(path) or entries(self, path)
    )
    answers = []

    @hk.rule("team:probe", on=hk.Delete, decision=hk.Decision.WARN, advice="Go on.")
    def probe(delete, context):
        listed.clear()
        answers.append((context.matches(delete, pattern), folder in listed))

    policy = hk.Policy.parse('decisions.D07 = "off"')
    guard = hk.Guard.in_memory(policy, files=[f"{folder}/a/b.lock"], rules=[probe])
    guard.check_command(f"rm -r {folder}")
    assert answers == [(is_searched, is_searched)]


def test_a_call_asks_for_each_path_and_each_repository_once(monkeypatch):
    asked = []
    for name in ("kind", "repository"):
        ask = getattr(SceneWorkspace, name)
        monkeypatch.setattr(
            SceneWorkspace,
            name,
            lambda self, path, ask=ask: asked.append((ask, path)) or ask(self, path),
        )
    guard = hk.Guard.in_memory(scene=hk.Scene(["src/a.py"], git=hk.GitState(changed=["src/a.py"])))
    guard.check_command("cat src/a.py src/b.py")
    assert [path for _, path in asked].count("/home/dev/project/src") == 1
    assert guard.check_command("git add -A; rm src/a.py").at_risk
    roots = [path for ask, path in asked if ask.__name__ == "repository"]
    assert roots == ["/home/dev/project"]
