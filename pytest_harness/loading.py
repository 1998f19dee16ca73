"""Keeps the kernel quick to import under pytest."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder


class PlainImports:
    """A finder that loads the kernel from its own bytecode.

    pytest rewrites the assertions of every package that comes with a plugin. The kernel has none
    for users to read, and a fresh environment, as in CI, would compile all of it again.
    """

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("harness_kernel.") else None


@contextmanager
def without_collecting() -> Iterator[None]:
    """All that imports make is there to stay, so each search of it for garbage is time lost."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
