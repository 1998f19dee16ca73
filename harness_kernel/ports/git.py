"""The one place that starts git."""

import os
import subprocess
from collections.abc import Mapping

from ..model.errors import HarnessError


class GitError(HarnessError):
    """Git is missing, or refused. The message has its words."""


def git(
    folder: str | os.PathLike[str],
    *args: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
) -> bytes:
    """What git prints, as bytes, since file names need not be text. `env` adds variables."""
    try:
        done = subprocess.run(
            ["git", *args],
            cwd=folder,
            input=stdin,
            env={**os.environ, **(env or {})},
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise GitError(f"cannot run git in {folder}: {error.strerror}") from None
    if done.returncode:
        raise GitError(f"git {' '.join(args)}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
