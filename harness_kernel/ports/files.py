"""Writing a user's file so that a crash or a reader never meets half of it."""

import os
import shutil
from pathlib import Path

from ..model.errors import ConfigError


def write_atomically(path: Path, content: bytes) -> None:
    """Makes the folder if need be. A link stays a link, and a file keeps its mode."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ConfigError(f"{path}: cannot write the file: {error.strerror}") from None
