"""The one place that starts git."""

import os
from collections.abc import Mapping

from ..model.errors import HarnessError

_PROGRAM = "git.exe" if os.name == "nt" else "git"


class GitError(HarnessError):
    """Git is missing, refused or took too long. The message has its words."""

    #: Its exit status, if it ran to its end.
    status: int | None = None


def git(
    folder: str | os.PathLike[str],
    *args: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    environ: Mapping[str, str] = os.environ,
    timeout: float | None = None,
) -> bytes:
    """What git prints, as bytes, since file names need not be text. `env` adds to `environ`."""
    import subprocess  # a hook that asks git nothing should not pay for it

    variables = {**environ, **(env or {})}
    try:
        done = subprocess.run(
            [_program(variables), *args],
            cwd=folder,
            input=stdin,
            env=variables,
            capture_output=True,
            check=False,
            timeout=timeout,
        )
    except OSError as error:
        raise GitError(f"cannot run git in {folder}: {error.strerror}") from None
    except (ValueError, subprocess.TimeoutExpired) as error:
        raise GitError(f"cannot run git in {folder}: {error}") from None
    if done.returncode:
        refusal = GitError(f"git {' '.join(args)}: {done.stderr.decode(errors='replace').strip()}")
        refusal.status = done.returncode
        raise refusal
    return done.stdout


def _program(environ: Mapping[str, str]) -> str:
    """Git's path. A relative folder on PATH would let a repository supply its own."""
    for folder in filter(os.path.isabs, os.get_exec_path(environ)):
        if os.path.isfile(path := os.path.join(folder, _PROGRAM)) and os.access(path, os.X_OK):
            return path
    raise FileNotFoundError(None, "it is not on PATH")
