"""Keeps the kernel quick to import under pytest."""

import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder

import pytest


class PlainImports:
    """A finder that loads the kernel from its own bytecode.

    pytest rewrites the assertions of every package that comes with a plugin. The kernel has none
    for users to read, and a fresh environment, as in CI, would compile all of it again.
    """

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("harness_kernel.") else None


def import_for_good(name: str, config: pytest.Config) -> None:
    """All that imports make is there to stay, so each search of it for garbage is time lost."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        import_module(name)
    finally:
        if was_enabled:
            gc.enable()
    if list(config.invocation_params.args) == sys.argv[1:]:  # the process is this run's alone
        gc.freeze()
