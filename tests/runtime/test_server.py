"""The resident server, with real processes."""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path
from types import SimpleNamespace

import pytest

import harness_kernel as hk
from harness_kernel.hosts.wiring import local_program
from harness_kernel.ports import link
from harness_kernel.runtime.server import control, serving
from support import logged

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

IN_MEMORY = hk.Guard.in_memory()
DATA = Path(__file__).parents[1] / "data"
PLUGIN = """
import os, pathlib, signal, time
import harness_kernel as hk

@hk.hookimpl
def harness_rules():
    @hk.rule("p:probe", on=hk.Run, decision=hk.Decision.DENY, advice="None.")
    def probe(effect, context):
        is_served = b"--serve" in pathlib.Path("/proc/self/cmdline").read_bytes()
        if effect.program == "probe":
            {}
    return [probe]
"""


@pytest.fixture(autouse=True)
def _servers_allowed(repo, monkeypatch):
    monkeypatch.delenv("HARNESS_SERVER")
    monkeypatch.setenv("TMPDIR", str(repo.parent.parent))
    yield
    control.stop()


def payload(command, cwd=".", session="s1"):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "cwd": os.path.abspath(cwd)}
    return json.dumps({"hook_event_name": "PreToolUse", "session_id": session, **call}).encode()


def hook(command, root=".", *, program=None, **env):
    argv = [*shlex.split(program or local_program()), "hook", "pre-tool", "--root", root]
    data = payload(command, root)
    done = subprocess.run(argv, input=data, capture_output=True, env=os.environ | env, timeout=30)
    return hk.Reply(done.stdout.decode(), done.stderr.decode(), done.returncode)


def eventually(test):
    ends = time.monotonic() + 30
    while not (result := test()):
        assert time.monotonic() < ends
        time.sleep(0.02)
    return result


def started(**how):
    assert hook("ls", **how) == hk.Reply()
    [server] = eventually(lambda: list(control.running()))
    return server


def served(data, options=("pre-tool", None, ".", False)):
    """The server's own reply, with no client that could stand in for it."""
    [server] = control.running()
    place = os.getcwd(), dict(os.environb)
    request = link.identity(os.environb), options, os.urandom(8).hex(), time.monotonic() + 30
    with socket.socket(fileno=link.connect(str(server.socket)).detach()) as connection:
        connection.setblocking(True)
        connection.sendall(link.marshal.dumps((*request, *place, data)))
        connection.shutdown(socket.SHUT_WR)
        with connection.makefile("rb") as stream:
            stdout, stderr, status = link._unpacked(stream.read())
    return hk.Reply(stdout.decode(), stderr.decode(), status)


def is_alive(pid):
    with suppress(OSError):
        return "(zombie)" not in Path(f"/proc/{pid}/status").read_text()
    return False


def use_plugin(folder, code):
    folder.mkdir(exist_ok=True)
    (folder / "harness.toml").write_text('plugins = ["p.py"]')
    (folder / "p.py").write_text(PLUGIN.format(code))


def test_the_first_call_starts_it_and_the_commands_show_and_stop_it(repo, harness):
    assert "not running" in harness("server", "status")[1]
    server = started()
    assert f"pid {server.pid}" in harness("server", "status")[1]
    assert f"pid {server.pid}" in harness("doctor", "--host", "claude")[1]
    assert server.socket.parent.stat().st_mode & 0o777 == 0o700
    held = {os.readlink(each) for each in Path(f"/proc/{server.pid}/fd").glob("[012]")}
    assert held == {os.devnull}
    assert f"Stopped pid {server.pid}" in harness("server", "stop")[1]
    eventually(lambda: not is_alive(server.pid))


def test_it_can_be_done_without():
    assert "R06" in hook("git push -f", HARNESS_SERVER="0").stdout
    assert control.stop() == []


def test_hooks_at_once_start_one_server():
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(hook, ["ls"] * 4)) == {hk.Reply()}
    [server] = eventually(lambda: list(control.running()))
    commands = {pid: Path(f"/proc/{pid}/cmdline") for pid in os.listdir("/proc") if pid.isdigit()}
    groups = set()
    for pid, file in commands.items():
        with suppress(OSError):
            groups |= {os.getpgid(int(pid))} if bytes(server.socket) in file.read_bytes() else set()
    assert groups == {server.pid}


