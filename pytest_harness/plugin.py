"""Options and fixtures. This loads in every pytest run, so it imports the kernel only when used."""

from __future__ import annotations

import os
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from . import checks
from .loading import PlainImports, import_for_good

if TYPE_CHECKING:
    from .agents import ScriptedAgent
    from .assertions import GuardFixture
    from .decisions import ScriptedPresenter


pytest_plugins = [f"{__package__}.{name}" for name in ("claims", "live", "plans", "triad")]

_MARKERS = (
    "harness_context(role, unattended, scene or its fields): the circumstances of `guard`.",
    "harness_policy(toml_or_file_or_policy, **keys): change the policy of `guard` for this test.",
    "harness_hosts(*names): run once for each host, or for the policy's, with calls translated.",
)
_FLOOR_ONLY = "--harness-floor-only"
_HOOK_HELP = "Test this hook command in place of the guard."


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(checks)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    sys.meta_path.insert(0, finder := PlainImports())
    early_config.add_cleanup(partial(sys.meta_path.remove, finder))
    options = early_config.known_args_namespace
    if options.harness_floor or options.harness_floor_only:
        # Before any conftest.py, so that the user's own objects are collected as ever.
        import_for_good(f"{__package__}.floor", early_config)
    if options.harness_floor_only:
        # Each conftest.py, and the options in `addopts`, may need what is not installed here.
        options.noconftest = True
        given = [
            *shlex.split(os.getenv("PYTEST_ADDOPTS", "")),
            *early_config.invocation_params.args,
        ]
        args[:] = [_FLOOR_ONLY, *map(str, given)]


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("harness", "guardrails for coding agents").addoption
    add(
        "--harness-floor",
        action="store_true",
        help="Also test the guard: its rules, harness.lock, and each host's floor and config.",
    )
    add(
        _FLOOR_ONLY,
        action="store_true",
        help="Run those tests alone, with no test file, no conftest.py and no `addopts`.",
    )
    add("--harness-cov", action="store_true", help="List the rules and exceptions that tests hit.")
    add(
        "--harness-cov-fail-under",
        type=_percent,
        metavar="PERCENT",
        help="Fail if fewer are hit. Implies --harness-cov.",
    )
    add("--harness-hook", metavar="COMMAND", help=_HOOK_HELP)
    add(
        "--harness-hook-timeout",
        type=_seconds,
        metavar="SECONDS",
        help="The timeout that the hook is registered with (default: the host's own).",
    )
    parser.addini("harness_hook", _HOOK_HELP)


def _percent(text: str) -> float:
    if not 0 <= (number := float(text.removesuffix("%"))) <= 100:
        raise pytest.UsageError(f"--harness-cov-fail-under is from 0 to 100, not {text}")
    return number


def _seconds(text: str) -> float:
    if not 0 < (number := float(text)) <= 3600:
        raise pytest.UsageError(f"--harness-hook-timeout is above 0 and up to 3600, not {text}")
    return number


def pytest_configure(config: pytest.Config) -> None:
    for marker in _MARKERS:
        config.addinivalue_line("markers", marker)
    if config.getoption("help", False):
        return
    is_alone = config.getoption("harness_floor_only")
    if is_alone or config.getoption("harness_floor"):
        from .floor import FloorPlugin, NothingElse

        config.pluginmanager.register(FloorPlugin(config), "harness-floor")
        if is_alone:
            config.pluginmanager.register(NothingElse(), "harness-floor-only")
    if config.getoption("harness_cov") or config.getoption("harness_cov_fail_under") is not None:
        from .coverage import CoveragePlugin

        config.pluginmanager.register(CoveragePlugin(config), "harness-cov")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.endswith((".harness.toml", ".harness.jsonl")):
        return None
    from .cases import CaseFile

    return CaseFile.from_parent(parent, path=file_path)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker = metafunc.definition.get_closest_marker("harness_hosts")
    if marker and "guard" in metafunc.fixturenames:
        from .project import marked_hosts

        metafunc.parametrize("guard", marked_hosts(metafunc.definition, marker), indirect=True)


@pytest.fixture
def guard(request: pytest.FixtureRequest) -> GuardFixture:
    """The repository's `harness.toml`, over an in-memory project at /home/dev/project."""
    from .project import marked_fixture

    with checks.failing_plainly():
        return marked_fixture(request.node, getattr(request, "param", None))


@pytest.fixture
def scripted_agent() -> type[ScriptedAgent]:
    """Makes an agent for `phase.call`: `scripted_agent("Done!", {"status": "success"})`."""
    from .agents import ScriptedAgent

    return ScriptedAgent


@pytest.fixture
def presenter() -> ScriptedPresenter:
    """A scripted human for `ask_user` and `approve_plan`: `presenter.answer("Approve")`."""
    from .decisions import ScriptedPresenter

    return ScriptedPresenter()
