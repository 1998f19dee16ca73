"""`harness doctor`"""

import argparse

from attrs import asdict

from ..hosts.detection import hooked_hosts
from ..hosts.doctor import Health, examine
from ..hosts.wiring import trust_step
from .common import add_hosts_option, add_json_option, print_json, project


def configure(parser: argparse.ArgumentParser) -> None:
    add_hosts_option(parser, "the policy's hosts")
    add_json_option(parser)


def run(options: argparse.Namespace) -> int:
    root, policy = project()
    hosts = hooked_hosts(root, policy, options.host)
    results = [examine(root, host, enforce=policy.enforce) for host in hosts]
    if options.json:
        print_json([asdict(health) | {"last_verdict": _when(health)} for health in results])
    else:
        for host, health in zip(hosts, results, strict=True):
            print(
                f"{health.host}: {health.problem or 'ok'}",
                f"  installed     {health.installed or 'no'}",
                f"  starts        {'yes' if health.starts else 'no'}",
                f"  denies        {'yes' if health.denies else 'no'}",
                f"  last verdict  {_when(health) or 'never'}",
                sep="\n",
            )
            if not (health.problem or health.last_verdict):
                trust = trust_step(host, [health.installed or ""])
                steps = trust, f"Have {host.about.title} run a tool, and look again."
                print("  next         ", *filter(None, steps))
    return int(any(health.problem for health in results))


def _when(health: Health) -> str | None:
    return health.last_verdict.isoformat(timespec="seconds") if health.last_verdict else None
