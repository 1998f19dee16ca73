"""Which files the triad check reads."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from ...model.errors import UsageError

T = TypeVar("T")

_SKIPPED = {".git", ".harness", "__pycache__", "node_modules", "site-packages"}


def find_files(patterns: Iterable[str | os.PathLike[str]], root: Path) -> list[Path]:
    files: set[Path] = set()
    for pattern in (os.fspath(each).replace("\\", "/") for each in patterns):
        literal = [pattern] if (root / pattern).exists() else []
        if not (matches := literal or glob.glob(pattern, root_dir=root, recursive=True)):
            raise UsageError(f"{pattern!r} matches nothing in {root}; correct it or remove it")
        for path in (root / match for match in matches):
            files.update(_under(path) if path.is_dir() else [path])
    return sorted({file.resolve() for file in files if file.is_file()})


def _under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = (
            name
            for name in folders
            if name not in _SKIPPED and not Path(parent, name, "pyvenv.cfg").exists()
        )
        yield from (Path(parent, name) for name in names)


def nearest(origin: Path, candidates: list[T], file_of: Callable[[T], Path]) -> list[T]:
    """Those that share the most folders with `origin`, so that two pipelines do not mix."""
    shared = [len({*origin.parents} & {*file_of(each).parents}) for each in candidates]
    most = max(shared, default=0)
    return [candidate for candidate, n in zip(candidates, shared, strict=True) if n == most]
