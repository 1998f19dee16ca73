"""Layouts that the in-memory project does not have. The commands are judged, and never run."""

import pytest

import harness_kernel as hk
from support import git


@pytest.fixture
def fired(repo, tmp_path, monkeypatch):
    """The rules that fire in Work/App/Api, which has a plugin and lies apart from home."""
    top = tmp_path.resolve()
    for folder in ("People/Ann", "Work/App/Api/Tools/Guard", "Trees"):
        (top / folder).mkdir(parents=True)
    monkeypatch.setenv("HOME", str(top / "People/Ann"))
    git(top / "Work/App", "init", "-q")
    git(top / "Work/App", "commit", "-qm", "Start", "--allow-empty")
    git(top / "Work/App", "worktree", "add", "-q", str(top / "Trees/One"))
    (top / "Work/App/Api/Tools/Guard/Rules.py").write_text(
        "import harness_kernel as hk\n@hk.hookimpl\ndef harness_rules():\n    return []\n"
    )
    (top / "Work/App/Api/harness.toml").write_text('plugins = ["Tools/Guard/Rules.py"]')
    guard = hk.Guard.load(top / "Work/App/Api")

    def rules(command):
        verdict = guard.check_command(command.format(top=top), cwd=str(top / "Work/App/Api"))
        return {finding.rule[:3] for finding in verdict.findings}

    return rules


def test_home_and_the_folders_above_each_work_tree_are_vital(fired):
    for folder in ("People", "People/Ann", "Work", "Trees"):
        assert "D01" in fired(f"chmod -R 0 {{top}}/{folder}"), folder
    assert "D01" in fired("chmod -R 0 /home")
    assert "D01" not in fired("chmod -R 0 {top}/Other")


def test_a_work_tree_holds_gits_own_data(fired):
    assert "R03" in fired("mv {top}/Trees {top}/Other")


def test_a_plugin_and_the_settings_beside_the_policy_and_the_root_are_guarded(fired):
    for command in (
        "touch Tools/Guard/Rules.py",
        "rm -r Tools",
        "rm -r .claude",
        "rm -r ../.claude",
    ):
        assert "D07" in fired(command), command
    for command in ("touch Tools/Guard/Other.py", "chmod -R u+w Tools", "chmod -R u+w ~"):
        assert "D07" not in fired(command), command


@pytest.mark.parametrize("pattern", ["App/*.tfvars", "App/**"])
def test_a_policy_above_the_repository_holds_in_its_work_trees(fired, tmp_path, pattern):
    (tmp_path / "Work/harness.toml").write_text(f"protect.secrets = ['{pattern}']")
    verdict = hk.Guard.load(tmp_path / "Work/App").check_command("cat ../../Trees/One/a.tfvars")
    assert verdict.rule == "R09:confirm-secret-read"


def test_a_package_named_secrets_is_looked_at_afresh_and_within_a_bound(repo):
    guard, package = hk.Guard.load(repo), repo / "src/secrets"

    def staging():
        return guard.check_command("git add src/secrets", cwd=str(repo)).decision.value

    package.mkdir(parents=True)
    assert staging() == "deny"
    for number in range(999):
        (package / f"m{number}.py").touch()
    assert staging() == "allow"
    (package / "token").touch()
    assert staging() == "deny"
    (package / "token").rename(package / "token.py")
    assert staging() == "allow"
    (package / "one_too_many.py").touch()
    assert staging() == "deny"
