"""Facts from a real file system and real git."""

import os

import pytest

import harness_kernel as hk
from harness_kernel.ports.disk import DiskWorkspace
from harness_kernel.ports.machine import Machine
from support import git, outcome


def judged(folder, command, **keywords):
    return outcome(hk.Guard.load(folder).check_command(command, **keywords))


def test_the_branch_is_read_for_each_call(repo):
    guard = hk.Guard.load(repo)
    assert outcome(guard.check_command("git push")) == "allow"
    git(repo, "switch", "-c", "main")
    assert outcome(guard.check_command("git push")) == "ask R12"


def test_links_and_globs_are_resolved(repo):
    (repo / "notes").symlink_to(".env")
    (repo / "loop").symlink_to("loop")
    git(repo, "add", "notes", "loop")  # so that neither is work
    (repo / "a.pem").touch()
    assert judged(repo, "echo x > notes") == "deny R03"
    assert judged(repo, "rm notes") == "allow"
    assert judged(repo, "echo x > loop") == "allow"
    assert judged(repo, "cat a.p?m") == "ask R09"


def test_a_temp_folder_does_not_make_home_scratch(repo, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(repo.parent.parent))
    assert judged(repo, "touch ~/x") == "ask R04"
    assert judged(repo, "touch $TMPDIR/x") == "allow"


def test_the_project_is_the_work_tree_or_else_the_folder(repo):
    (repo / "src").mkdir()
    (repo.parent / "plain").mkdir()
    assert judged(repo / "src", "touch ../x") == "allow"
    assert judged(repo.parent / "plain", "touch x") == "allow"
    assert judged(repo.parent / "plain", "touch ../x") == "ask R04"


def test_linked_worktrees_have_their_own_root_and_branch(repo):
    git(repo, "commit", "--allow-empty", "-m", "first")
    git(repo, "worktree", "add", "-b", "main", "../linked")
    linked = repo.parent / "linked"
    assert judged(repo, "touch ../linked/x") == "allow"
    assert judged(repo, "git -C ../linked push") == "ask R12"
    assert judged(repo, "git push") == "allow"
    assert judged(linked, "touch ../project/x") == "ask R04"
    assert judged(linked, "rm -rf .") == "deny D01"


def test_the_installed_package_is_protected(repo):
    assert judged(repo, f"echo > {hk.__file__}") == "deny D07"


@pytest.mark.skipif(os.name == "nt", reason="it uses links and a pipe")
def test_a_listing_gives_the_kind_that_each_path_has(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    (tmp_path / "link").symlink_to("folder")
    (tmp_path / "dangling").symlink_to("missing")
    os.mkfifo(tmp_path / "pipe")
    disk = DiskWorkspace(Machine.of(os.environ))
    kinds = {name: disk.kind(f"{tmp_path}/{name}") for name in disk.entries(str(tmp_path))}
    assert disk.kinds_in(str(tmp_path)) == kinds
    assert disk.kinds_in(f"{tmp_path}/file") == disk.kinds_in(f"{tmp_path}/missing") == {}
