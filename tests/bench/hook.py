"""Time the installed hook beside other guards' and a bare interpreter's start, in one run.

python tests/bench/hook.py [--calls 100000] [--release PYTHON]

Each command runs through `sh -c`, as a host runs it, and judges `git status` in a project with a
harness.toml. They take turns; medians count. Then one server answers `--calls` calls.
`--release` holds the hook with no server against that of a version that had none.
"""

import argparse
import compileall
import json
import marshal
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, closing
from pathlib import Path

from peers import CACHE, nah_bin, safety_net

import harness_kernel
from harness_kernel.ports import link
from harness_kernel.runtime.server import control

ROUNDS = 200
AT_ONCE = 16
MOST_MEGABYTES = 80
#: Each form of the hook, what it is held against, and the highest ratio.
TARGETS = [
    ("local", "peer", 0.25),
    ("local", "bare Python", 1.3),
    ("user's", "peer", 0.25),
    ("user's", "bare Python", 1.3),
    ("shared", "peer", 0.4),
    ("no server", "release", 1.5),
]
POLICY = """
hosts = ["claude"]
protect = { branches = ["release/*"], deny = ["migrations/applied/**"] }
exceptions = [{ rule = "R03", path = ".env.test", reason = "Holds only dummy values." }]
"""


def payload(command="git status", session="bench", folder="."):
    cwd = os.path.abspath(folder)
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "cwd": cwd}
    return json.dumps({"session_id": session, "hook_event_name": "PreToolUse", **call}).encode()


def milliseconds(command, folder="."):
    argv, data = ["/bin/sh", "-c", command], payload(folder=folder)
    start = time.perf_counter()
    done = subprocess.run(argv, cwd=folder, input=data, capture_output=True, check=True)
    assert b"deny" not in done.stdout, done.stdout
    return 1000 * (time.perf_counter() - start)


def installed(file, *options, harness=("harness",)):
    subprocess.run([*harness, "gen", "--host", "claude", *options], check=True, capture_output=True)
    return json.loads(Path(file).read_bytes())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]


def new_project(folder):
    subprocess.run(["git", "init", "-q", folder], check=True)
    (folder / "harness.toml").write_text(POLICY)
    return folder


def hook_of_release(python, folder):
    """In a project of its own, since the two versions' stores differ."""
    with chdir(new_project(folder)):
        return installed(".claude/settings.local.json", harness=(python, "-m", "harness_kernel"))


def megabytes(pid, measure):
    """Of the server and its workers together. Pss counts a page that they share once."""
    pids = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    lines = (
        line for each in pids for line in Path(f"/proc/{each}/smaps_rollup").read_text().split("\n")
    )
    return sum(int(line.split()[1]) for line in lines if line.startswith(f"{measure}:")) / 1000


def put_to(server, number):
    commands = (f"cat src/{number}.py | grep a{number}", f"git commit -m {number}", "git push -f")
    data = payload(commands[0 if number % 2 else 1 if number % 100 else 2], f"s{number // 500}")
    call = ("pre-tool", "claude", ".", False), str(number), time.monotonic() + 3
    request = link.identity(os.environb), *call, os.getcwd(), dict(os.environb), data
    with closing(link.connect(str(server.socket))) as connection:
        connection.settimeout(3)
        connection.sendall(marshal.dumps(request))
        connection.shutdown(1)
        assert connection.recv(1 << 16)


def measure(peers, release, calls):
    hooks = {
        "local": installed(".claude/settings.local.json"),
        "shared": installed(".claude/settings.json", "--shared"),
        "user's": installed("../.claude/settings.json", "--user"),
    }
    first = milliseconds(hooks["local"])
    time.sleep(2)
    hooks["no server"] = f"HARNESS_SERVER=0; export HARNESS_SERVER; {hooks['local']}"
    hooks |= {name: shlex.join(map(str, argv)) for name, argv in peers.items()}
    folders = dict.fromkeys(hooks, ".")
    if release:
        folders["release"] = Path.home() / "release"
        hooks["release"] = hook_of_release(release, folders["release"])
    rounds = [list(map(milliseconds, hooks.values(), folders.values())) for _ in range(ROUNDS)]
    times = dict(zip(hooks, zip(*rounds, strict=True), strict=True))
    medians = {name: statistics.median(each) for name, each in times.items()}
    for name, each in times.items():
        slow = statistics.quantiles(each, n=100)[-1]
        print(f"{name}: {medians[name]:.1f} ms, 99th percentile {slow:.1f} ms")
    print(f"the first call: {first:.0f} ms")
    with ThreadPoolExecutor(AT_ONCE) as pool:
        bursts = [max(pool.map(milliseconds, [hooks["local"]] * AT_ONCE)) for _ in range(10)]
    print(f"the slowest of {AT_ONCE} at once: {statistics.median(bursts):.0f} ms")

    medians["peer"] = min(medians["nah"], medians["cc-safety-net"])
    missed = False
    for form, other, target in TARGETS:
        if other not in medians:
            continue
        ratio = medians[form] / medians[other]
        print(f"{form} to {other}: {ratio:.2f} (target {target})")
        missed |= ratio > target

    time.sleep(7)  # for spare workers to leave
    [server] = control.running()
    for number in range(1, calls + 1):
        put_to(server, number)
        if number in (calls // 10, calls // 2, calls):
            shared, each = megabytes(server.pid, "Pss"), megabytes(server.pid, "Rss")
            print(f"after {number} calls: {shared:.1f} MB, or {each:.1f} MB as a sum of RSS")
            missed |= shared > MOST_MEGABYTES
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument(
        "--release", type=os.path.abspath, help="the Python of another version of ours, to time too"
    )
    options = parser.parse_args()
    compileall.compile_dir(Path(harness_kernel.__file__).parent, quiet=1)  # as pip does
    peers = {
        "nah": [nah_bin() / "nah", "_claude-hook"],
        "cc-safety-net": safety_net(),
        "bare Python": [sys.executable, "-c", "pass"],
    }
    with tempfile.TemporaryDirectory(dir=CACHE) as home:
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        project = Path(home, "project")
        os.environ.clear()
        os.environ.update(HOME=home, PATH=path, TMPDIR=home, CLAUDE_PROJECT_DIR=str(project))
        os.chdir(new_project(project))
        try:
            return int(measure(peers, options.release, options.calls))
        finally:
            control.stop()


if __name__ == "__main__":
    sys.exit(main())
