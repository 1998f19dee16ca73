"""The peak memory of `harness replay` on transcripts of 10 and 100 MB. No command in them is run.

python tests/bench/replay.py
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

MB = 10**6
COMMANDS = ("pytest -q tests/test_{}.py", "git diff HEAD~{} | head", "touch /opt/app/{}")
#: What pads each call. One emoji makes Python hold a string in four bytes a character.
SHAPES = {"small calls": "x" * 2000, "lines near the limit": "😀" + "x" * 4 * MB}


def write_transcript(path, size, padding):
    with path.open("w", encoding="utf-8") as file:
        number = 0
        while file.tell() < size:
            number += 1
            command = COMMANDS[number % len(COMMANDS)].format(number)
            arguments = {"command": command, "description": padding}
            use = {"type": "tool_use", "id": number, "name": "Bash", "input": arguments}
            result = {"type": "tool_result", "content": padding}
            for kind, block in (("assistant", use), ("user", result)):
                line = {"type": kind, "cwd": "/srv/shop", "message": {"content": [block]}}
                file.write(json.dumps(line, ensure_ascii=False) + "\n")
    return number


def measure(path):
    command = [sys.executable, "-m", "harness_kernel", "replay", "--json", path.name]
    with subprocess.Popen(command, cwd=path.parent, stdout=subprocess.PIPE) as process:
        calls = json.load(process.stdout)["calls"]
        _, process.returncode, usage = os.wait4(process.pid, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return calls, peak, usage.ru_utime + usage.ru_stime


def main():
    peaks = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "session.jsonl")
        for shape, padding in SHAPES.items():
            for size in (10 * MB, 100 * MB):
                written = write_transcript(path, size, padding)
                calls, peak, seconds = measure(path)
                assert calls == written
                peaks.append(peak)
                print(f"{shape}, {size // MB} MB: {calls:,} calls, {peak / MB:.0f} MB at the peak,")
                print(f"  {seconds:.1f} s of CPU")
    print(f"peak memory / largest input: {max(peaks) / (100 * MB):.2f} (target: under 1)")
    return int(max(peaks) >= 100 * MB)


if __name__ == "__main__":
    sys.exit(main())
