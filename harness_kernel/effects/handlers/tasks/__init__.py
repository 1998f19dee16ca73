"""Programs that run named tasks from a file: package managers, make, just and their kin."""

from ...machine.invocation import Invocation
from .packages import run_packages
from .tables import run_table

_PACKAGE_RUNNERS = frozenset(
    "npm pnpm yarn bun turbo lerna npm-run-all run-s run-p concurrently".split()
)
_MAKES = ("make", "gmake", "mingw32-make")
_WITH_TABLES = ("composer", "deno", "mise", "poe", "pdm", "pipenv", "pixi")
RUNNERS = frozenset((*_PACKAGE_RUNNERS, *_MAKES, *_WITH_TABLES, "just", "node"))


def follow(call: Invocation, name: str) -> None:
    """Record what the tasks of a command would do, if its program runs any."""
    if name in _PACKAGE_RUNNERS or (name == "node" and call.argv[1:2] == ("--run",)):
        run_packages(call, name)
    elif name in _MAKES:
        from .make import run_make  # a whole language, which few calls need

        run_make(call)
    elif name == "just":
        from .just import run_just  # and another

        run_just(call)
    elif name in _WITH_TABLES:
        run_table(call, name)
