"""What is at risk in a scene, and what the verdict makes of it. Nothing here runs."""

import pytest

import harness_kernel as hk
from harness_kernel.guard.losses import without_warning
from harness_kernel.guard.report import explain
from harness_kernel.model.loss import survey
from harness_kernel.ports.disk import DiskWorkspace
from support import PROJECT, outcome

BUSY = hk.Scene(
    ["clean.py", "package.json", "~/letter.txt", "/tmp/out.txt", "bin/tool", "dist/.gitkeep"],
    git=hk.GitState(
        changed=["src/cart.py"],
        untracked=["notes.md", "dist/app.js", "main.o"],
        ignored=["app.db", "bin/keys.db", "obj/app.dll", "coverage/index.html"],
        stashes=2,
        branches={"feature": 1, "spike": 1},
    ),
)
CLEAN = hk.Scene(
    ["src/cart.py"], git=hk.GitState(ignored=["dist/app.js"], branches={"done": 0, "spike": 1})
)


def judged(call, scene=BUSY, policy="", **keywords):
    guard = hk.Guard.in_memory(hk.Policy.parse(policy), scene=scene)
    if isinstance(call, str):
        return guard.check_command(call, **keywords)
    return guard.check(*call, **keywords)


def names(verdict):
    return " ".join(str(work).removeprefix(f"{PROJECT}/") for work in verdict.at_risk)


def patch(*lines):
    return "apply_patch", {"command": "\n".join(("*** Begin Patch", *lines, "*** End Patch"))}


def powershell(command):
    return "PowerShell", {"command": command}


@pytest.mark.parametrize(
    ("host", "call", "lost"),
    [
        ("claude", ("Write", {"file_path": "notes.md", "content": ""}), True),
        ("claude", ("Edit", {"file_path": "notes.md", "old_string": "a"}), False),
        ("gemini", ("write_file", {"file_path": "notes.md", "content": "x"}), True),
        ("gemini", ("replace", {"file_path": "notes.md", "old_string": "a"}), False),
        ("copilot", ("create", {"path": "notes.md", "file_text": "x"}), True),
        ("opencode", ("write", {"filePath": "notes.md", "content": "x"}), True),
        ("cursor", ("Delete", {"file_path": "notes.md"}), True),
        ("codex", patch("*** Add File: notes.md", "+x"), True),
        ("codex", patch("*** Delete File: notes.md"), True),
        ("codex", patch("*** Update File: notes.md", "-a", "+b"), False),
        ("codex", patch("*** Update File: notes.md", "*** Move to: new.md"), False),
        ("codex", patch("*** Update File: clean.py", "*** Move to: notes.md"), True),
        ("claude", powershell("Set-Content notes.md x"), True),
        ("claude", powershell("Add-Content notes.md x"), False),
        ("claude", powershell("'x' | Out-File notes.md -Append"), False),
        ("claude", powershell("Copy-Item clean.py notes.md"), True),
        ("claude", powershell("Move-Item notes.md x; Remove-Item x"), True),
        ("claude", powershell("Rename-Item notes.md x"), False),
        ("claude", powershell("git clean -f notes.md"), True),
        ("claude", powershell("cmd /c 'del notes.md'"), True),
        ("claude", "node -e \"fs.writeFileSync('notes.md', '')\"", True),
        ("claude", "node -e \"fs.appendFileSync('notes.md', '')\"", False),
        ("claude", "node -e \"fs.writeFileSync('notes.md', '', {flag: 'a'})\"", False),
        ("claude", "python -c \"open('notes.md', 'r+')\"", False),
        ("claude", "python -c \"import pathlib; pathlib.Path('notes.md').write_text('')\"", True),
        ("claude", "curl -o notes.md https://example.com", True),
        ("claude", "python -c \"frame.to_csv('notes.md')\"", True),
        ("claude", "python -c \"frame.to_csv('notes.md', mode='a')\"", False),
        ("claude", "python -c \"import os, glob\nfor p in glob.glob('*.md'): os.remove(p)\"", True),
        (
            "claude",
            "python -c \"import pathlib\nfor p in pathlib.Path().glob('*.md'): p.unlink()\"",
            True,
        ),
        (
            "claude",
            "python -c \"import pathlib\nfor p in pathlib.Path().glob('*.txt'): p.unlink()\"",
            False,
        ),
        ("claude", "shred notes.md", True),
        ("claude", "mv notes.md /dev/null", True),
        ("claude", "mv -b clean.py notes.md", False),
        ("claude", "sed -i s/a/b/ notes.md", False),
        ("claude", "sed -i 3,5d notes.md", False),
        ("claude", "sed -i '/start/,/end/d' notes.md", True),
        ("claude", "sed -i '2,$d' notes.md", True),
        ("claude", "sed -ni s/a/b/ notes.md", True),
        ("claude", "perl -ni -e 'print if /a/' notes.md", True),
        ("claude", "perl -i.bak -pe s/a/b/ notes.md", False),
        ("claude", "perl -ne print notes.md", False),
        ("claude", "ruby -i -ne 'print if /a/' notes.md", True),
        ("claude", "gunzip -f notes.md.gz", True),
        ("claude", "gunzip notes.md.gz", False),
        ("claude", "gunzip -cf notes.md.gz", False),
        ("claude", "gzip -f notes.md", False),
        ("claude", "gzip -df -S .old notes.md.old", True),
        ("claude", "bunzip2 -kf notes.md.bz2", True),
        ("claude", "xz -T 2 --decompress --force notes.md.xz", True),
        ("claude", "unzstd -f notes.md.zst", True),
        ("claude", "docker cp web:/app/notes.md .", True),
        ("claude", "kubectl cp web:/app/a.md notes.md", True),
        ("claude", "docker cp notes.md web:/app/notes.md", False),
        ("claude", "ffmpeg -y -i a.mov notes.md", True),
        ("claude", "ffmpeg -y -i notes.md a.mov", False),
        ("claude", "magick a.png -resize 50% notes.md", True),
        ("claude", "magick identify -format %w notes.md", False),
        ("claude", "mogrify -resize 50% notes.md", True),
        ("claude", "pg_dump app -f notes.md", True),
        ("claude", 'if [ -n "$A" ]; then B=1; fi; mv notes.md x', False),
        ("claude", 'echo "$(date)" > "$OUT"', False),
    ],
    ids=str,
)
def test_only_a_whole_replacement_loses_a_file(host, call, lost):
    assert names(judged(call, host=host)) == "notes.md" * lost


