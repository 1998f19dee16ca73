"""`harness prompt`"""

import argparse

from .. import plans, prompts
from ..model.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=prompts.names(), help="the contract")
    parser.add_argument("task", nargs="?", metavar="ID", help="add this task's row, such as 3.2")
    parser.add_argument("--plan", metavar="FILE", help="take the task from here, not ./Plans.md")


def run(options: argparse.Namespace) -> int:
    if options.task is None and options.plan is not None:
        raise UsageError("--plan goes with a task's id")
    task = None if options.task is None else plans.load(options.plan or ".").task(options.task)
    print(prompts.contract(options.name, task), end="")
    return 0