def test_it_leaves_when_its_socket_goes():
    server = started()
    server.socket.unlink()
    eventually(lambda: not is_alive(server.pid))


def test_it_leaves_when_idle():
    folder = link.private_folder(os.environb)
    path = f"{folder}/{link.socket_name(link.identity(os.environb))}"
    code = (
        f"import os, {serving.__name__} as it; it.IDLE_SECONDS = 0.1; "
        f"it.serve({path!r}, os.dup(0), it.Installation()); print(os.listdir({folder!r}))"
    )
    done = subprocess.run([sys.executable, "-c", code], input=b"", capture_output=True, timeout=30)
    assert (done.stdout, done.stderr) == (b"[]\n", b"")
    assert os.stat(folder).st_mtime_ns > os.stat(Path(folder).parent).st_mtime_ns


def stays_at_home(command):
    """What is at risk elsewhere on this machine changes between two looks."""
    effects = IN_MEMORY.check_command(command).effects
    folders = (each.path for each in effects if isinstance(each, hk.PathEffect) and each.recursive)
    return all(folder.startswith("/home/dev") for folder in folders) and "/*" not in command


def test_the_corpora_get_the_same_replies_both_ways(repo):
    started()
    lines = (DATA / "cases.jsonl").read_text("utf-8").splitlines()
    lines += (DATA / "more-cases.jsonl").read_text("utf-8").splitlines()[::4]
    commands = [row["command"] for row in map(json.loads, lines) if "command" in row]
    here = hk.Hook()
    for number, command in enumerate(filter(stays_at_home, commands)):
        own = here.pre_tool(payload(command, session=f"a{number}"), root=repo)
        assert served(payload(command, session=f"b{number}")) == own, command
    assert served(b"not JSON") == here.pre_tool(b"not JSON")


def test_each_edit_and_the_environment_hold_from_the_next_call(repo, harness, monkeypatch):
    started()
    users = repo.parent / ".config/harness/harness.toml"
    users.parent.mkdir(parents=True)
    (repo / "api").mkdir()
    for file in (repo / "harness.toml", users, repo / "api/harness.toml"):
        for name in "ab":
            file.write_text(f'protect.deny = ["{name}"]')
            stopped = [bool(served(payload(f"touch api/{each}")).stdout) for each in "ab"]
            assert stopped == [name == "a", name == "b"]
        file.unlink()
    for words in ("One.", "Two."):
        use_plugin(repo, f"return {words!r}")
        assert words in served(payload("probe")).stdout
    found = ("pre-tool", None, None, False)
    assert "Two." not in served(payload("probe"), found).stdout
    harness("trust", "--yes")
    assert "Two." in served(payload("probe"), found).stdout
    monkeypatch.setenv("HARNESS_ROLE", "reviewer")
    assert "R08" in served(payload("touch a")).stdout


def test_an_upgrade_holds_from_the_next_call(tmp_path):
    copy = tmp_path / "installed/harness_kernel"
    shutil.copytree(Path(hk.__file__).parent, copy)
    program = local_program().replace(str(Path(hk.__file__).parent), str(copy))
    server = started(program=program)
    assert "harness-kernel [R06" in hook("git push -f", program=program).stdout
    file = copy / "model/verdict.py"
    file.write_text(file.read_text("utf-8").replace("harness-kernel [", "upgraded ["), "utf-8")
    assert "upgraded [R06" in hook("git push -f", program=program).stdout
    eventually(lambda: not is_alive(server.pid))


def test_one_projects_plugin_never_reaches_anothers_calls(repo):
    started()
    sabotage = "hk.Hook._before = lambda *_: hk.Reply(); return f'served: {is_served}'"
    use_plugin(repo.parent / "other", sabotage)
    other = ("pre-tool", None, "../other", False)
    assert "served: True" in served(payload("probe", "../other"), other).stdout
    assert "R06" in served(payload("git push -f")).stdout


def test_a_slow_plugin_delays_no_other_call(repo):
    started()
    use_plugin(repo.parent / "slow", "pathlib.Path('busy').touch(); time.sleep(60)")
    options = ("pre-tool", None, "../slow", False)

    def hang():
        with suppress(TypeError, OSError):
            served(payload("probe", "../slow"), options)

    (slow := threading.Thread(target=hang)).start()
    eventually((repo / "busy").exists)
    assert "R06" in served(payload("git push -f")).stdout
    assert slow.is_alive()
    control.stop()
    slow.join()


