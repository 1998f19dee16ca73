"""Path arithmetic over a workspace, for paths that may be partly unknown."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .windows import portable
from .words import UNKNOWN

if TYPE_CHECKING:
    from .workspace import Kind, Workspace

_MAX_LINKS = 40  # as in Linux
# Links there describe the process that looks, which is the guard and not the command.
_PER_PROCESS = ("/dev/std", "/dev/fd", "/proc/")


def is_within(path: str, folder: str) -> bool:
    """Whether the path is the folder or lies below it."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def below(path: str, folder: str) -> str:
    """The part of a path that lies below a folder which it is within."""
    return path[len(folder) :].lstrip("/")


def lineage(path: str) -> Iterator[str]:
    """Yield a path, and then each folder above it but for the root."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def is_anchored(text: str) -> bool:
    """Whether the text names a path without the help of a working folder, or may do so."""
    return text.startswith(("/", UNKNOWN))


def expand_home(text: str, home: str) -> str:
    return home + text[1:] if text == "~" or text.startswith("~/") else text


def join(folder: str, text: str) -> str:
    """The path as it is spelt: `.` and `..` are gone, and symlinks are left alone."""
    path = text if is_anchored(text) else f"{folder}/{text}"
    if UNKNOWN in path and "/../" in (rest := f"{path.rpartition(UNKNOWN)[2]}/"):
        # Nobody knows what `..` climbs out of here, so only the names after it are left.
        path = UNKNOWN + "/" + rest.rpartition("/../")[2]
    return posixpath.normpath("/" + path.lstrip("/") if path.startswith("//") else path)


def resolve(
    workspace: Workspace, folder: str, text: str, *, follow: bool = True
) -> tuple[str, Kind | None]:
    """The real path that `text` names from a resolved `folder`, and what is there.

    Dangling links are followed too. With `follow` false, a link at the very end is not.
    """
    if windows := workspace.windows:
        text = portable(text, folder, workspace.temp)
    if text.startswith(UNKNOWN) or (UNKNOWN in folder and not text.startswith("/")):
        return join(folder, text), None
    path = "" if text.startswith("/") else folder.rstrip("/")
    pending = text.split("/")[::-1]
    missing: list[str] = []
    kind: Kind | None = "folder"
    links, may_climb = 0, ".." in text
    while pending:
        name = pending.pop()
        if UNKNOWN in name:
            return join("/", "/".join((path, *missing, name, *reversed(pending)))), None
        if name in {"", ".", ".."}:
            if name == ".." and missing:
                missing.pop()
            elif name == "..":
                path, kind = path.rpartition("/")[0], "folder"
            continue
        if missing:
            missing.append(name)
            continue
        step = f"{path}/{name}"
        found = None if step.startswith(_PER_PROCESS) else workspace.kind(step)
        if found is None:
            if not (links or may_climb):  # nothing lies below it, so the rest is only spelling
                return posixpath.normpath("/".join((step, *pending[::-1]))), None
            missing.append(name)
        elif found == "link" and (follow or pending) and links < _MAX_LINKS:
            links += 1
            target = workspace.link_target(step)
            pending.extend(target.split("/")[::-1])
            path = "" if target.startswith("/") else path
        else:
            path, kind = f"{path}/{workspace.real_name(step)}" if windows else step, found
    return "/".join((path, *missing)) or "/", None if missing else kind
