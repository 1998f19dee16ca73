"""A workspace as one call sees it."""

from collections.abc import Mapping, Sequence

from .repository import Repository
from .words import UNKNOWN, is_known
from .workspace import Checkout, Kind, Workspace


class Visit:
    """A `Workspace` that remembers each path's kind, checkout and repository, for one call."""

    def __init__(self, workspace: Workspace) -> None:
        self.windows, self.home, self.temp = workspace.windows, workspace.home, workspace.temp
        self.variables = workspace.variables
        self._workspace = workspace
        self._kinds: dict[str, Kind | None] = {}
        #: The latest path that was missing, with a slash. Nothing can lie below it.
        self._missing = UNKNOWN
        self._checkouts: dict[str, Checkout | None] = {}
        self._repositories: dict[str, Repository | None] = {}

    def kind(self, path: str) -> Kind | None:
        if path in self._kinds or path.startswith(self._missing):
            return self._kinds.get(path)
        kind = self._kinds[path] = self._workspace.kind(path)
        if path and kind is None:
            self._missing = f"{path}/"
        return kind

    def repository(self, folder: str) -> Repository | None:
        checkout = self.checkout(folder) if is_known(folder) else None
        if checkout and checkout.root not in self._repositories:
            self._repositories[checkout.root] = self._workspace.repository(checkout.root)
        return self._repositories[checkout.root] if checkout else None

    def variable(self, name: str) -> str:
        return self._workspace.variable(name)

    def real_name(self, path: str) -> str:
        return self._workspace.real_name(path)

    def link_target(self, path: str) -> str:
        return self._workspace.link_target(path)

    def entries(self, folder: str) -> Sequence[str]:
        return self._workspace.entries(folder)

    def kinds_in(self, folder: str) -> Mapping[str, Kind]:
        return self._workspace.kinds_in(folder)

    def read(self, path: str) -> bytes | None:
        return self._workspace.read(path) if self.kind(path) == "file" else None

    def checkout(self, folder: str) -> Checkout | None:
        if folder not in self._checkouts:
            self._checkouts[folder] = self._workspace.checkout(folder)
        return self._checkouts[folder]

    def worktrees(self, root: str) -> Sequence[str]:
        return self._workspace.worktrees(root)
