"""The one place that starts git."""

import os
import select
import time
from collections.abc import Mapping, Sequence

from ..model.errors import HarnessError

_PROGRAM = "git.exe" if os.name == "nt" else "git"
_CAN_SPAWN = hasattr(os, "posix_spawn") and hasattr(select, "poll")
_SIGKILL = 9  # as POSIX numbers it. The module `signal` is slow to load
_PIPE_SIZE = 1 << 16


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


def ask(folder: str, args: Sequence[str], environ: Mapping[str, str], timeout: float) -> bytes:
    """Like `git`, for a question with no input, whose refusal needs no words.

    A guard asks several for one call, and this takes a third of the work of `subprocess`.
    """
    if not _CAN_SPAWN:
        return git(folder, *args, environ=environ, timeout=timeout)
    try:
        status, printed = _run([_program(environ), "-C", folder, *args], environ, timeout)
    except (OSError, ValueError) as error:
        raise GitError(f"cannot run git in {folder}: {error}") from None
    if status:
        refusal = GitError(f"git {' '.join(args)}: it ended with status {status}")
        refusal.status = status
        raise refusal
    return printed


def _run(argv: list[str], environ: Mapping[str, str], timeout: float) -> tuple[int, bytes]:
    """Return a program's exit status and its output."""
    reader, writer = os.pipe()
    try:
        process = os.posix_spawn(argv[0], argv, environ, file_actions=_streams(writer))
    except BaseException:
        os.close(reader)
        raise
    finally:
        os.close(writer)
    try:
        printed = _read(reader, time.monotonic() + timeout)
    except BaseException:
        os.kill(process, _SIGKILL)
        raise
    finally:
        os.close(reader)
        _, ending = os.waitpid(process, 0)
    return os.waitstatus_to_exitcode(ending), printed


def _streams(output: int) -> list[tuple[object, ...]]:
    return [
        # A spare copy holds the pipe open until the program ends, so the timeout covers the wait.
        (os.POSIX_SPAWN_DUP2, output, 3),
        (os.POSIX_SPAWN_DUP2, output, 1),
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]


def _read(pipe: int, deadline: float) -> bytes:
    waiting, parts = select.poll(), list[bytes]()
    waiting.register(pipe, select.POLLIN)
    while (left := deadline - time.monotonic()) > 0 and waiting.poll(left * 1000):
        if not (part := os.read(pipe, _PIPE_SIZE)):
            return b"".join(parts)
        parts.append(part)
    raise TimeoutError("it took too long")


def _program(environ: Mapping[str, str]) -> str:
    """Git's path. A relative folder on PATH would let a repository supply its own."""
    for folder in filter(os.path.isabs, os.get_exec_path(environ)):
        if os.path.isfile(path := os.path.join(folder, _PROGRAM)) and os.access(path, os.X_OK):
            return path
    raise FileNotFoundError(None, "it is not on PATH")
