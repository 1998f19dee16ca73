"""Finds the project that a folder belongs to."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..model.policy import LOCK_FILE, POLICY_FILE
from ..model.windows import native
from .disk import DiskWorkspace, core_path
from .machine import Machine


class Location(NamedTuple):
    """Where a folder's project is, and its policy."""

    #: The folder itself, with links resolved.
    folder: Path
    #: The folder of the project's policy, or else of its checkout, or else this one. Our files
    #: go here, so it is never the folder of another user's policy.
    root: Path
    policy: Path | None = None
    #: The policy lies above the project, and another user owns it.
    is_foreign: bool = False
    #: A lock that holds a policy whose file is gone.
    orphaned_lock: Path | None = None

    @property
    def anchor(self) -> Path:
        """The folder at which the policy's relative patterns start."""
        return self.policy.parent if self.policy else self.root


def locate(folder: str | os.PathLike[str], machine: Machine | None = None) -> Location:
    """The policy is the repository's outermost at or above the folder, else the nearest above."""
    start = Path(os.path.realpath(folder))
    workspace = DiskWorkspace(machine or Machine.of({}), core_path(start))
    checkout = workspace.checkout(core_path(start))
    top = Path(native(checkout.root)) if checkout else start
    upwards = (start, *start.parents)
    inside = upwards[: upwards.index(top) + 1] if top in upwards else (start,)
    for each in reversed(inside):
        if os.path.lexists(each / POLICY_FILE):
            return Location(start, each, each / POLICY_FILE)
        if _holds_a_policy(each / LOCK_FILE, workspace):
            return Location(start, each, orphaned_lock=each / LOCK_FILE)
    for each in upwards[len(inside) :]:
        if os.path.lexists(file := each / POLICY_FILE):
            is_foreign = _is_another_users(file)
            return Location(start, top if is_foreign else each, file, is_foreign)
        if _holds_a_policy(lock := each / LOCK_FILE, workspace) and not _is_another_users(lock):
            return Location(start, each, orphaned_lock=lock)
    return Location(start, top)


def find_root(folder: str | os.PathLike[str] = ".") -> Path:
    """Return the project's folder. See `Location.root`."""
    return locate(folder).root


def in_main_tree(folder: Path, machine: Machine) -> Path:
    """Return the same folder in the repository's main work tree, if that knows of this one."""
    workspace = DiskWorkspace(machine, core_path(folder))
    if checkout := workspace.checkout(core_path(folder)):
        main = workspace.worktrees(checkout.root)[0]
        if main != checkout.root and checkout.root in workspace.worktrees(main):
            return Path(native(main), folder.relative_to(native(checkout.root)))
    return folder


def _holds_a_policy(lock: Path, workspace: DiskWorkspace) -> bool:
    """The lock of a project that never had a policy file has no such table."""
    text = workspace.read(core_path(lock)) or b""
    return b"harness audit" in text and (b"\n[policy" in text or b"\n[[policy" in text)


def _is_another_users(file: Path) -> bool:
    """The administrator's counts as one's own, since they could change one's own too."""
    owners = {0, os.getuid()} if hasattr(os, "getuid") else {0}
    with suppress(OSError):
        return not {file.lstat().st_uid, file.stat().st_uid} <= owners
    return file.lstat().st_uid not in owners
