"""Facts from the real file system. Only a `repository` runs git, and only when asked."""

import os
import posixpath
import stat
from collections.abc import Mapping, Sequence

from ..model.credentials import holds_credential, is_credential_name
from ..model.repository import Repository
from ..model.windows import drive_of, native, portable
from ..model.words import UNKNOWN
from ..model.workspace import MAX_READ, Checkout, Kind
from .machine import Machine
from .repository import GitRepository

_KINDS: dict[int, Kind] = {stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}
_ON_BRANCH = "ref: refs/heads/"
_WINDOWS = os.name == "nt"
_NO_WAIT = getattr(os, "O_NONBLOCK", 0)
_JUNCTION = 0xA0000003  # `stat.IO_REPARSE_TAG_MOUNT_POINT`, which only Windows has


def core_path(path: str | os.PathLike[str]) -> str:
    """An absolute path of this system, in the form that a `Workspace` uses."""
    return portable(os.fspath(path)).rstrip("/") if _WINDOWS else os.fspath(path)


def _system_path(path: str) -> str:
    if not _WINDOWS:
        return path
    if not drive_of(path):
        raise FileNotFoundError(path)
    return native(path)


class DiskWorkspace:
    """Nothing is cached: an agent changes the files as it works."""

    def __init__(self, machine: Machine, folder: str = "") -> None:
        """`folder` is the project's, which may lie on a network share."""
        self.windows = _WINDOWS
        self.home, self.temp = core_path(machine.home), core_path(machine.temp)
        self.variables = frozenset(name for name, value in machine.environ.items() if value)
        self._environ = machine.environ
        self._own_drives = {drive_of(path).lower() for path in (folder, self.home, self.temp)}

    def variable(self, name: str) -> str:
        value = self._environ.get(name, "")
        return UNKNOWN if value and (is_credential_name(name) or holds_credential(value)) else value

    def _is_foreign(self, path: str) -> bool:
        """Merely looking at a share logs in to its server, so only the user's own are looked at."""
        return path.startswith("/unc:") and drive_of(path).lower() not in self._own_drives

    def kind(self, path: str) -> Kind | None:
        if path.startswith("/unc:"):
            if _WINDOWS and path.count("/") < 3:
                return "folder"  # a server is no folder to Windows, but its shares lie below it
            if self._is_foreign(path):
                return None
        try:
            status = os.lstat(_system_path(path) if _WINDOWS else path)
        except (OSError, ValueError):
            return None
        if _WINDOWS and getattr(status, "st_reparse_tag", 0) == _JUNCTION:
            return "link"
        return _KINDS.get(stat.S_IFMT(status.st_mode), "file")

    def real_name(self, path: str) -> str:
        name = posixpath.basename(path)
        if not _WINDOWS or path == drive_of(path) or self.kind(path) in (None, "link"):
            return name
        return os.path.basename(os.path.realpath(native(path))) or name  # `PROGRA~1` too

    def link_target(self, path: str) -> str:
        try:
            return core_path(os.readlink(_system_path(path)))
        except OSError:  # no longer a link
            return posixpath.basename(path)

    def entries(self, folder: str) -> Sequence[str]:
        try:
            return () if self._is_foreign(folder) else os.listdir(_system_path(folder))
        except (OSError, ValueError):
            return ()

    def kinds_in(self, folder: str) -> Mapping[str, Kind]:
        if self._is_foreign(folder):
            return {}
        try:
            with os.scandir(_system_path(folder)) as entries:
                return {entry.name: _kind_of(entry) for entry in entries}
        except (OSError, ValueError):
            return {}

    def read(self, path: str) -> bytes | None:
        content = _start(path, MAX_READ + 1) if self.kind(path) == "file" else None
        return None if content is None or len(content) > MAX_READ else content

    def checkout(self, folder: str) -> Checkout | None:
        if self._is_foreign(folder):
            return None
        while not (head := _line(f"{self._git_folder(folder)}/HEAD")):
            if folder in ((parent := posixpath.dirname(folder)), _WINDOWS and drive_of(folder)):
                return None
            folder = parent
        on_branch = head.startswith(_ON_BRANCH) and not head.endswith("/.invalid")
        return Checkout(folder, head.removeprefix(_ON_BRANCH) if on_branch else None)

    def worktrees(self, root: str) -> Sequence[str]:
        if _exists(f"{root}/.git/HEAD") and not _exists(f"{root}/.git/worktrees"):
            return (root,)  # as in most projects, and asked for most writes
        git, main = self._git_folder(root), root
        if git != f"{root}/.git" and (common := _line(f"{git}/commondir")):
            git = _resolved(git, common)
            main = git.removesuffix("/.git")
        records = (f"{git}/worktrees/{name}" for name in self.entries(f"{git}/worktrees"))
        linked = [
            posixpath.dirname(_resolved(record, pointer))
            for record in records
            if (pointer := _line(f"{record}/gitdir"))
        ]
        return (main, *sorted({*linked, root} - {main}))

    def repository(self, folder: str) -> Repository | None:
        checkout = self.checkout(folder)
        if checkout is None:
            return None
        return GitRepository(checkout.root, _system_path(checkout.root), self._environ)

    def _git_folder(self, root: str) -> str:
        marker = f"{root}/.git"
        if self.kind(marker) == "file":
            return _resolved(root, _line(marker).removeprefix("gitdir: "))
        return marker


def _kind_of(entry: os.DirEntry[str]) -> Kind:
    if not entry.is_dir(follow_symlinks=False):
        return "link" if entry.is_symlink() else "file"
    if _WINDOWS and getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION:
        return "link"
    return "folder"


def _exists(path: str) -> bool:
    return os.access(native(path) if _WINDOWS else path, os.F_OK)


def _resolved(folder: str, path: str) -> str:
    return core_path(os.path.realpath(os.path.join(native(folder) if _WINDOWS else folder, path)))


def _start(path: str, size: int) -> bytes | None:
    """The first bytes of a regular file. Merely opening a pipe or a device may wait, or act."""
    try:
        if not stat.S_ISREG(os.stat(name := _system_path(path)).st_mode):
            return None
        with open(name, "rb", opener=lambda name, flags: os.open(name, flags | _NO_WAIT)) as file:
            return file.read(size)
    except (OSError, ValueError):
        return None


def _line(path: str) -> str:
    line = (_start(path, 4096) or b"").partition(b"\n")[0]
    return os.fsdecode(line).strip().replace("\0", "")
