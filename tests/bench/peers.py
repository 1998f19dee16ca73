"""The other guards that benchmarks are timed beside, each installed in a cache folder."""

import os
import subprocess
import sys
from pathlib import Path

NAH = "nah==0.11.0"
SAFETY_NET = "cc-safety-net@2.4.5"
CACHE = Path(os.environ.get("HARNESS_TEST_CACHE") or Path.home() / ".cache/harness-kernel")


def nah_bin():
    """The `bin` folder of a virtual environment that holds nah and nothing of ours."""
    folder = CACHE / "nah"
    if not (folder / "bin/nah").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", NAH], check=True)
    return folder / "bin"


def safety_net():
    """The command of cc-safety-net's hook for Claude Code."""
    folder = CACHE / "cc-safety-net"
    program = folder / "node_modules/.bin/cc-safety-net"
    if not program.exists():
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, SAFETY_NET]
        subprocess.run(install, check=True)
    return [program, "hook", "--claude-code"]
