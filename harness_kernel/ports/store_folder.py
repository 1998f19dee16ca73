"""Where a project's state store lies."""

import os
import re
import stat
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from ..model.policy import STATE_FOLDERS
from .machine import Machine
from .projects import Location, in_main_tree, locate

DATABASE = "state.db"
_IGNORE_ALL = "*\n"
#: What a store holds. One that has lost its `.gitignore` is still known by these.
_OUR_NAME = re.compile(r"state\.db.*|sessions|overflow\.jsonl|runs\.html|.*\.lock|\..*")


def store_root(location: Location, machine: Machine, *, is_chosen: bool) -> Path:
    """Return the folder whose state store is the project's.

    A store stays where it is. A linked work tree that has none shares the main one's, so that a
    session keeps its role there. A new one goes into the project if someone chose that, and
    otherwise into the user's own state folder, so that nothing appears in a stranger's checkout.
    """
    folder, root = location.folder, location.root
    below = (each for each in (folder, *folder.parents) if root in each.parents)
    for each in below:
        if _is_ours(folder_in(each)):
            return each
    if found := _store_of(root, machine) or _store_of(in_main_tree(root, machine), machine):
        return found
    return root if is_chosen else _away(root, machine)


def _store_of(root: Path, machine: Machine) -> Path | None:
    if _is_ours(folder_in(root)):
        return root
    away = _away(root, machine)
    return away if away.exists() else None


def _away(root: Path, machine: Machine) -> Path:
    name = f"{root.name}-{sha256(os.fsencode(root)).hexdigest()[:16]}"
    return machine.state / "projects" / name


def find_store(folder: str | os.PathLike[str] = ".", *, is_chosen: bool = True) -> Path:
    """Return `store_root` for this process's user."""
    machine = Machine.of(os.environ)
    return store_root(locate(folder, machine), machine, is_chosen=is_chosen)


def folder_in(root: Path) -> Path:
    """Return the store's folder, which need not exist. A project may have its own `.harness/`."""
    usual, other = (root / name for name in STATE_FOLDERS)
    is_taken = os.path.lexists(usual) and not _is_ours(usual)
    return other if is_taken or _is_ours(other) else usual


def state_folder(root: Path) -> Path:
    """Return the store's folder, made if need be, private to its owner and ignored by git."""
    folder = folder_in(root)
    if not os.path.lexists(folder):
        for each in (root.parent.parent, root.parent, root) if _is_away(root) else ():
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
    if not _is_ours(folder):
        raise FileExistsError(0, "it is not ours; move it away", str(folder))
    with suppress(FileExistsError), (folder / ".gitignore").open("x") as file:
        file.write(_IGNORE_ALL)
    return folder


def _is_away(root: Path) -> bool:
    """Only these are made: a project that has been deleted must stay so."""
    return bool(re.search(r"/projects/[^/]*-[0-9a-f]{16}\Z", root.as_posix()))


def _is_ours(folder: Path) -> bool:
    """A link is not, since a clone could aim one anywhere."""
    try:
        status = folder.lstat()
        names = os.listdir(folder) if stat.S_ISDIR(status.st_mode) else None
    except PermissionError:  # another user's store, whose roles must not lapse
        return os.path.isdir(folder)
    except OSError:
        return False
    if names is None or any((folder / name).is_symlink() for name in names):
        return False
    if DATABASE in names and all(map(_OUR_NAME.fullmatch, names)):
        return True
    if set(names) <= {".gitignore"} and (os.name == "nt" or not status.st_mode & 0o077):
        return True  # another hook is making it at this moment
    if not (DATABASE in names or "sessions" in names or all(map(_OUR_NAME.fullmatch, names))):
        return False  # a project may ignore its own folder in the way that we do
    with suppress(OSError), (folder / ".gitignore").open("rb") as file:
        return file.read(8).replace(b"\r", b"") == _IGNORE_ALL.encode()
    return False
