"""Windows paths in the form that the core uses: `C:\\Users\\dev` is `/c:/Users/dev`.

A share, `\\\\server\\share`, is `/unc:/server/share`, and a key of the registry is `/hklm:/...`.
"""

import posixpath
import re
from collections.abc import Mapping

from .words import UNKNOWN

# These are compiled on first use, which on other systems never comes.
_DRIVE = r"(?i)/?([a-z]|unc|hk[a-z]{1,2}):(?:(/)|\Z)|([a-z]):()"
_RAW_DISK = r"(?i)//[.?]/(?:physicaldrive|harddisk|globalroot/device/harddisk|[a-z]:\Z)"
_THIS_MACHINE = r"(?i)\A//(?:localhost|127\.0\.0\.1)/([a-z])\$(?=/|\Z)"
_MOUNTED_DRIVE = r"(?i)\A(?:/cygdrive|/mnt)?/([a-z])(?:/|\Z)"
#: Git Bash has these at its own root. Any other `/name` is on the current drive.
_GIT_BASH = ("", "bin", "dev", "etc", "home", "mingw64", "opt", "proc", "usr", "var")
_DEVICES = {"nul": "/dev/null", "nul:": "/dev/null", "con": "/dev/tty"}


def drive_of(path: str) -> str:
    """`/c:` for a path on that drive, `/unc:/server/share` on a share, and else nothing."""
    names = path.split("/", 4)
    if len(names) < 2 or names[0] or not names[1].endswith(":"):
        return ""
    return "/".join(names[: 4 if names[1] == "unc:" else 2])


def portable(text: str, folder: str = "", temp: str = "") -> str:
    """Any spelling of a path, in the core's form. A relative one may stay relative.

    Git Bash's spellings count only if the temp folder is on a drive.
    """
    path = text.replace("\\", "/")
    if device := _DEVICES.get(path.lower().removeprefix("//./")):
        return device
    if re.match(_RAW_DISK, path):
        return "/dev/disk/" + path[4:].rstrip(":")
    path = re.sub(r"(?i)\A/[/?][.?]/(unc/)?", lambda match: "//" if match[1] else "", path)
    path = re.sub(_THIS_MACHINE, r"\1:/", path)
    if drive_of(temp) and text.startswith("/"):
        path = re.sub(_MOUNTED_DRIVE, r"\1:/", path)
        path = temp + path[4:] if f"{path}/".startswith("/tmp/") else path

    drive, here = "", drive_of(folder)
    if match := re.match(_DRIVE, path):
        drive, path = f"/{(match[1] or match[3]).lower()}:", path[match.end() :]
        if drive == here and not match[2] and not text.startswith("/"):  # `C:name`
            drive, path = "", path or "."
        else:
            path = f"/{path}"
    elif re.match(r"//[^/]", path) and (drive_of(temp) or text.startswith("\\")):
        drive, path = "/unc:", path[1:]
    elif path[:1] == "/" and (text[0] == "\\" or path.split("/")[1] not in _GIT_BASH):
        drive = here
    path = drive + "/".join(map(_plain_name, path.split("/")))
    return _without_parents(path, folder) if ".." in path else path


def _plain_name(name: str) -> str:
    """Windows drops trailing dots and spaces, and `name:stream` is a part of the file `name`."""
    return name if name in (".", "..") else name.partition(":")[0].rstrip(". ") or name


def _without_parents(path: str, folder: str) -> str:
    """Windows takes `..` from the spelling, before any link, and stops at the drive's root."""
    whole = path if path.startswith("/") else f"{folder}/{path}"
    if UNKNOWN in whole or not (drive := drive_of(whole)):
        return path
    rest = posixpath.normpath("/" + whole[len(drive) :].lstrip("/"))
    return drive + rest.rstrip("/") + "/" * path.endswith("/")


def native(path: str) -> str:
    """A path of the core's form as Windows writes it. One that is on no drive stays as it is."""
    if not drive_of(path):
        return path
    drive, _, rest = path[1:].partition("/")
    return (f"//{rest}" if drive == "unc:" else f"{drive.upper()}/{rest}").replace("/", "\\")


def environment(home: str, temp: str) -> dict[str, str]:
    """The variables that name well-known folders, as Windows sets them by default."""
    return {
        "USERPROFILE": home,
        "HOMEDRIVE": drive_of(home),
        "HOMEPATH": home.removeprefix(drive_of(home)),
        "APPDATA": f"{home}/AppData/Roaming",
        "LOCALAPPDATA": f"{home}/AppData/Local",
        "TEMP": temp,
        "TMP": temp,
        "SYSTEMDRIVE": "C:",
        "SYSTEMROOT": "C:\\Windows",
        "WINDIR": "C:\\Windows",
        "COMSPEC": "C:\\Windows\\System32\\cmd.exe",
        "PROGRAMFILES": "C:\\Program Files",
        "PROGRAMFILES(X86)": "C:\\Program Files (x86)",
        "PROGRAMDATA": "C:\\ProgramData",
        "ALLUSERSPROFILE": "C:\\ProgramData",
        "PUBLIC": "C:\\Users\\Public",
    }


def expand_folder(text: str, variables: Mapping[str, str]) -> str:
    """Replace a leading `~`, `%NAME%` or `$env:NAME`, in a path that no shell has read."""
    match = re.match(r"(?i)(?:~|%([\w()]+)%|\$env:(\w+))(?![^\\/])", text)
    name = (match[1] or match[2] or "USERPROFILE").upper() if match else ""
    return variables[name] + text[match.end() :] if match and name in variables else text
