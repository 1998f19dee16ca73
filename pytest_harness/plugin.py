"""Options and fixtures. This loads in every pytest run, so it imports the kernel only when used."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

from . import checks

if TYPE_CHECKING:
    from harness_kernel import Guard


pytest_plugins = [
    f"{__package__}.{name}" for name in ("agents", "claims", "decisions", "live", "plans", "triad")
]


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(checks)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("harness", "guardrails for coding agents")
    group.addoption(
        "--harness-floor",
        action="store_true",
        help="Also test the guard: each rule's examples and each host's floor.",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("harness_floor") and not config.getoption("help"):
        from .floor import FloorPlugin

        config.pluginmanager.register(FloorPlugin(config), "harness-floor")


@pytest.fixture
def guard(request: pytest.FixtureRequest) -> Guard:
    """The repository's `harness.toml`, over an in-memory project at /home/dev/project."""
    from harness_kernel import ConfigError

    from .project import guard_for

    try:
        return guard_for(request.config, request.path.parent)
    except ConfigError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
