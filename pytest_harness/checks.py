"""The hook through which checks join `--harness-floor`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from harness_kernel import Guard

__all__ = ["Check"]


class Check(NamedTuple):
    """One test item. It fails with a line for each fault; `pytest.skip` says "not observed"."""

    #: `kind` or `kind[subject]`. The summary has a column for each kind.
    name: str
    faults: Callable[[], Iterable[object]]
    host: str | None = None


def pytest_harness_checks(guard: Guard, folder: Path) -> Iterable[Check]:
    """Checks to add. `guard` is in memory; `folder` is that of `harness.toml`, on disk."""
    raise NotImplementedError
