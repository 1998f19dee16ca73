"""`harness init`"""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from ..auditing.baseline import Baseline
from ..auditing.review import update, was_ever_committed
from ..dialects.table import protocol
from ..hosts.detection import detected_hosts, mcp_servers
from ..hosts.starter import starter_policy
from ..model.policy import LOCK_FILE, POLICY_FILE
from ..ports.files import write_atomically
from ..ports.machine import Machine
from ..ports.plan_files import locate
from ..runtime.loading import guard_for
from ..runtime.trust import choose
from .common import add_hosts_option, own_folder


def configure(parser: argparse.ArgumentParser) -> None:
    add_hosts_option(parser, "those that the project uses")


def run(options: argparse.Namespace) -> int:
    root = own_folder()
    named = [protocol(name).name for name in dict.fromkeys(options.host)]
    # So that `audit --base` passes the very change that brings the guard in.
    reason = None if was_ever_committed(root) else "This is the project's first policy."
    if _is_new(policy := root / POLICY_FILE):
        _write_policy(policy, named or detected_hosts(root))
        reason = "The project's agents used these tools before it had a guard."
    elif named:
        print("It is not changed by --host: edit its `hosts`.")
    # A file that is kept must be sound, or the next steps fail.
    guard = guard_for(root, is_chosen=True, alone=True)
    if _is_new(lock := root / LOCK_FILE):
        update(guard, lock, reason, base=None)
        print(f"Wrote {lock}. Commit it with {POLICY_FILE}.")
    else:
        Baseline.load(lock)
    choose(Machine.of(os.environ), root)
    print("Next, `harness gen` installs the hooks and `pytest --harness-floor` tests the guard.")
    return 0


def _write_policy(file: Path, hosts: Sequence[str]) -> None:
    servers, faults = mcp_servers(file.parent)
    has_plan = locate(file.parent).exists()
    write_atomically(file, starter_policy(hosts, servers, has_plan=has_plan).encode())
    print(f"Wrote {file} for {', '.join(hosts)}.")
    if servers:
        print(f"It lists these MCP servers in `floor.admit`: {', '.join(servers)}.")
    for fault in faults:
        print(f"{fault}; its MCP servers are not in `floor.admit`.")


def _is_new(path: Path) -> bool:
    if exists := os.path.lexists(path):
        print(f"Kept {path}.")
    return not exists
