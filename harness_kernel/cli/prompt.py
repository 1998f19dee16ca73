"""`harness prompt`"""

import argparse
from pathlib import Path

from .. import plans, prompts
from ..model.errors import UsageError
from ..ports.plan_files import find


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=prompts.names(), help="the contract")
    parser.add_argument("task", nargs="?", metavar="ID", help="add this task's row, such as 3.2")
    parser.add_argument("--plan", metavar="FILE", help="use this file, not the nearest Plans.md")


def run(options: argparse.Namespace) -> int:
    task = None
    if options.task is not None:
        task = plans.load(options.plan or find(Path())).task(options.task)
    elif options.plan is not None:
        raise UsageError("--plan goes with a task's id")
    print(prompts.contract(options.name, task), end="")
    return 0
