"""A child process with a deadline, which leaves nothing running behind it."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from attrs import frozen

from ..model.errors import HarnessError, UsageError

_POLL_SECONDS = 0.02
#: Between SIGTERM and SIGKILL.
_GRACE_SECONDS = 2


class OutOfTimeError(HarnessError):
    """A process still ran at its deadline."""


@frozen
class Process:
    """Its output goes to files: a pipe can fill up, or be held open by a grandchild."""

    child: "subprocess.Popen[bytes]"
    stdout: Path
    stderr: Path
    deadline: float

    def lines(self) -> Iterator[bytes]:
        """Its output as it comes, until it ends. Raises `OutOfTimeError`."""
        pieces: list[bytes] = []
        with self.stdout.open("rb") as file:
            ended = False
            while (piece := file.readline()) or not ended:
                self._check_time()
                if not piece and not (ended := self.child.poll() is not None):
                    time.sleep(_POLL_SECONDS)
                pieces += filter(None, [piece])
                if piece.endswith(b"\n"):
                    yield b"".join(pieces)
                    pieces.clear()
        if pieces:
            yield b"".join(pieces)

    def wait(self) -> int:
        """Its exit status. Raises `OutOfTimeError`."""
        while self.child.poll() is None:
            self._check_time()
            time.sleep(_POLL_SECONDS)
        return self.child.returncode

    def _check_time(self) -> None:
        if time.monotonic() > self.deadline and self.child.poll() is None:
            raise OutOfTimeError


def tail(file: Path, size: int) -> str:
    with file.open("rb") as stream:
        left_out = stream.seek(max(0, file.stat().st_size - size))
        text = stream.read(size).decode(errors="replace").strip()
    return f"[{left_out:,} bytes left out]\n{text}" if left_out else text


@contextmanager
def started(
    command: Sequence[str],
    folder: Path,
    timeout: float,
    *,
    stdin: str | None = "",
    env: Mapping[str, str] | None = None,
    one_output: bool = False,
) -> Iterator[Process]:
    """In a session of its own. `env` adds variables, and with `stdin` None it has a pipe."""
    if sys.platform == "win32":
        raise UsageError("running an agent needs process groups; on Windows, use WSL")
    with tempfile.TemporaryDirectory(prefix="harness-") as scratch:
        given, out, err = (Path(scratch, name) for name in ("in", "out", "err"))
        given.write_text(stdin or "", "utf-8", "backslashreplace")
        with (
            given.open("rb") as source,
            out.open("ab") as stdout,
            err.open("ab") as stderr,
            subprocess.Popen(
                command,
                bufsize=0,
                cwd=folder,
                env={**os.environ, "PWD": str(folder), **(env or {})},
                stdin=subprocess.PIPE if stdin is None else source,
                stdout=stdout,
                stderr=stdout if one_output else stderr,
                start_new_session=True,
            ) as child,
        ):
            try:
                yield Process(child, out, err, time.monotonic() + timeout)
            finally:
                _end(child)


def _end(child: "subprocess.Popen[bytes]") -> None:
    groups = {child.pid, *(_groups_below(child.pid) if child.poll() is None else ())}
    try:
        _signal(groups, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            child.wait(_GRACE_SECONDS)
    finally:
        _signal(groups, signal.SIGKILL)


def _signal(groups: set[int], number: int) -> None:
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)


def _groups_below(pid: int) -> Iterator[int]:
    """The process groups of its descendants: the CLIs give each command one of its own."""
    children = defaultdict(list)
    with suppress(OSError):
        listing = ["ps", "-A", "-o", "ppid=", "-o", "pid=", "-o", "pgid="]
        for line in subprocess.run(listing, capture_output=True).stdout.splitlines():
            parent, child, group = map(int, line.split())
            children[parent].append((child, group))
    family = [pid]
    while family:
        for child, group in children.pop(family.pop(), ()):
            family.append(child)
            yield group
