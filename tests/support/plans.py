"""Plans for tests and benchmarks."""

from harness_kernel import plans

HEADER = "| Task | 内容 | DoD | Depends | Status |\n|---|---|---|---|---|\n"


def row(id, status="cc:todo", depends="-", description="Build a part", dod="Its test passes"):
    return f"| {id} | {description} | {dod} | {depends} | {status} |\n"


def table(*rows):
    return HEADER + "".join(rows)


def summary(text):
    """`1.1=done 1.2=todo`"""
    return " ".join(f"{task.id}={task.status}" for task in plans.parse(text).tasks)


def found(problems):
    return [(problem.line, problem.kind) for problem in problems]
