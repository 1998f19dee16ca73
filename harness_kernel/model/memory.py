"""A project that exists only in memory, and so is the same on every machine."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence

from .paths import is_within
from .workspace import Checkout, Kind

HOME = "/home/dev"
PROJECT = "/home/dev/project"


class MemoryWorkspace:
    """A git project at `/home/dev/project`.

    Paths are absolute, below `~`, or relative to the project. A trailing slash makes a folder.
    """

    home = HOME
    temp = "/tmp"

    def __init__(
        self,
        files: Iterable[str] = (),
        symlinks: Mapping[str, str] | None = None,
        branch: str | None = "feature",
    ) -> None:
        self._branch = branch
        self._kinds: dict[str, Kind] = {"/": "folder"}
        self._entries: dict[str, list[str]] = {}
        self._targets = {_absolute(name): target for name, target in (symlinks or {}).items()}
        for name in ("/tmp/", ".git/HEAD", *files):
            self._add(_absolute(name), "folder" if name.endswith("/") else "file")
        for path in self._targets:
            self._add(path, "link")

    def _add(self, path: str, kind: Kind) -> None:
        parent, name = posixpath.split(path)
        if path not in self._kinds:
            self._add(parent, "folder")
            self._entries.setdefault(parent, []).append(name)
        self._kinds[path] = kind

    def kind(self, path: str) -> Kind | None:
        return self._kinds.get(path)

    def link_target(self, path: str) -> str:
        return self._targets[path]

    def entries(self, folder: str) -> Sequence[str]:
        return self._entries.get(folder, ())

    def checkout(self, folder: str) -> Checkout | None:
        return Checkout(PROJECT, self._branch) if is_within(folder, PROJECT) else None

    def worktrees(self, root: str) -> Sequence[str]:
        return (root,)


def _absolute(name: str) -> str:
    name = HOME + name[1:] if name.startswith("~/") else name
    return posixpath.normpath(posixpath.join(PROJECT, name))