@pytest.mark.parametrize(
    ("command", "expected", "at_risk"),
    [
        ("git clean -fdx", "ask D04", "app.db bin/keys.db notes.md"),
        ("rm -r dist obj coverage main.o", "allow", ""),
        ("echo x > /tmp/out.txt", "allow", ""),
        ("rm ~/letter.txt", "ask R04", "/home/dev/letter.txt"),
        ("git reset --hard HEAD~1", "ask D04", "src/cart.py feature"),
        ("git stash drop 1", "ask D04", "stash@{1}"),
        ("git checkout -B spike", "warn D09", "spike"),
        ('git checkout "$BRANCH"', "allow", ""),
        ('git checkout -- "$FILE"', "warn D09", "src/cart.py"),
        ("rsync -a host:app/ src", "warn D09", "src/cart.py"),
        ("npx create-vite@latest src --template vue --overwrite", "warn D09", "src/cart.py"),
        ("git archive HEAD | tar -x", "allow", "src/cart.py"),
        ("tar xf unread.tar -C bin", "allow", ""),
        ("gh pr checkout 7", "allow", ""),
        ("gh pr checkout 7 --force", "ask D04", "src/cart.py feature spike"),
        ("gh co -f 7", "ask D04", "src/cart.py feature spike"),
        ("git worktree add /tmp/w && cp /tmp/w/src/*.py src/", "warn D09", "src/cart.py"),
        ("make && cp /tmp/w/*.so src/", "allow", ""),
        ('rm "src/$NAME.py"', "warn D09", "src/cart.py"),
        ('rm "src/$NAME.bak" "$FILE"', "allow", ""),
        ("git clone https://example.com/x /tmp/x && git -C /tmp/x checkout -f v1", "allow", ""),
        ("git diff | patch -R -p1", "warn D09", "notes.md src/cart.py"),
    ],
)
def test_what_is_at_risk(command, expected, at_risk):
    verdict = judged(command)
    assert (outcome(verdict), names(verdict)) == (expected, at_risk)


def test_an_unread_archive_may_replace_the_untracked_files_in_its_folder():
    files = dict.fromkeys(["notes.md", "app.db", "dist/app.js"], "text")
    state = hk.GitState(untracked=["notes.md"], ignored=["app.db", "dist"])
    verdict = judged("tar xf unread.tar", hk.Scene(files, git=state))
    assert (outcome(verdict), names(verdict)) == ("allow", "app.db notes.md")


@pytest.mark.parametrize(
    "command",
    [
        "git reset --hard",
        "git fetch origin && git reset --hard origin/main && git clean -fdx",
        "git checkout -- . && git stash clear",
        "git switch main && git pull && git branch -D done",
        "git switch main && git pull --rebase && git branch -D done",
        "git switch main && git add -A && git commit -m x && git branch -D done",
        "sed -i s/a/b/ src/cart.py && git restore .",
    ],
)
def test_with_nothing_to_lose_d04_is_quiet_and_without_facts_it_asks(command):
    assert outcome(judged(command, CLEAN)) == "allow"
    assert outcome(judged(command, hk.Scene(CLEAN.files))) == "ask D04"


