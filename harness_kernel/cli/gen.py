"""`harness gen`"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..dialects.protocol import Protocol
from ..dialects.table import protocol, protocols
from ..hosts import gen
from ..hosts.detection import hooked_hosts
from ..hosts.wiring import hook_of, is_portable
from ..ports.store import find_root
from .common import add_hosts_option, add_json_option, print_json, project


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="write nothing; show drift as a diff")
    form = parser.add_mutually_exclusive_group()
    form.add_argument(
        "--shared",
        action=argparse.BooleanOptionalAction,
        help="write the portable form, to commit (default: as last time, and at first local)",
    )
    form.add_argument(
        "--remove", action="store_true", help="take the hooks and skills out, by default of all"
    )
    add_hosts_option(parser, "the policy's hosts")
    add_json_option(parser)


def run(options: argparse.Namespace) -> int:
    if options.remove:  # without the policy, which may be broken
        root, hosts = find_root(), []
        names = options.host or [name for name, host in protocols().items() if host.hook]
        files = [f for name in dict.fromkeys(names) for f in gen.removals(root, protocol(name))]
    else:
        root, policy = project()
        hosts = hooked_hosts(root, policy, options.host)
        files = [f for h in hosts for f in gen.outputs(root, policy, h, shared=options.shared)]
    drifted = [file for file in files if file.drifted]
    changed = [host for host in hosts if any(file.host == host.name for file in drifted)]
    if not options.check:
        gen.write(root, files)
    if options.json:
        changes = [{"host": f.host, "file": f.name, "diff": f.diff()} for f in drifted]
        trust = {host.name: step for host in changed if (step := hook_of(host).trust)}
        print_json({"drifted" if options.check else "written": changes, "trust": trust})
    elif not drifted:
        print("Nothing is installed." if options.remove else "The generated files are up to date.")
    elif options.check:
        print(
            *(file.diff() for file in drifted), "Run it without --check to write these.", sep="\n\n"
        )
    else:
        print(*_report(root, drifted, changed), sep="\n")
    return int(options.check and bool(drifted))


def _report(root: Path, files: Sequence[gen.Output], hosts: Sequence[Protocol]) -> Iterator[str]:
    ignored = gen.ignored(root, files)
    for file in files:
        verb = "removed" if file.new is None else "wrote"
        yield f"{file.host}: {verb} {file.name}{' (ignored by git)' * (file.name in ignored)}"
    shared = [
        name
        for host in hosts
        for name, command in gen.installed_commands(root, host).items()
        if is_portable(command)
    ]
    if shared:
        yield f"Commit {', '.join(shared)}."
        if hidden := [name for name in shared if name in ignored]:
            yield f"Git ignores {', '.join(hidden)}: change .gitignore, or no clone is guarded."
        yield "Everyone needs `harness` on their host's PATH, or the hook blocks every call."
    for host in hosts:
        if step := hook_of(host).trust:
            yield f"Still to do in {host.name}: {step}"
    if hosts:
        yield "Then run `harness doctor`."
