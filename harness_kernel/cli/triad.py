"""`harness triad`"""

import argparse

from ..contracts import check_triad
from .common import add_json_option, add_policy_option, load_policy, print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files, folders or globs; by default `[checks] triad`, or else this folder",
    )
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings too")
    add_policy_option(parser)
    add_json_option(parser)


def run(options: argparse.Namespace) -> int:
    paths, root = options.paths, "."
    if not paths:
        policy = load_policy(options)
        if policy.source and policy.checks.triad:
            paths, root = policy.checks.triad, str(policy.source.parent)
    triad = check_triad(*paths, root=root)
    errors = len(triad.errors)
    if options.json:
        keys = "line", "severity", "kind", "message"
        problems = [
            {"file": str(problem.file)} | {key: getattr(problem, key) for key in keys}
            for problem in triad.problems
        ]
        print_json({"seats": triad.seats, "call_sites": triad.call_sites, "problems": problems})
    else:
        summary = (
            f"seats: {len(triad.seats)}, call sites: {triad.call_sites}, "
            f"errors: {errors}, warnings: {len(triad.problems) - errors}"
        )
        print(*triad.problems, summary, sep="\n")
    return int(bool(triad.problems if options.strict else errors))
