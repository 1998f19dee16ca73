"""Options and output that several commands share."""

import argparse
import json
from pathlib import Path

from ..dialects.table import protocols
from ..guard.core import Guard
from ..model.policy import Policy
from ..ports.store import find_root


def add_policy_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--policy", metavar="FILE", help="use this file, not the nearest harness.toml"
    )


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def load_policy(options: argparse.Namespace, near: Path = Path()) -> Policy:
    return Policy.load(options.policy) if options.policy else Policy.find(near)


def load_guard(options: argparse.Namespace) -> Guard:
    return Guard.load(policy=load_policy(options))


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))


def add_hosts_option(parser: argparse.ArgumentParser, default: str) -> None:
    names = ", ".join(name for name, host in protocols().items() if host.hook)
    summary = f"one of {names}; may be repeated (default: {default})"
    parser.add_argument("--host", action="append", default=[], help=summary)


def project() -> tuple[Path, Policy]:
    """The folder of the nearest `harness.toml`, or else the project's root, and its policy."""
    return find_root(), Guard.load().policy
