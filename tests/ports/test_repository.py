"""What git says of a repository on disk, beside what a `Scene` says of the same one."""

import os
import random
import subprocess
import sys
import time
from itertools import combinations

import pytest

import harness_kernel as hk
from harness_kernel.model.repository import STATUSES
from harness_kernel.model.scene import PROJECT
from harness_kernel.model.scene_workspace import SceneWorkspace
from harness_kernel.ports import repository as port
from harness_kernel.ports.disk import DiskWorkspace
from harness_kernel.ports.machine import Machine
from pytest_harness.scenes import make_project
from support import git, outcome

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it uses links and shell scripts")

NAMES = [
    f"{folder}{name}"
    for folder in ("", "src/", "src/deep/", "src-2/", "build/", "my notes/")
    for name in ("a.py", "[b].md", "é.txt")
]
COMMANDS = [
    "git reset --hard",
    "git reset --hard HEAD~1",
    "git reset --hard origin/main",
    "git checkout -- .",
    "git checkout HEAD -- src",
    "git restore '*.py'",
    "git clean -f",
    "git clean -fd",
    "git clean -fdx",
    "git clean -fX",
    "git stash drop",
    "git stash clear",
    "git branch -D topic",
    "git diff --name-only | xargs git checkout --",
    "rm -rf src build 'my notes'",
    "rm a.py '[b].md' link",
    "echo x > link",
    "mv a.py x; mv src/a.py x",
    "cp -r src/. src-2",
    "find . -name '*.txt' -delete",
]


def random_scene(seed):
    chance = random.Random(seed)
    names = chance.sample(NAMES, 12)
    statuses = ("changed", "staged", "untracked", "ignored")
    marks = {name: chance.choice((*statuses, "clean", "clean")) for name in names}
    state = hk.GitState(
        **{status: [name for name in names if marks[name] == status] for status in statuses},
        stashes=chance.randrange(3),
        branches={"feature": chance.randrange(1, 3), "topic": chance.randrange(2)},
        config={"alias.co": "checkout"},
    )
    return hk.Scene({name: f"{name}\n" for name in names}, {"link": names[0]}, git=state)


@pytest.fixture
def on_disk(tmp_path, monkeypatch):
    home = tmp_path.resolve() / "dev"
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return lambda scene: make_project(scene, home)


def repository_at(project):
    return DiskWorkspace(Machine.of(os.environ)).repository(str(project))


def facts(repository):
    root = repository.root
    paths = [f"{root}/{name}" for name in NAMES]
    return {
        "staged": sorted(path.removeprefix(root) for path in repository.staged()),
        "unstaged, by file": [list(repository.unstaged(path).values()) for path in paths],
        "status": [repository.status(path) for path in paths],
        "statuses": {p.removeprefix(root): s for p, s in repository.statuses(root).items()},
        "status, once all is known": [repository.status(path) for path in paths],
        "staged, by then": sorted(path.removeprefix(root) for path in repository.staged()),
        "unstaged": {p.removeprefix(root): s for p, s in repository.unstaged(root).items()},
        "tracked": [path.removeprefix(root) for path in repository.tracked(f"{root}/src")],
        "stashes": len(repository.stashes()),
        "branches": sorted(repository.branches()),
        "own": [len(repository.commits_only_on(name)) for name in ("feature", "topic", "main")],
        "pushed": repository.is_pushed(),
        "no such commit": repository.commit("nonesuch"),
        "alias": repository.config()["alias.co"],
    }


def told(guard, root, command):
    verdict = guard.check_command(command)
    names = [work.name or work.path.removeprefix(root) for work in verdict.at_risk]
    return command, outcome(verdict), verdict.reason, names


@pytest.mark.parametrize("seed", range(6))
def test_the_disk_and_a_scene_agree(on_disk, seed):
    scene = random_scene(seed)
    project = on_disk(scene)
    assert facts(repository_at(project)) == facts(SceneWorkspace(scene).repository(PROJECT))
    real, imagined = hk.Guard.load(project), hk.Guard.in_memory(scene=scene)
    for command in COMMANDS:
        assert told(real, str(project), command) == told(imagined, PROJECT, command)


