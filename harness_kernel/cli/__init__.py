"""The `harness` command. Exit 0 is clean, 1 is findings, and 2 is a usage or config error."""

import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from ..model.errors import HarnessError

#: Each has a module of its name, with `configure(parser)` and `run(options)`.
_COMMANDS = {
    "init": "write a first harness.toml and harness.lock",
    "gen": "write each host's hook config and skills",
    "doctor": "check that each host's hook is installed and works",
    "preflight": "judge a command or a tool call without running it",
    "rules": "list the live rules, or show one",
    "audit": "check that the guard is no weaker than harness.lock",
    "replay": "judge recorded calls, to try a policy on past work",
    "hook": "answer a host's hook; hosts run this",
    "session": "show or set an agent session's role",
    "log": "list the verdicts that were not allow",
    "inbox": "pass messages between agent sessions",
    "plans": "tally, check and mark the tasks of Plans.md",
    "ask": "put a decision request to the human",
    "prompt": "print a contract of the prompt pack",
    "triad": "check that output types, prompts and call sites agree",
    "run": "run a chain of agents",
    "runs": "list, show and report on runs",
    "render": "turn a profile into each host's managed settings",
    "hosts": "list the hosts with their tiers and capabilities",
    "claims": "flag wording that claims more support than a host has",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if argv[:1] == ["hook"]:
        import_module(f"{__name__}.hook").run_if_plain(*argv[1:])
    import argparse

    parser = argparse.ArgumentParser(
        prog="harness", description="Guardrails for coding agents.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"harness-kernel {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    if argv and (name := argv[0]) in _COMMANDS:  # set up and import only the one that runs
        command = commands.add_parser(name, description=_COMMANDS[name], allow_abbrev=False)
        module = import_module(f"{__name__}.{name}")
        module.configure(command)
        command.set_defaults(run=module.run)
    else:
        for name, summary in _COMMANDS.items():
            commands.add_parser(name, help=summary)
    options = parser.parse_args(argv)
    try:
        return int(options.run(options))
    except HarnessError as error:
        print(f"harness: {error}", file=sys.stderr)
        return 2