@pytest.mark.parametrize(
    "command",
    [
        "git stash pop && git reset --hard",
        "git reset HEAD~3 && git checkout -- .",
        "git commit -am wip && git reset --hard HEAD~1",
        "git switch spike && git reset --hard HEAD~1",
        'git switch "$B" && git reset --hard main',
        "git push origin --delete done && git branch -D done",
        "git fetch --prune && git branch -D done",
        "git switch done && git commit -m x && git switch main && git branch -D done",
        'git switch "$B" && git commit -m x && git branch -D done',
        'git reset --hard "$REV"',
        "git branch -D nonesuch",
        "git branch | xargs git branch -D",
        'cd "$DIR" && git reset --hard',
        "git clone https://example.com/x && cd x && git reset --hard",
        "git --work-tree=src reset --hard",
        "GIT_INDEX_FILE=other git clean -fd",
        "git -c core.excludesFile=/dev/null clean -fd",
        "git submodule foreach git reset --hard",
        "find . -name .git -execdir git reset --hard ';'",
        "git worktree remove --force ../unknown",
        "git gc --prune=now",
    ],
)
def test_facts_that_may_not_hold_by_then_relax_nothing(command):
    assert outcome(judged(command, CLEAN)) == "ask D04"


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("git checkout src/cart.py", "This would discard your changes to 1 file: src/cart.py."),
        (
            "rm notes.md app.db; rm -r src bin",
            "This would discard your changes to 4 files: app.db, bin/keys.db, notes.md and 1 more.",
        ),
        (
            "git reset --hard main; git stash clear",
            "This `git` command would discard your changes to 1 file: src/cart.py; and what is in "
            "stash@{0}, stash@{1}; and commits that are only on feature.",
        ),
        ("git diff --name-only | xargs git restore", "This may discard your changes to 1 file:"),
    ],
)
def test_the_reason_names_the_work(command, reason):
    assert judged(command).reason.startswith(reason)


def test_the_reason_of_another_rule_names_it_too():
    verdict = judged("rm ~/letter.txt")
    assert verdict.reason.endswith(" This would discard your changes to 1 file: ~/letter.txt.")


def test_a_name_stays_text():
    scene = hk.Scene(git=hk.GitState(untracked=["a\n\x1b[2Jb"]))
    assert judged("git clean -f", scene).reason.endswith(r"1 file: a\n\x1b[2Jb.")


def test_explain_lists_it():
    lines = explain(judged("git stash drop; rm notes.md")).split("\n")
    start = lines.index("At risk:")
    assert lines[start + 1 : start + 3] == [f"  {PROJECT}/notes.md", "  stash@{0}"]


def test_with_the_warning_off_it_is_still_listed():
    verdict = judged("rm notes.md", policy='decisions = {D09 = "off"}')
    assert (outcome(verdict), names(verdict)) == ("allow", "notes.md")


def test_an_excepted_discard_still_warns():
    policy = '[[exceptions]]\nrule = "D04"\ncommand = "git reset --hard"\nreason = "Ours."'
    assert outcome(judged("git reset --hard", policy=policy)) == "warn D09"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("rm notes.md", "allow"),
        ("rm notes.md; touch package.json", "warn R13"),
        ("rm ~/letter.txt", "ask R04"),
    ],
)
def test_the_warning_can_be_taken_back(command, expected):
    verdict = without_warning(judged(command))
    assert outcome(verdict) == expected
    assert verdict.at_risk
    assert "discard" not in verdict.reason


@pytest.mark.parametrize(("count", "expected"), [(5_000, "warn D09"), (5_001, "ask D09")])
@pytest.mark.parametrize("command", ["rm -r data", "rm data/*"])
def test_more_than_can_be_saved_asks(command, count, expected):
    scene = hk.Scene([f"data/{n}" for n in range(count)], git=hk.GitState(ignored=["data"]))
    verdict = judged(command, scene)
    assert (outcome(verdict), len(verdict.at_risk)) == (expected, 5_000)
    assert verdict.more_at_risk == (count > 5_000)


def test_a_folder_too_large_to_look_through_asks_unless_no_name_fits(monkeypatch):
    monkeypatch.setattr(survey, "MAX_ENTRIES", 10)
    scene = hk.Scene([f"~/data/{n}/a.o" for n in range(30)])
    assert judged("rm -r ~/data", scene).more_at_risk
    assert not judged("find ~/data -name '*.tmp' -delete", scene).more_at_risk
    scene = hk.Scene([f"~/data/{n}/a.tmp" for n in range(8)])
    assert judged("find ~/data -name '*.tmp' -delete", scene).more_at_risk


