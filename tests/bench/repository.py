"""What asking git costs, in a repository of 100,000 files. The commands are judged, never run.

    python tests/bench/repository.py [CORPUS.jsonl]

A call that needs no fact must start no process. One that names a single file may cost what
`git status` on that file does, plus 20 ms. With a corpus, it also counts the commands that ask git.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from peers import CACHE

import harness_kernel as hk

FILES = 100_000
MARGIN = 0.020
CLEAN, CHANGED, UNTRACKED = "pkg3/mod100/f5.py", "pkg3/mod100/f6.py", "pkg3/mod100/new.py"
NO_FACT = [
    "git status && git diff | head",
    "git switch -c topic && git push -u origin HEAD",
    f"sed -i s/a/b/ {CHANGED} && echo x >> {CHANGED}",
    f"mv {CHANGED} renamed.py",
    "pytest > /tmp/out.txt; echo x > new.txt",
    "rm -rf node_modules missing",
]
ONE_FILE = ["rm {}", "echo x > {}", "git checkout {}", "git checkout HEAD -- {}"]
BULK = ["git reset --hard", "git clean -fdx", "rm -rf pkg3"]

started = []
sys.addaudithook(lambda event, args: event == "subprocess.Popen" and started.append(args))


def git(project, *args):
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *args], cwd=project, check=True, capture_output=True)


def build(project):
    for number in range(FILES):
        folder = project / f"pkg{number // 3000}/mod{number // 100}"
        if number % 100 == 0:
            folder.mkdir(parents=True)
        (folder / f"f{number % 100}.py").write_text(f"x = {number % 100}\n")
    time.sleep(1)  # git reads a file again while it is as new as the index
    git(project, "init", "-q", "-b", "feature")
    git(project, "add", "-A")
    git(project, "commit", "-qm", "first")
    (project / "node_modules").mkdir()
    for name in (CHANGED, UNTRACKED, "node_modules/index.js"):
        (project / name).write_text("work\n")


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def best_of(rounds, *actions):
    """The actions take turns, so that other work on the machine does not pick a side."""
    times = [[seconds(action) for action in actions] for _ in range(rounds)]
    return [min(each) for each in zip(*times, strict=True)]


def asks_git(guard, command):
    started.clear()
    guard.check_command(command)
    return bool(started)


def measure(project, corpus):
    guard = hk.Guard.load(project)
    needless = [command for command in NO_FACT if asks_git(guard, command)]
    print(f"{len(needless)} of {len(NO_FACT)} calls that need no fact start a process", *needless)
    if corpus:
        rows = map(json.loads, filter(None, corpus.read_text("utf-8").split("\n")))
        asking = [asks_git(guard, row["command"]) for row in rows if "command" in row]
        print(f"{sum(asking)} of the corpus's {len(asking):,} commands start one")
    worst = 0.0
    for name, path in {"clean": CLEAN, "changed": CHANGED, "untracked": UNTRACKED}.items():
        for template in ONE_FILE:
            check = partial(guard.check_command, template.format(path))
            ours, gits = best_of(15, check, partial(git, project, "status", path))
            print(
                f"{template.format(name):32} {ours * 1e3:4.0f} ms, git status {gits * 1e3:.0f} ms"
            )
            worst = max(worst, ours - gits)
    for command in BULK:
        ours, gits = best_of(
            3, partial(guard.check_command, command), partial(git, project, "status")
        )
        print(f"{command:32} {ours * 1e3:4.0f} ms, git status {gits * 1e3:.0f} ms")
    print(f"one file: at most {worst * 1e3:.0f} ms more than git (target {MARGIN * 1e3:.0f})")
    return int(bool(needless) or worst > MARGIN)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path, nargs="?", help="JSON lines, each with a `command`")
    corpus = parser.parse_args().corpus
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as home:  # not in /tmp, which is scratch
        os.environ["HOME"] = home
        build(project := Path(home, "project"))
        return measure(project, corpus)


if __name__ == "__main__":
    sys.exit(main())
