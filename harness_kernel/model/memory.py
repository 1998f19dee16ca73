"""A project that exists only in memory, and so is the same on every machine."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence

from .paths import is_within
from .windows import portable
from .workspace import Checkout, Kind

HOME = "/home/dev"
PROJECT = "/home/dev/project"


class MemoryWorkspace:
    """A git project at `/home/dev/project`.

    Paths are absolute, below `~`, or relative to the project. A trailing slash makes a folder.
    """

    windows = False
    home = HOME
    project = PROJECT
    temp = "/tmp"

    def __init__(
        self,
        files: Iterable[str] = (),
        symlinks: Mapping[str, str] | None = None,
        branch: str | None = "feature",
    ) -> None:
        self._branch = branch
        self._kinds: dict[str, Kind] = {"/": "folder"}
        self._names: dict[str, str] = {}
        self._entries: dict[str, list[str]] = {}
        self._targets: dict[str, str] = {}
        for name in map(self._spelt, (f"{self.temp}/", ".git/HEAD", *map(str, files))):
            self._add(self._absolute(name), "folder" if name.endswith("/") else "file")
        for name, target in (symlinks or {}).items():
            path = self._absolute(self._spelt(str(name)))
            self._add(path, "link")
            self._targets[self._key(path)] = self._spelt(str(target))

    def _spelt(self, name: str) -> str:
        return portable(name, temp=self.temp) if self.windows else name

    def _key(self, path: str) -> str:
        return path.lower() if self.windows else path

    def _absolute(self, name: str) -> str:
        name = self.home + name[1:] if name.startswith("~/") else name
        return posixpath.normpath(posixpath.join(self.project, name))

    def _add(self, path: str, kind: Kind) -> None:
        parent, name = posixpath.split(path)
        if self._key(path) not in self._kinds:
            self._add(parent, "folder")
            self._entries.setdefault(self._key(parent), []).append(name)
            self._names[self._key(path)] = name
        self._kinds[self._key(path)] = kind

    def kind(self, path: str) -> Kind | None:
        return self._kinds.get(path.lower() if self.windows else path)

    def real_name(self, path: str) -> str:
        return self._names.get(self._key(path)) or posixpath.basename(path)

    def link_target(self, path: str) -> str:
        return self._targets[self._key(path)]

    def entries(self, folder: str) -> Sequence[str]:
        return self._entries.get(self._key(folder), ())

    def checkout(self, folder: str) -> Checkout | None:
        return Checkout(self.project, self._branch) if is_within(folder, self.project) else None

    def worktrees(self, root: str) -> Sequence[str]:
        return (root,)


class WindowsMemoryWorkspace(MemoryWorkspace):
    """The same at `C:\\Users\\dev\\project`, where letter case does not count."""

    windows = True
    home = "/c:/Users/dev"
    project = f"{home}/project"
    temp = f"{home}/AppData/Local/Temp"
