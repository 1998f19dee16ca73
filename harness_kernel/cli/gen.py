"""`harness gen`"""

import argparse

from ..hosts import gen
from ..hosts.detection import hooked_hosts
from ..hosts.wiring import hook_of
from .common import add_hosts_option, add_json_option, print_json, project


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="write nothing; show drift as a diff")
    parser.add_argument(
        "--shared",
        action=argparse.BooleanOptionalAction,
        help="write the portable form, to commit (default: as last time, and at first local)",
    )
    add_hosts_option(parser, "the policy's hosts")
    add_json_option(parser)


def run(options: argparse.Namespace) -> int:
    root, policy = project()
    hosts = hooked_hosts(root, policy, options.host)
    files = [f for host in hosts for f in gen.outputs(root, policy, host, shared=options.shared)]
    drifted = [file for file in files if file.drifted]
    if not options.check:
        gen.write(root, files)
    steps = {
        host.name: hook_of(host).trust
        for host in hosts
        if hook_of(host).trust and any(file.host == host.name for file in drifted)
    }
    if options.json:
        changes = [{"host": f.host, "file": f.name, "diff": f.diff()} for f in drifted]
        print_json({"drifted" if options.check else "written": changes, "trust": steps})
    elif not drifted:
        print("The generated files are up to date.")
    elif options.check:
        print(*(file.diff() for file in drifted), "Run `harness gen` to write these.", sep="\n\n")
    else:
        for file in drifted:
            verb = "removed" if file.new is None else "wrote"
            print(f"{file.host}: {verb} {file.name}{' (ignored by git)' * file.local}")
        for host, step in steps.items():
            print(f"Still to do in {host}: {step}")
        print("Then run `harness doctor`.")
    return int(options.check and bool(drifted))
