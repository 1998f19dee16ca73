"""The contract triad: a fixture, and the checks for `[checks] triad`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from .checks import Check, failing_plainly

if TYPE_CHECKING:
    from harness_kernel import Guard
    from harness_kernel.contracts import Triad


@pytest.fixture
def triad(request: pytest.FixtureRequest) -> Triad:
    """`check_triad` on `[checks] triad`, or else on the whole project."""
    from harness_kernel import Policy
    from harness_kernel.contracts import check_triad

    with failing_plainly():
        policy = Policy.find(request.path.parent)
        root = policy.source.parent if policy.source else request.config.rootpath
        return check_triad(*policy.checks.triad, root=root)


def pytest_harness_checks(guard: Guard, folder: Path) -> Iterator[Check]:
    if paths := guard.policy.checks.triad:
        from harness_kernel.contracts import check_triad

        @cache
        def checked() -> Triad:
            with failing_plainly("[checks] triad: "):
                return check_triad(*paths, root=folder)

        def warnings() -> list[object]:
            """What could not be checked is a skip, so that it neither fails nor hides."""
            if found := [str(p) for p in checked().problems if p.severity == "warning"]:
                pytest.skip("\n".join(found))
            return []

        yield Check("triad", lambda: checked().errors)
        yield Check("triad[warnings]", warnings)
