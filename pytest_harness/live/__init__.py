"""Real agent CLIs, driven by a scripted model."""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .host import LiveHost, Outcome
    from .script import Call, Edit, Read, Request, Say, Shell, Write

__all__ = ["Call", "Edit", "LiveHost", "Outcome", "Read", "Request", "Say", "Shell", "Write"]

#: The tables of recipes.toml, named here so that a pytest run need not read that file.
HOSTS = ("claude", "codex", "gemini", "copilot", "opencode")


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(
        import_module(".host" if name in ("LiveHost", "Outcome") else ".script", __name__), name
    )


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("harness").addoption(
        "--harness-live",
        action="store_true",
        help="Also run the tests that drive a real agent CLI through `live_host`.",
    )


@pytest.fixture(params=HOSTS)
def live_host(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> LiveHost:
    """Each real agent CLI in turn, with a scratch repository, a throwaway HOME and no network."""
    if not request.config.getoption("harness_live"):
        pytest.skip("drives a real agent CLI; pass --harness-live to run it")

    from . import enclosure, recipes
    from .host import set_up

    obstacle = recipes.named(request.param).obstacle() or enclosure.obstacle()
    if os.environ.get("HARNESS_REQUIRE_LIVE", "") not in ("", "0"):
        # The overlay too, since a test that needs it would skip only halfway through.
        if obstacle := obstacle or enclosure.obstacle(overlay=True):
            pytest.fail(f"HARNESS_REQUIRE_LIVE is set, but {obstacle}", pytrace=False)
    elif obstacle:
        pytest.skip(obstacle)
    folder = tmp_path_factory.mktemp(request.param).resolve()
    return set_up(request.param, folder, cache=tmp_path_factory.getbasetemp() / "unpacked")
