"""Time `pytest --harness-floor` on the quickstart beside an empty pytest run, in one run.

python tests/bench/floor.py
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET = 3
ROUNDS = 10
QUICKSTART = Path(__file__).parents[2] / "examples/quickstart"


def seconds(folder, options, status):
    argv = [sys.executable, "-m", "pytest", "-q", *options]
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # both may cache, as they would for a user
    start = time.perf_counter()
    assert subprocess.run(argv, cwd=folder, env=env, capture_output=True).returncode == status
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as empty:
        runs = ((QUICKSTART, ["--harness-floor"], 0), (empty, [], 5))
        rounds = [[seconds(*run) for run in runs] for _ in range(ROUNDS)]
    floor, nothing = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"floor {floor:.2f} s, empty {nothing:.2f} s, ratio {floor / nothing:.2f} (target {TARGET})"
    )
    return int(floor / nothing > TARGET)


if __name__ == "__main__":
    sys.exit(main())
