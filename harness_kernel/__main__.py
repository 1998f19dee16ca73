"""The entry point of `harness` and of `python -m harness_kernel`."""

import gc
import io
import os
import sys


def main() -> int:
    if sys.argv[1:2] == ["hook"]:
        gc.disable()  # a tenth of the hook's time, in a process that ends at once
        # An agent can write to these folders, so a `json.py` there must not become our json.
        # The modules above load with Python itself, and nothing else has been imported yet.
        given = ["", *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
        unsafe = set(map(os.path.abspath, given))
        sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) not in unsafe]
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe's encoding may lack Japanese
    from .cli import main as run

    return run()


if __name__ == "__main__":
    sys.exit(main())
