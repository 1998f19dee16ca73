"""`harness init`"""

import argparse
from pathlib import Path

from ..dialects.table import protocol
from ..guard.audit import Baseline
from ..guard.core import Guard
from ..hosts.detection import detected_hosts, mcp_servers
from ..hosts.starter import starter_policy
from ..model.policy import POLICY_FILE
from ..ports.files import write_atomically
from .common import add_hosts_option, project


def configure(parser: argparse.ArgumentParser) -> None:
    add_hosts_option(parser, "those that the project uses")


def run(options: argparse.Namespace) -> int:
    root, _ = project()
    hosts = [protocol(name).name for name in options.host] or detected_hosts(root)
    servers = mcp_servers(root)
    if _is_new(root / POLICY_FILE):
        write_atomically(root / POLICY_FILE, starter_policy(hosts, servers).encode())
        print(f"Wrote {root / POLICY_FILE} for {', '.join(hosts)}.")
        if servers:
            print(f"It admits every tool of these MCP servers: {', '.join(servers)}.")
    if _is_new(lock := root / "harness.lock"):
        Baseline.of(Guard.load(root)).save(lock)
        print(f"Wrote {lock}. Commit both files.")
    print("Next, `harness gen` installs the hooks and `pytest --harness-floor` tests the guard.")
    return 0


def _is_new(path: Path) -> bool:
    if exists := path.exists():
        print(f"Kept {path}.")
    return not exists
