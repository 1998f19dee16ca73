"""What can be wrong with a plan that reads well."""

import re
from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from ..model.policy import Policy
from ..model.stems import echoes
from .markdown import fold
from .order import cover, order
from .plan import Plan
from .tasks import FINISHED, Problem, Status

_NAME_FIRST = re.compile(r"(.{1,80}?)(?::\s|\s[-—]\s)(.+)")


@frozen
class Report:
    problems: tuple[Problem, ...]
    #: Under the planning contract: the specs that outrank the plan, highest first.
    specs: tuple[Path, ...] = ()
    #: Under the planning contract: what the memory daemon said, if the policy names one.
    memory: str | None = None

    @property
    def ok(self) -> bool:
        return not self.problems


def check(plan: Plan, policy: Policy | None = None) -> Report:
    """The file's problems and the plan's faults, with the planning contract if the policy asks."""
    problems = [*plan.problems]
    for find in (_cycles, _done_too_soon, _waves_out_of_order, _unclear):
        problems += find(plan)
    specs: tuple[Path, ...] = ()
    memory = None
    if policy and policy.checks.planning_contract:
        from .contract import breaches, project_folder, specs_in
        from .recall import recall

        folder = project_folder(plan, policy)
        specs = specs_in(folder)
        memory, repeats = recall(plan, policy)
        problems += *breaches(plan, folder, specs), *repeats
    return Report(tuple(sorted(dict.fromkeys(problems), key=lambda p: p.line)), specs, memory)


def _cycles(plan: Plan) -> Iterator[Problem]:
    for cycle in order(plan._needs).cycles:
        ids = [plan.tasks[at].id for at in cycle]
        shown = " -> ".join([*ids[:10], *["..."] * (len(ids) > 10), ids[0]])
        message = f"these tasks wait for each other: {shown}; drop one dependency"
        yield Problem(plan.tasks[cycle[0]].line, "cycle", message)


def _done_too_soon(plan: Plan) -> Iterator[Problem]:
    for task, needs in zip(plan.tasks, plan._needs, strict=True):
        for need in needs if task.status in FINISHED else ():
            if open := plan._holding(need):
                message = f"{task.id} is {task.status}, but depends on {open.id} ({open.status})"
                yield Problem(task.line, "done-before-dependency", message)


def _waves_out_of_order(plan: Plan) -> Iterator[Problem]:
    size = len(plan.tasks)
    # For each node of the segment tree, the latest wave beneath it and a task in that wave.
    latest = [(rank or (-1, -1), at) for at, rank in enumerate(plan._wave_ranks)] * 2
    for node in reversed(range(1, size)):
        latest[node] = max(latest[2 * node], latest[2 * node + 1])
    for task, needs, own in zip(plan.tasks, plan._needs, plan._wave_ranks, strict=True):
        for need in needs if own else ():
            options = ([n for span in option for n in cover(span, size)] for option in need.options)
            ends = [max((latest[n] for n in nodes), default=((-1, -1), 0)) for nodes in options]
            if own and ends and min(ends)[0] >= own:
                other = plan.tasks[min(ends)[1]]
                message = (
                    f"{task.id} is in wave {task.wave}, but depends on {other.id} in wave "
                    f"{other.wave}; move it to a wave after that"
                )
                yield Problem(task.line, "wave-order", message)


def _unclear(plan: Plan) -> Iterator[Problem]:
    for task in plan.tasks:
        if task.status is Status.WITHDRAWN:
            continue
        if not task.dod:
            yield Problem(task.line, "no-dod", f"{task.id} has no DoD; say how to tell it is done")
        name, description = f"{task.id} {task.title}", fold(task.description)
        if named := _NAME_FIRST.fullmatch(description):
            name, description = f"{name} {named[1]}", named[2]
        if echoes(name, description):
            message = f"the description of {task.id} adds nothing to its name; say what changes"
            yield Problem(task.line, "echo", message)