@pytest.mark.parametrize("names", [[""], ["src", "hidden.py", "empty"], ["hidden.py"], ["b.py"]])
def test_a_narrower_question_gets_part_of_the_same_answer(on_disk, names):
    state = hk.GitState(changed=["src/a.py"], staged=["b.py"], untracked=["src/c"], ignored=["d"])
    project = on_disk(hk.Scene(["hidden.py", "empty/"], git=state))
    git(project, "update-index", "--assume-unchanged", "hidden.py")
    paths = [str(project / name) for name in names]
    whole = repository_at(project).statuses(*paths)
    for among in (*combinations(STATUSES, 1), *combinations(STATUSES, 2)):
        part = {path: status for path, status in whole.items() if status in among}
        assert repository_at(project).statuses(*paths, among=among) == part


@pytest.mark.parametrize("is_compared", [False, True])
def test_what_is_staged_is_what_a_commit_takes_in(on_disk, is_compared):
    state = hk.GitState(changed=["changed"], staged=["staged"], untracked=["new", "promised"])
    project = on_disk(hk.Scene(["edited", "removed"], git=state))
    (project / "edited").write_text("once")
    git(project, "add", "edited", "new")
    git(project, "add", "--intent-to-add", "promised")
    git(project, "rm", "--cached", "removed")
    (project / "edited").write_text("and again")
    repository = repository_at(project)
    if is_compared:
        repository.statuses(str(project))
    assert repository.staged() == [f"{project}/{name}" for name in ("edited", "new", "staged")]
    names = ("edited", "new", "staged", "changed", "promised", "removed")
    assert [repository.staged_text(f"{project}/{name}") for name in names] == ["once", *[None] * 5]


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_few_files_are_read_from_the_index_and_none_for_its_line_ends(tmp_path, hashing):
    git(tmp_path, "init", f"--object-format={hashing}")
    files = [tmp_path / f"{number}.txt" for number in range(30)]
    for file in files:
        file.write_bytes(b"a\r\n")
    git(tmp_path, "-c", "core.autocrlf=true", "add", ".")
    repository = repository_at(tmp_path)
    assert not any(repository.staged_text(str(file)) for file in files)
    for file in files:
        file.write_bytes(b"b\r\n")
    assert [repository.staged_text(str(file)) for file in files] == ["a\n"] * 20 + [None] * 10


def test_a_repository_with_no_file_holds_no_work(repo):
    assert repository_at(repo).statuses(str(repo)) == {}
    assert repository_at(repo).staged() == []


@pytest.fixture
def project(on_disk):
    files = ["clean.py", "node_modules/x/index.js", "src/__pycache__/a.pyc"]
    return on_disk(hk.Scene(files, git=hk.GitState(changed=["changed.py"], stashes=1)))


@pytest.mark.parametrize(
    "command",
    [
        "git status && git diff && git switch -c topic",
        "git checkout main && git branch -d topic",
        "cat changed.py | sed -i s/a/b/ changed.py",
        "echo x >> changed.py",
        "echo x > new.txt; rm new.txt; mv changed.py renamed.py",
        "pytest > /tmp/out.txt 2> /dev/stderr",
        "rm -rf node_modules src/__pycache__ missing",
        "find . -name '*.pyc' -delete",
        "git add deleted.py",
    ],
)
def test_a_call_that_needs_no_fact_starts_no_process(project, started, command):
    assert outcome(hk.Guard.load(project).check_command(command)) == "allow"
    assert started == []


QUESTIONS = (
    "config status ls-files ls-tree diff check-ignore rev-parse for-each-ref rev-list".split()
)


@pytest.mark.parametrize(
    ("command", "questions"),
    [
        ("git commit -m x", "diff"),
        ("git commit -am x", "config status"),
        ("git add -A && git commit -m x", "config status"),
        ("git add clean.py changed.py && git commit -m x", "config status diff"),
        ("git add changed.py", "config ls-files"),
        ("echo x > clean.py", "config ls-files"),
        ("git restore changed.py", "config ls-files"),
        ("rm new.md", "config ls-files"),
        ("rm -r notes", "config status ls-files"),
        ("git clean -fd", "config status"),
        ("git clean -fdx", "config status ls-files"),
        ("git checkout -- .", "config status ls-files"),
        ("git reset --hard", "config status ls-files ls-tree"),
        ("git reset --hard main", "config status ls-files rev-parse ls-tree for-each-ref"),
        ("git stash drop", "rev-list"),
    ],
)
def test_git_is_asked_no_more_than_a_call_needs(on_disk, started, command, questions):
    state = hk.GitState(
        changed=["changed.py"], untracked=["new.md", "notes/a.md"], ignored=["a/dist", "b/dist"]
    )
    guard = hk.Guard.load(on_disk(hk.Scene(["clean.py", "a/dist/x", "b/dist/x"], git=state)))
    started.clear()
    guard.check_command(command)
    assert " ".join(next(filter(QUESTIONS.__contains__, argv)) for argv in started) == questions


