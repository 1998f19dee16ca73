import json
import os
import shutil
import sys
from pathlib import Path

import pytest

import harness_kernel as hk
from harness_kernel.dialects.table import protocols
from support import git

HOOKED = [name for name, host in protocols().items() if host.hook]
USERS_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint é.sh"}]}


@pytest.fixture
def project(repo, monkeypatch):
    folder = repo.rename(repo.with_name("it's a project"))
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    (folder / "harness.toml").write_text(f"hosts = {json.dumps(HOOKED)}")
    return folder


def write(path, document):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(document), "utf-8-sig")


def untracked(folder):
    return git(folder, "ls-files", "--others", "--exclude-standard").splitlines()


def test_the_local_form_works_and_stays_out_of_git(project, harness):
    assert "Still to do in codex: Trust the project" in harness("gen")[1]
    assert untracked(project) == ["harness.toml"]
    (project / "harness_kernel.py").write_text("raise SystemExit")
    status, out, _ = harness("doctor", "--json")
    assert (status, [health["denies"] for health in json.loads(out)]) == (0, [True] * len(HOOKED))


def test_the_shared_form_guards_a_fresh_clone(project, harness, monkeypatch):
    harness("gen")
    harness("gen", "--shared")
    assert not (project / ".claude/settings.local.json").exists()
    assert ".agents/skills/harness-plan/SKILL.md" in untracked(project)
    for name in untracked(project):
        text = (project / name).read_text("utf-8")
        assert str(project.parent) not in text
        assert sys.prefix not in text
    git(project, "add", ".")
    git(project, "commit", "-m", "guard")
    git(project, "clone", ".", "../a clone")
    monkeypatch.chdir("../a clone")
    assert harness("gen", "--check")[0] == harness("doctor")[0] == 0


def test_other_settings_and_hooks_are_kept(project, harness):
    file = project / ".claude/settings.json"
    write(file, {"model": "m", "hooks": {"PreToolUse": [USERS_HOOK], "Stop": [USERS_HOOK]}})
    before = json.loads(file.read_bytes())
    harness("gen", "--shared")
    after = json.loads(file.read_bytes())
    assert after["hooks"]["PreToolUse"].pop()["hooks"][0]["onFailure"] == "block"
    assert after == before
    harness("gen", "--no-shared")
    assert json.loads(file.read_bytes()) == before


def test_it_is_idempotent_and_check_shows_drift_as_a_diff(project, harness):
    assert harness("gen", "--check")[0] == 1
    assert not (project / ".claude").exists()
    harness("gen")
    assert harness("gen")[:2] == harness("gen", "--check")[:2]
    file = project / ".cursor/hooks.json"
    good = file.read_text()
    file.write_text(good.replace('"failClosed": true', '"failClosed": false'))
    status, out, _ = harness("gen", "--check")
    assert (status, '+        "failClosed": true' in out) == (1, True)
    harness("gen")
    assert file.read_text() == good


def test_the_policy_switches_the_inbox_and_the_skills(project, harness):
    harness("gen", "--host", "codex")
    (project / "harness.toml").write_text("inbox = true\nskills = false")
    harness("gen", "--host", "codex")
    stop = json.loads((project / ".codex/hooks.json").read_bytes())["hooks"]["Stop"]
    assert "inbox check --hook --host codex" in stop[0]["hooks"][0]["command"]
    assert not list(project.glob(".agents/**/SKILL.md"))


@pytest.mark.parametrize("text", ["{ // mine\n}", "[]", '{"hooks": {"BeforeTool": {}}}'])
def test_settings_that_cannot_be_merged_are_named_and_nothing_is_written(project, harness, text):
    (project / ".gemini").mkdir()
    (project / ".gemini/settings.json").write_text(text)
    status, _, err = harness("gen")
    assert (status, ".gemini/settings.json: " in err) == (2, True)
    assert (project / ".gemini/settings.json").read_text() == text
    assert not (project / ".claude").exists()


def test_this_machines_paths_never_go_into_a_tracked_file(project, harness):
    write(project / ".gemini/settings.json", {})
    git(project, "add", ".")
    status, _, err = harness("gen")
    assert (status, "harness gen --shared" in err) == (2, True)
    assert git(project, "diff") == ""


def test_doctor_names_what_is_wrong(project, harness):
    def problem():
        status, out, _ = harness("doctor", "--json", "--host", "claude")
        assert status == 1
        return json.loads(out)[0]["problem"]

    assert "not installed" in problem()
    harness("gen")
    write(project / ".claude/settings.json", {"disableAllHooks": True})
    assert "switches hooks off" in problem()
    (project / "harness.toml").write_text("enforce = false")
    assert "enforce = false" in problem()
    file = project / ".claude/settings.local.json"
    file.write_text(file.read_text().replace("python", "gone"))
    assert "not found" in problem()


def test_doctor_tells_a_real_verdict_from_its_own_probe(project, harness):
    def last():
        return json.loads(harness("doctor", "--json", "--host", "claude")[1])[0]["last_verdict"]

    harness("gen")
    assert [last(), last()] == [None, None]
    hk.pre_tool(b'{"tool_name": "Bash", "tool_input": {"command": "ls"}}', root=project)
    assert last().startswith("20")


def test_init_detects_hosts_and_servers_and_keeps_what_is_there(repo, harness):
    write(repo / ".cursor/mcp.json", {"mcpServers": {'a "b"\n': {}}})
    (repo / ".codex").mkdir()
    (repo / ".codex/config.toml").write_text("[mcp_servers.docs]")
    assert harness("init")[0] == 0
    policy = hk.Policy.find(repo)
    assert (policy.hosts, policy.floor.admit) == (
        ("codex", "cursor"),
        ('mcp__a "b"\n__*', "mcp__docs__*"),
    )
    assert hk.audit(hk.Guard.load(repo), hk.Baseline.load(repo / "harness.lock")).ok
    shutil.rmtree(repo / ".codex")
    assert harness("init")[1].count("Kept") == 2
    assert hk.Policy.find(repo) == policy
