"""Which projects the user trusts. The records lie outside every repository."""

import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Literal

from ..model.errors import ConfigError
from ..model.policy import POLICY_FILE
from ..ports.files import write_atomically
from ..ports.machine import Machine
from ..ports.plugins import source_of
from ..ports.projects import in_main_tree
from .sources import Sources

#: "chosen" lasts through edits; "pinned" is for this very content, and "edited" is what is left.
Standing = Literal["chosen", "pinned", "edited", "unknown"]
_FORMAT = 1


def choose(machine: Machine, folder: Path) -> None:
    """Trust the policy in the folder, whatever it comes to say: the user has set it up.

    Another repository that takes its place is trusted only with the policy as it is now.
    """
    digest = None
    with suppress(ConfigError):
        digest = digest_of(folder, Sources())
    _write(machine, folder, digest, chosen=_birthmark(machine, folder))


def pin(machine: Machine, folder: Path, digest: str) -> None:
    """Trust the policy in the folder for as long as it has this digest."""
    _write(machine, folder, digest, chosen=None)


def revoke(machine: Machine, folder: Path) -> bool:
    """Return whether there was any trust to end."""
    record = _record(machine, folder)
    existed = record.exists()
    record.unlink(missing_ok=True)
    return existed


def standing(machine: Machine, folder: Path, sources: Sources) -> Standing:
    try:
        record = json.loads(sources.optional(_record(machine, folder)) or "")
        is_readable = record["format"] == _FORMAT
        pinned, chosen = (record["digest"], record["chosen"]) if is_readable else ("", None)
    except (ConfigError, ValueError, LookupError, TypeError):
        return "unknown"
    if chosen is not None and chosen == _birthmark(machine, folder):
        return "chosen"
    with suppress(ConfigError):
        if pinned == digest_of(folder, sources):
            return "pinned"
    return "edited" if chosen is None else "unknown"


def digest_of(folder: Path, sources: Sources) -> str:
    """Digest a folder's policy, its bases and plugins, running none. Raises `ConfigError`."""
    file = folder / POLICY_FILE
    policy = sources.policy(file)
    plugins = (source_of(name, folder) for name in policy.plugins)
    files = (file, *(base.source for base in policy.bases), *plugins)
    parts = [sources.optional(file) or b"" if file else b"" for file in files]
    return sha256(b"".join(sha256(part).digest() for part in parts)).hexdigest()


def _birthmark(machine: Machine, folder: Path) -> int:
    """Tell the repository from a later one at its path, by a file that git writes only once."""
    main = in_main_tree(folder, machine)
    for each in (main, *main.parents):
        if os.path.lexists(git := each / ".git"):
            with suppress(OSError):
                return (git if git.is_file() else git / "description").stat().st_mtime_ns
            break
    return 0


def _write(machine: Machine, folder: Path, digest: str | None, *, chosen: int | None) -> None:
    record = {"format": _FORMAT, "folder": str(folder), "digest": digest, "chosen": chosen}
    try:
        machine.state.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"{machine.state}: cannot make the folder: {error.strerror}") from None
    write_atomically(_record(machine, folder), json.dumps(record).encode())


def _record(machine: Machine, folder: Path) -> Path:
    """A repository's work trees share one record."""
    name = sha256(os.fsencode(in_main_tree(folder, machine))).hexdigest()
    return machine.state / "trust" / f"{name}.json"
