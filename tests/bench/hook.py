"""Time a whole hook process beside other guards' and a bare interpreter's, in one run.

python tests/bench/hook.py

Each judges `git status` in a project with a harness.toml. They take turns; medians count.
"""

import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import CACHE, nah_bin, safety_net

import harness_kernel

TARGET = 1.4
ROUNDS = 30
POLICY = """
hosts = ["claude"]
protect = { branches = ["release/*"], deny = ["migrations/applied/**"] }
exceptions = [{ rule = "R03", path = ".env.test", reason = "Holds only dummy values." }]
"""


def seconds(argv, project):
    payload = {
        "session_id": "bench",
        "hook_event_name": "PreToolUse",
        "cwd": str(project),
        "tool_name": "Bash",
        "tool_input": {"command": "git status"},
    }
    env = {"HOME": str(project.parent), "PATH": os.environ["PATH"]}
    start = time.perf_counter()
    done = subprocess.run(
        argv,
        input=json.dumps(payload).encode(),
        cwd=project,
        env=env,
        capture_output=True,
        check=True,
    )
    assert b"deny" not in done.stdout, done.stdout
    return time.perf_counter() - start


def main():
    compileall.compile_dir(Path(harness_kernel.__file__).parent, quiet=1)  # as pip does
    hooks = {
        "harness": [sys.executable, "-P", "-E", "-m", "harness_kernel", "hook", "pre-tool"],
        "nah": [nah_bin() / "nah", "_claude-hook"],
        "cc-safety-net": safety_net(),
        "bare Python": [sys.executable, "-c", "pass"],
    }
    with tempfile.TemporaryDirectory(dir=CACHE) as home:
        project = Path(home, "project")
        subprocess.run(["git", "init", "-q", project], check=True)
        (project / "harness.toml").write_text(POLICY)
        rounds = [[seconds(argv, project) for argv in hooks.values()] for _ in range(ROUNDS)]
    medians = dict(zip(hooks, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    ratio = medians["harness"] / medians["nah"]
    print(*(f"{name} {median * 1000:.0f} ms" for name, median in medians.items()), sep=", ")
    print(f"ratio to nah {ratio:.2f} (target {TARGET})")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main())