def test_git_is_asked_about_many_files_at_once(project, started):
    for number in range(300):
        (project / f"{number}.txt").touch()
    assert len(hk.Guard.load(project).check_command("rm *.txt clean.py").at_risk) == 300
    assert len(started) == 3


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def ask_everything(project):
    guard = hk.Guard.load(project)
    for command in ("git commit -m x", "git add .", "git add clean.py"):
        assert outcome(guard.check_command(command)) == "allow"
    commands = ("git reset --hard main", "git clean -fdx", "git stash drop", "rm *.py")
    return [outcome(guard.check_command(command)) for command in commands]


@pytest.mark.parametrize(
    ("setting", "trigger"),
    [
        ("core.fsmonitor", "status"),
        ("filter.x.clean", "status"),
        ("filter.x.process", "status"),
        ("core.hooksPath", "status"),
        ("diff.external", "diff"),
        ("diff.x.textconv", "diff"),
        ("core.pager", None),  # git pages only to a terminal
    ],
)
def test_asking_starts_no_program_that_the_repository_configures(
    project, tmp_path, setting, trigger
):
    mark = tmp_path / "started"
    program = script(tmp_path / "hooks/post-index-change", f"touch {mark}")
    (project / "staged.py").write_text("x = 1\n")
    git(project, "add", "staged.py")
    git(project, "config", setting, os.path.dirname(program) if "hooks" in setting else program)
    git(project, "config", "pager.status", "true")
    (project / ".git/info/attributes").write_text("* filter=x diff=x\n")
    os.utime(project / "clean.py", (1, 1))  # so that git has to read it
    assert ask_everything(project) == ["ask D04", "allow", "ask D04", "warn D09"]
    assert not mark.exists()
    if trigger:
        subprocess.run(["git", trigger], cwd=project, capture_output=True, check=False)
        assert mark.exists()


def test_a_git_in_the_repository_is_not_the_one_that_is_asked(project, tmp_path, monkeypatch):
    script(project / "git", f"touch {tmp_path}/started")
    monkeypatch.setenv("PATH", f".::{os.environ['PATH']}")
    assert repository_at(project).status(f"{project}/changed.py") == "changed"
    assert not (tmp_path / "started").exists()


def test_asking_writes_nothing_and_needs_no_lock(project):
    def state():
        return {path: path.stat().st_mtime_ns for path in project.rglob("*")}

    os.utime(project / "clean.py", (1, 1))  # git would like to note the new time in its index
    before = state()
    answers = ask_everything(project)
    assert state() == before
    (project / ".git/index.lock").touch()
    assert ask_everything(project) == answers


@pytest.mark.parametrize(
    "fault", ["exec /bin/sleep 30", "exec /bin/sleep 30 >&- 2>&-", "exit 128", "kill $$", None]
)
def test_a_git_that_fails_gives_the_verdict_of_the_text(project, tmp_path, monkeypatch, fault):
    git(project, "commit", "-qam", "nothing is left to lose")
    if fault:
        script(tmp_path / "bin/git", fault)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(port, "PATIENCE", 0.1)
    guard, start = hk.Guard.load(project), time.monotonic()
    assert outcome(guard.check_command("git reset --hard && git clean -fd")) == "ask D04"
    verdict = guard.check_command("git checkout changed.py")
    assert (outcome(verdict), verdict.at_risk) == ("allow", (hk.Work(f"{project}/changed.py"),))
    assert time.monotonic() - start < 20  # it did not wait for the sleep


def test_the_guards_own_state_is_not_work(project):
    payload = b'{"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "sudo id"}}'
    hook = [sys.executable, "-m", "harness_kernel", "hook", "pre-tool", "--root", project]
    subprocess.run(hook, input=payload, capture_output=True, check=False)
    assert list(project.glob(".harness/*"))
    assert outcome(hk.Guard.load(project).check_command("git clean -fdx")) == "allow"
