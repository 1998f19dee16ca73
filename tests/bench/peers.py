"""The other guards that benchmarks are timed beside, each installed in a cache folder."""

import os
import subprocess
import sys
from pathlib import Path

NAH = "nah==0.11.0"
CACHE = Path(os.environ.get("HARNESS_TEST_CACHE") or Path.home() / ".cache/harness-kernel")


def nah_bin():
    """The `bin` folder of a virtual environment that holds nah and nothing of ours."""
    folder = CACHE / "nah"
    if not (folder / "bin/nah").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", NAH], check=True)
    return folder / "bin"
