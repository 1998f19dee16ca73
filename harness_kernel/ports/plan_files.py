"""Where a project's plans are, and their text."""

import glob
import os
from pathlib import Path

from ..model.errors import PlanError
from ..model.policy import Policy

MAX_BYTES = 20_000_000
_NAMES = ("Plans.md", "plans.md", "PLANS.md", "PLANS.MD")


def find(folder: Path) -> Path:
    """The nearest Plans.md at or above the folder, or else the one that the policy names."""
    for parent in (folder, *folder.absolute().parents):
        if (file := locate(parent)).exists():
            return file
        if os.path.lexists(parent / ".git"):
            break
    policy = Policy.find(folder)
    home = policy.source.parent if policy.source else folder
    named = {file for pattern in policy.checks.plans for file in matching(home, pattern)}
    if len(named) != 1:
        raise PlanError(f"there is no Plans.md in {folder.absolute()} or above it; name the file")
    return named.pop()


def matching(folder: Path, pattern: str) -> list[Path]:
    """The files that an entry of `[checks] plans` names."""
    names = glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=True)
    return sorted(folder / name for name in names if os.path.isfile(folder / name))


def locate(path: str | os.PathLike[str]) -> Path:
    if not os.path.isdir(path):
        return Path(path)
    files = [Path(path, name) for name in _NAMES]
    return next((file for file in files if os.path.exists(file)), files[0])


def read(path: Path) -> str:
    """The text as it is on disk, with its BOM and line ends, so that `mark` can keep them."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise PlanError(f"{path}: the file is over 20 MB; move finished phases to an archive")
        text = content.decode()
    except UnicodeDecodeError:
        raise PlanError(f"{path}: the file is not UTF-8; save it as UTF-8") from None
    except OSError as error:
        raise PlanError(f"{path}: cannot read the file: {error.strerror}") from None
    if "\0" in text:
        raise PlanError(f"{path}: the file is not UTF-8 text: it holds NUL bytes, as UTF-16 does")
    return text
