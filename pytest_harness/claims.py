"""The checks for `[checks] claims`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from .checks import Check

if TYPE_CHECKING:
    from harness_kernel import Guard


def pytest_harness_checks(guard: Guard, folder: Path) -> Iterator[Check]:
    files: dict[Path, None] = {}
    for pattern in guard.policy.checks.claims:
        from harness_kernel.plans.reader import matching

        if not (found := matching(folder, pattern)):
            fault = guard.policy.error("checks.claims", f"no file matches {pattern!r}")
            yield Check(f"claims[{pattern}]", partial(list, [fault]))
        files |= dict.fromkeys(found)
    for file in files:
        name = Path(os.path.relpath(file, folder)).as_posix()
        yield Check(f"claims[{name}]", partial(_faults, file, name))


def _faults(file: Path, name: str) -> Sequence[object]:
    from harness_kernel import HarnessError
    from harness_kernel.hosts.claims import overclaims

    try:
        return overclaims(file, name)
    except HarnessError as error:
        return [error]
