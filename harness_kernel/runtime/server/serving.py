"""The server. It judges nothing itself: it holds the imported code, and forks workers from it."""

import gc
import json
import math
import os
import pkgutil
import select
import signal
import socket
import time
from contextlib import suppress
from importlib import import_module

from ...dialects.table import protocols
from ...guard.core import Guard
from ...model.policy import Policy
from ...ports import link
from .freshness import JUDGING, Installation
from .worker import Ending, Worker

IDLE_SECONDS = 30 * 60
MOST_WORKERS = 32
#: A call that has waited so long for a worker gets a new one, which stays for a few seconds.
_LONGEST_WAIT = 0.015
_GLANCES = 6
_SPARE_SECONDS = 3.0
_LOOK_EVERY = 1.0
_SAMPLE_POLICY = """
protect.deny = ["a"]
exceptions = [{ rule = "R03", path = "a", reason = "a" }]
rules = [{ id = "a:a", program = "a", reason = "a" }]
"""


def serve(path: str, starting: int, installation: Installation) -> None:
    """Listen at the path until idle, stale or replaced. `starting` holds the folder's lock."""
    identity = link.identity(os.environb)
    folder, name = os.path.split(path)
    if name != link.socket_name(identity) or not link.is_private(folder):
        return
    _warm_up()
    listener = _listen(folder, name)
    inode = os.stat(path).st_ino
    os.close(starting)

    def is_ours() -> bool:
        with suppress(OSError):
            return os.stat(path).st_ino == inode
        return False

    crew = _Crew(Worker(listener, identity, installation))
    while is_ours() and crew.muster():
        if listener in crew.wait([listener], _LOOK_EVERY) and _keeps_waiting(listener):
            crew.reinforce()
    if is_ours():
        os.unlink(path)


def _keeps_waiting(listener: socket.socket) -> bool:
    """Whether a call is there at every glance. At a single one it may have only just come."""
    for _ in range(_GLANCES):
        time.sleep(_LONGEST_WAIT / _GLANCES)
        if not select.select([listener], [], [], 0)[0]:
            return False
    return True


def _warm_up() -> None:
    """Import and compile now what each worker would otherwise, perhaps from a later version."""
    for name in (*JUDGING, "runtime.undo"):
        package = import_module(f"harness_kernel.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    for name in ("harness_kernel.runtime.remedies", "pluggy"):
        import_module(name)
    guard = Guard.in_memory(Policy.parse(_SAMPLE_POLICY))
    for command in ("git status", "cat a | tee b", "rm -r a", "python -c 'print(1)'"):
        json.dumps(guard.check_command(command).as_data())
    protocols()
    gc.freeze()  # so that the collector copies no page of the server's into a worker


def _listen(folder: str, name: str) -> socket.socket:
    """Bind by a short name, since an address has some 100 bytes, and replace any older socket."""
    listener = socket.socket(socket.AF_UNIX)
    os.chdir(folder)
    draft = f".{name}"
    with suppress(FileNotFoundError):
        os.unlink(draft)
    listener.bind(draft)
    os.chmod(draft, 0o600)
    listener.listen(128)
    listener.setblocking(False)
    os.replace(draft, name)
    os.chdir("/")
    return listener


class _Crew:
    """One lasting worker, and spare ones for as long as calls would have to wait."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._lasting: int | None = None
        self._spares: set[int] = set()
        #: Workers watch this pipe, which closes however the server ends.
        self._watched, self._held = os.pipe()
        self._woken, waking = socket.socketpair()
        self._waking = waking
        waking.setblocking(False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(waking.fileno())

    def wait(self, others: list[socket.socket], seconds: float) -> list[socket.socket]:
        """Return those that are ready. It also returns when a worker ends."""
        ready, _, _ = select.select([*others, self._woken], [], [], seconds)
        if self._woken in ready:
            self._woken.recv(256)
        return ready

    def muster(self) -> bool:
        """Replace the lasting worker if it is spent. Return False if the server should leave."""
        for pid in filter(None, (self._lasting, *self._spares)):
            ended, status = os.waitpid(pid, os.WNOHANG)
            if not ended:
                continue
            ending = os.waitstatus_to_exitcode(status)
            if ending == Ending.STALE or (ending == Ending.IDLE and pid == self._lasting):
                return False
            self._spares.discard(pid)
            self._lasting = None if pid == self._lasting else self._lasting
        self._lasting = self._lasting or self._fork(IDLE_SECONDS, math.inf)
        return True

    def reinforce(self) -> None:
        if len(self._spares) < MOST_WORKERS:
            self._spares.add(self._fork(_SPARE_SECONDS, _SPARE_SECONDS))

    def _fork(self, patience: float, lifetime: float) -> int:
        if pid := os.fork():
            return pid
        ending = Ending.SPENT
        try:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            os.close(self._held)
            ending = self._worker.work(self._watched, patience, lifetime)
        finally:
            os._exit(ending)