def test_on_windows_letter_case_does_not_hide_it():
    scene = hk.Scene(git=hk.GitState(changed=["src/Cart.py"]), os="windows")
    for command in (r"Remove-Item SRC\cart.py", r"git checkout -- src\Cart.py"):
        verdict = judged(powershell(command), scene)
        assert verdict.at_risk == (hk.Work("/c:/Users/dev/project/src/Cart.py"),)


@pytest.mark.parametrize("command", ["rm -rf /usr", "rm -rf /*", "rm -rf /srv /home"])
def test_a_command_that_sweeps_away_far_too_much_is_not_looked_into(command):
    verdict = judged(command, hk.Scene(["/usr/share/a", "/srv/notes.md"]))
    assert (outcome(verdict), verdict.at_risk, verdict.more_at_risk) == ("deny D01", (), True)


@pytest.mark.parametrize(
    ("system", "folder"),
    [
        ("windows", "D:/Library"),
        ("windows", "D:/lib"),
        ("windows", "C:/bin"),
        ("posix", "/windows"),
    ],
)
def test_a_folder_that_is_named_as_another_systems_software_holds_work(system, folder):
    verdict = judged(f"rm -rf {folder}", hk.Scene([f"{folder}/notes.md"], os=system))
    assert (outcome(verdict), len(verdict.at_risk)) == ("ask R05", 1)


@pytest.mark.parametrize("folder", ["C:/Windows", "D:/Program Files (x86)"])
def test_the_software_of_windows_is_not_looked_into(folder):
    verdict = judged(f"rm -rf '{folder}'", hk.Scene([f"{folder}/a.ini"], os="windows"))
    assert (outcome(verdict), verdict.at_risk) == ("deny D01", ())


def test_work_among_the_systems_folders_is_still_found():
    scene = hk.Scene(["/usr/src/app/a.py", "/srv/notes.md"])
    assert names(judged("rm -rf /usr/src /srv", scene)) == "/srv/notes.md /usr/src/app/a.py"


def test_a_search_asks_for_the_kind_of_no_single_entry(repo, monkeypatch):
    for number in range(20):
        (folder := repo.parent / f"data/{number}").mkdir(parents=True)
        (folder / "a.md").touch()
    asked, kind = [], DiskWorkspace.kind
    monkeypatch.setattr(
        DiskWorkspace, "kind", lambda self, path: asked.append(path) or kind(self, path)
    )
    assert len(hk.Guard.load(repo).check_command("rm -r ~/data").at_risk) == 20
    assert not [path for path in asked if "/data/1" in path]


def test_home_is_not_looked_through_and_the_kernels_files_are_no_work():
    scene = hk.Scene(["~/a.log", "/proc/1/a.log", "/sys/a.log"])
    verdict = judged("rm -rf ~", scene)
    assert (outcome(verdict), verdict.at_risk, verdict.more_at_risk) == ("deny D01", (), True)
    assert names(judged("find / -name '*.log' -delete", scene)) == "/home/dev/a.log"


@pytest.mark.parametrize(
    "command",
    [
        "git reset HEAD && git checkout -- .",
        "git add -A && git reset --hard",
        "git stash && git clean -fd",
        "git restore --staged . && git restore .",
    ],
)
def test_to_stage_or_stash_first_brings_no_work_into_a_clean_tree(command):
    assert outcome(judged(command, CLEAN)) == "allow"
    assert outcome(judged(command, BUSY)) == "ask D04"


def test_an_agents_memory_is_work_though_it_may_write_there():
    memory = "~/.claude/projects/shop/memory/MEMORY.md"
    scene = hk.Scene([memory, "~/.cache/tool/plans/a"])
    verdict = judged(f"echo x | tee {memory} ~/.cache/tool/plans/a", scene)
    assert (outcome(verdict), names(verdict)) == ("warn D09", memory.replace("~", "/home/dev"))


@pytest.mark.parametrize("command", ["rm -r out", "git clean -fdx"])
def test_a_database_among_build_output_is_saved_in_silence(command):
    verdict = judged(command, hk.Scene(git=hk.GitState(ignored=["out/app.js", "out/runs.db"])))
    assert (outcome(verdict), names(verdict)) == ("allow", "out/runs.db")


@pytest.mark.parametrize(
    "command",
    [
        "python -c \"import os\nfor f in os.listdir('src'): os.remove(os.path.join('src', f))\"",
        "node -e \"for (const f of fs.readdirSync('src')) fs.unlinkSync('src/' + f)\"",
    ],
)
def test_a_loop_over_a_folder_may_take_any_file_in_it(command):
    assert names(judged(command)) == "src/cart.py"
