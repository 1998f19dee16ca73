"""Facts from the real file system. Git's files are read; git is never run."""

import os
import stat
from collections.abc import Sequence

from ..model.workspace import Checkout, Kind

_KINDS: dict[int, Kind] = {stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}
_ON_BRANCH = "ref: refs/heads/"


class DiskWorkspace:
    """Nothing but home and the temp folder is cached: an agent changes the rest as it works."""

    def __init__(self) -> None:
        self.home = os.path.realpath(os.path.expanduser("~"))
        self.temp = os.path.realpath(os.environ.get("TMPDIR") or "/tmp")

    def kind(self, path: str) -> Kind | None:
        try:
            return _KINDS.get(stat.S_IFMT(os.lstat(path).st_mode), "file")
        except (OSError, ValueError):
            return None

    def link_target(self, path: str) -> str:
        try:
            return os.readlink(path)
        except OSError:  # no longer a link
            return os.path.basename(path)

    def entries(self, folder: str) -> Sequence[str]:
        try:
            return os.listdir(folder)
        except (OSError, ValueError):
            return ()

    def checkout(self, folder: str) -> Checkout | None:
        while not (head := _line(f"{self._git_folder(folder)}/HEAD")):
            if folder == (parent := os.path.dirname(folder)):
                return None
            folder = parent
        on_branch = head.startswith(_ON_BRANCH) and not head.endswith("/.invalid")
        return Checkout(folder, head.removeprefix(_ON_BRANCH) if on_branch else None)

    def worktrees(self, root: str) -> Sequence[str]:
        git, main = self._git_folder(root), root
        if git != f"{root}/.git" and (common := _line(f"{git}/commondir")):
            git = _resolved(git, common)
            main = git.removesuffix("/.git")
        records = (f"{git}/worktrees/{name}" for name in self.entries(f"{git}/worktrees"))
        linked = [
            os.path.dirname(_resolved(record, pointer))
            for record in records
            if (pointer := _line(f"{record}/gitdir"))
        ]
        return (main, *sorted({*linked, root} - {main}))

    def _git_folder(self, root: str) -> str:
        marker = f"{root}/.git"
        if self.kind(marker) == "file":
            return _resolved(root, _line(marker).removeprefix("gitdir: "))
        return marker


def _resolved(folder: str, path: str) -> str:
    return os.path.realpath(os.path.join(folder, path))


def _line(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            line = file.read(4096).partition(b"\n")[0]
        return os.fsdecode(line).strip().replace("\0", "")
    except (OSError, ValueError):
        return ""
