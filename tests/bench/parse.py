"""List the commands of a corpus that the bash reader rejects. They are read and never run.

python tests/bench/parse.py CORPUS.jsonl
"""

import json
import sys
from pathlib import Path

from harness_kernel.shell import bash


def main(corpus):
    lines = filter(None, Path(corpus).read_text("utf-8").split("\n"))
    commands = [json.loads(line)["command"] for line in lines]
    rejected = [command for command in commands if bash.parse(command).error]
    for command in rejected:
        print(repr(command))
    print(f"{len(commands) - len(rejected):,} of {len(commands):,} parse")
    return int(bool(rejected))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