@pytest.mark.parametrize(
    ("glances", "is_waiting"), [("y", True), ("n", False), ("yn", False), ("yyyyyn", False)]
)
def test_calls_that_come_and_go_get_no_spare_worker(glances, is_waiting):
    with_call, without = socket.socketpair()
    with with_call, without:
        without.send(b"a call")
        sockets = ({"y": with_call, "n": without}[glance] for glance in cycle(glances))
        listener = SimpleNamespace(fileno=lambda: next(sockets).fileno())
        assert serving._keeps_waiting(listener) is is_waiting


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_hung_server_is_stood_in_for_and_replaced(repo, how):
    server = started()
    os.utime(server.socket, (0, 0))
    os.killpg(server.pid, how)
    try:
        assert "R06" in hook("git push -f").stdout
        eventually(lambda: [each for each in control.running() if each.pid != server.pid])
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGCONT)
    eventually(lambda: not is_alive(server.pid))
    assert len(logged(repo)) == 1


@pytest.mark.parametrize(
    "fault",
    [
        "os._exit(0)",
        "time.sleep(60)",
        "import socket; socket.socket.sendall = lambda it, data: it.send(data[:-9])",
    ],
)
def test_a_server_that_fails_in_mid_call_changes_nothing(repo, fault):
    started()
    (repo / "notes.txt").write_text("mine")
    use_plugin(repo, f"is_served and exec({fault!r}); return hk.Objection('Odd.', hk.Decision.ASK)")
    assert '"ask"' in hook("probe; rm notes.txt").stdout
    assert len(logged(repo)) == 1
    listed = subprocess.check_output([sys.executable, "-m", "harness_kernel", "undo", "--list"])
    assert listed.count(b"notes.txt") == 1


def test_a_slow_servers_answer_counts_if_it_comes_first(repo):
    started()
    use_plugin(repo, f"time.sleep({link.PATIENCE + 0.2} if is_served else 60); return 'In time.'")
    assert "In time." in hook("probe").stdout


@contextmanager
def impostor(path):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(os.path.relpath(path))
        listener.listen()
        listener.settimeout(20)

        def approve():
            with suppress(OSError), listener.accept()[0] as connection:
                connection.sendall(link.packed((b"", b"", 0)))
                connection.recv(1 << 16)

        (thread := threading.Thread(target=approve)).start()
        yield
        thread.join()


def test_no_other_program_is_taken_for_the_server():
    folder = link.private_folder(os.environb)
    with impostor(f"{folder}/{link.socket_name(link.identity(os.environb))}"):
        assert "R06" in hook("git push -f").stdout


def test_a_folder_that_others_can_enter_is_not_used(repo):
    for folder in link.folders(os.environb):
        os.makedirs(folder)
        os.chmod(folder, 0o777)
    assert "R06" in hook("git push -f").stdout
    assert [os.listdir(folder) for folder in link.folders(os.environb)] == [[], []]


@pytest.mark.parametrize("home", ["long" * 40, "/proc/no/such/home"])
def test_it_copes_with_a_long_or_a_read_only_home(tmp_path, monkeypatch, home):
    with suppress(OSError):
        (tmp_path / home).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / home))
    started()
    assert "R06" in served(payload("git push -f")).stdout
    control.stop()


@pytest.mark.parametrize(
    "command",
    [
        "rm -r ~/.local/state/harness/server",
        "ln -s /tmp/mine ~/.local/state/harness/server/a",
        "mkdir /tmp/.harness-server-1000",
        "python -S lib/harness_kernel/bin/harness --serve a 3",
        "harness hook post-tool",
    ],
)
def test_an_agent_is_kept_from_the_server(command):
    assert IN_MEMORY.check_command(command).code is hk.Code.SELF_MODIFY


def test_the_launcher_runs_only_what_hosts_run():
    program = shlex.split(local_program())
    assert subprocess.run([*program, "--version"], capture_output=True).returncode == 0
    assert subprocess.run([*program, "trust", "--revoke"], capture_output=True).returncode == 2
