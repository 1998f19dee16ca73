"""`harness plans`"""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from attrs import asdict, evolve

from .. import plans
from ..model.errors import UsageError, suggest
from ..model.text import one_line
from ..plans import risks, views
from ..ports.plan_files import find
from .common import add_json_option, add_policy_option, load_policy, print_json


def configure(parser: argparse.ArgumentParser) -> None:
    # argparse cannot choose between a subcommand and an operand, so each action parses the rest.
    parser.usage = "%(prog)s [-h] [--json] [ACTION ...] [FILE]"
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    actions = (f"  {name:7}{action.__doc__}" for name, action in _ACTIONS.items())
    parser.epilog = "\n".join(["actions, each with its own --help:", *actions])
    parser.add_argument("action", nargs="?", metavar="ACTION", help="with none, print the tally")
    parser.add_argument(
        "rest", nargs=argparse.REMAINDER, metavar="FILE", help="by default the nearest Plans.md"
    )
    add_json_option(parser)


def run(options: argparse.Namespace) -> int:
    name = options.action if options.action in _ACTIONS else ""
    if not name and (word := options.action or "").isalpha() and not Path(word).exists():
        raise UsageError(f"there is no action or file {word!r}; {suggest(word, _ACTIONS)}")
    action = _ACTIONS.get(name, _tally)
    parser = argparse.ArgumentParser(
        prog=f"harness plans {name}".strip(), description=action.__doc__, allow_abbrev=False
    )
    if action is _mark:
        parser.add_argument("id", metavar="ID", help="a task's id, or its line, as L12")
        parser.add_argument("status", metavar="STATUS", help="such as wip, done or cc:done")
    if action is _check:
        add_policy_option(parser)
        parser.add_argument("--contract", action="store_true", help="add the planning contract")
    parser.add_argument("file", nargs="?", metavar="FILE", help="by default the nearest Plans.md")
    if action is not _graph:
        add_json_option(parser)
    operand = [options.action] if options.action and not name else []
    options = parser.parse_intermixed_args([*operand, *options.rest, *["--json"] * options.json])
    return action(Path(options.file) if options.file else find(Path()), options)


def _tally(file: Path, options: argparse.Namespace) -> int:
    """Print the tally, with a progress bar for each phase."""
    plan = plans.load(file)
    if options.json:
        print_json(views.plan_as_data(plan))
    else:
        _print([*views.progress(plan), *_located(plan, plan.problems)])
    return 0


def _check(file: Path, options: argparse.Namespace) -> int:
    """List what is wrong with the plan."""
    plan = plans.load(file)
    policy = load_policy(options, file)
    if options.contract:
        policy = evolve(policy, checks=evolve(policy.checks, planning_contract=True))
    report = plans.check(plan, policy)
    specs = [str(spec) for spec in report.specs]
    if options.json:
        problems = [asdict(problem) for problem in report.problems]
        print_json({"ok": report.ok, "problems": problems, "specs": specs, "memory": report.memory})
    else:
        lines = _located(plan, report.problems)
        if policy.checks.planning_contract:
            lines.append(f"precedence: {' > '.join([*specs, str(plan.path)])}")
        if report.memory:
            lines.append(f"memory: {report.memory}")
        _print([*lines, f"tasks: {len(plan.tasks)}, problems: {len(report.problems)}"])
    return int(not report.ok)


def _next(file: Path, options: argparse.Namespace) -> int:
    """List the tasks that are ready to start."""
    plan = plans.load(file)
    ready = [(t, risks.reads_a_secret(t) or risks.names_a_risk_gate(t)) for t in plan.ready()]
    if options.json:
        print_json([{**views.task_as_data(task), "risk_gate": gated} for task, gated in ready])
    else:
        warning = "  (Risk Gate: ask the human first)"
        lines = [f"{task.id}  {task.description}{warning * gated}" for task, gated in ready]
        _print(lines or ["no task is ready"])
    for line in _located(plan, plan.problems):  # each may be why a task is not listed
        print(one_line(line), file=sys.stderr)
    return 0


def _graph(file: Path, options: argparse.Namespace) -> int:
    """Print the dependencies as a Mermaid flowchart."""
    _print(views.mermaid(plans.load(file)))
    return 0


def _mark(file: Path, options: argparse.Namespace) -> int:
    """Give the task ID the status STATUS."""
    task = plans.mark(file, options.id, options.status)
    if options.json:
        print_json(views.task_as_data(task))
    else:
        _print([f"{task.id} is {task.status}"])
    return 0


def _located(plan: plans.Plan, problems: Iterable[plans.Problem]) -> list[str]:
    return [f"{plan.path}:{p.line}: {p.message} [{p.kind}]" for p in problems]


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(one_line(line))


_ACTIONS = {"check": _check, "next": _next, "graph": _graph, "mark": _mark}
