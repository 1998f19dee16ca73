"""A project's files as every clone has them: in the work tree, or at a commit."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..model.policy import POLICY_FILE
from ..model.rebuildable import REBUILDABLE_FOLDERS
from .git import GitError, git

_NESTED = f"*/{POLICY_FILE}"


class WorkingFiles(NamedTuple):
    """The files that git tracks or would add. Outside a repository, those on disk."""

    folder: Path

    def read(self, name: str) -> bytes | None:
        """Return a file's content, or None if it is missing or belongs to this machine alone."""
        path = self.folder / name
        if not path.is_file():
            return None
        with suppress(GitError):
            # Hosts keep each developer's own settings in `*.local.*`, ignored or not.
            untracked = () if ".local." in path.name else ("--others", "--exclude-standard")
            if not self._listed("--cached", *untracked, "--", _literally(path)):
                return None
        return path.read_bytes()

    def is_tracked(self, name: str) -> bool:
        with suppress(GitError):
            return bool(self._listed("--", _literally(self.folder / name)))
        return False

    def nested_policies(self) -> dict[str, bytes]:
        """Return each policy below the folder's own, by its folder. Other checkouts have none."""
        try:
            tracked = self._listed("--", _NESTED)
            others = self._listed("--others", "--exclude-standard", "--", _NESTED)
        except GitError:
            tracked, others = [], list(self._walked())
        names = sorted({*tracked, *(name for name in others if not self._is_output(name))})
        paths = {_folder_of(name): self.folder / name for name in names if _is_nested(name)}
        return {folder: path.read_bytes() for folder, path in paths.items() if path.is_file()}

    def _listed(self, *options: str) -> list[str]:
        return _names(git(self.folder, "ls-files", "-z", *options))

    def _walked(self) -> Iterator[str]:
        for folder, subfolders, files in os.walk(self.folder):
            name = Path(folder, POLICY_FILE).relative_to(self.folder).as_posix()
            is_checkout = _is_nested(name) and ".git" in (*files, *subfolders)
            if is_checkout or self._is_output(name):
                subfolders.clear()
            elif POLICY_FILE in files:
                yield name

    def _is_output(self, name: str) -> bool:
        return any(
            folder.name in REBUILDABLE_FOLDERS or (self.folder / folder / "pyvenv.cfg").exists()
            for folder in PurePosixPath(name).parents[:-1]
        )


class CommittedFiles(NamedTuple):
    """The files below a folder, at a commit. `:2` and `:3` are the sides of a conflict."""

    folder: Path
    commit: str

    def read(self, name: str) -> bytes | None:
        """Return a file's content, behind any links, or None if it or the commit is missing."""
        with suppress(GitError):
            question = os.fsencode(f"{self.commit}:./{name}\n")
            # Git follows links only in a tree, and a side of a conflict is none.
            links = () if self.commit.startswith(":") else ("--follow-symlinks",)
            answer = git(self.folder, "cat-file", "--batch=%(objecttype)", *links, stdin=question)
            kind, _, content = answer.partition(b"\n")
            return content[:-1] if kind == b"blob" else None
        return None

    def nested_policies(self) -> dict[str, bytes]:
        """Return each policy below the folder's own, by its folder."""
        names = _names(git(self.folder, "ls-tree", "-r", "-z", "--name-only", self.commit))
        found = {_folder_of(name): self.read(name) for name in names if _is_nested(name)}
        return {folder: content for folder, content in found.items() if content is not None}


Files = WorkingFiles | CommittedFiles


def folder_in_repository(folder: Path) -> str:
    """Return the folder's path from the top of its repository. Outside one it is empty."""
    with suppress(GitError):
        return os.fsdecode(git(folder, "rev-parse", "--show-prefix")).rstrip("\n").rstrip("/")
    return ""


def _names(listing: bytes) -> list[str]:
    return os.fsdecode(listing).split("\0")[:-1]


def _literally(path: Path) -> str:
    """Git knows a file only by the name that it has behind any links."""
    return f":(literal){path.resolve()}"


def _is_nested(name: str) -> bool:
    return name.endswith(f"/{POLICY_FILE}")


def _folder_of(name: str) -> str:
    return name.rpartition("/")[0]
