"""The workspace of another machine."""

from collections.abc import Mapping, Sequence

from ...model.words import UNKNOWN
from ...model.workspace import Kind

#: Stand-ins for the user's home there, and for the folder in which a container works.
HOME, FOLDER = "/<home>", "/<folder>"


class Elsewhere:
    """A `Workspace` of which nothing is known."""

    windows = False
    home = HOME
    temp = "/tmp"
    variables = None

    def variable(self, name: str) -> str:
        return UNKNOWN

    def kind(self, path: str) -> None:
        return None

    def real_name(self, path: str) -> str:
        return path.rpartition("/")[2]

    def link_target(self, path: str) -> str:
        return path

    def entries(self, folder: str) -> Sequence[str]:
        return ()

    def kinds_in(self, folder: str) -> Mapping[str, Kind]:
        return {}

    def read(self, path: str) -> None:
        return None

    def checkout(self, folder: str) -> None:
        return None

    def worktrees(self, root: str) -> Sequence[str]:
        return ()

    def repository(self, folder: str) -> None:
        return None
