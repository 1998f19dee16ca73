"""Finds the policy of the repository under test."""

from pathlib import Path

import pytest

from harness_kernel import Guard, Policy

_GUARDS = pytest.StashKey[dict[Path, Guard]]()


def guard_for(config: pytest.Config, folder: Path) -> Guard:
    """The in-memory guard under the nearest `harness.toml` at or above the folder."""
    guards = config.stash.setdefault(_GUARDS, {})
    if folder not in guards:
        guards[folder] = Guard.in_memory(Policy.find(folder))
    return guards[folder]


def folder_under_test(config: pytest.Config) -> Path:
    """The folder that pytest was pointed at, or else the one that it was started in."""
    start = config.invocation_params.dir
    if config.args_source is not pytest.Config.ArgsSource.ARGS or len(config.args) != 1:
        return start
    path = start / config.args[0].partition("::")[0]
    return path if path.is_dir() else path.parent
