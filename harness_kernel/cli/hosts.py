"""`harness hosts`"""

import argparse
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from ..hosts.tiers import CRITERIA, NOT_OBSERVED, standing, standings
from ..hosts.tiers_sheet import facts, mark, sheet
from .common import add_json_option, print_json
from .tables import Row, print_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="NAME", help="show this host's evidence and dialect in full"
    )
    add_json_option(parser)


def run(options: argparse.Namespace) -> int:
    if options.name is not None:
        one = sheet(standing(options.name))
        if options.json:
            print_json(one)
        else:
            print("\n".join(_in_full(one)))
    elif options.json:
        print_json([sheet(host) for host in standings().values()])
    else:
        print_table(list(_overview()))
        print("\n`harness hosts NAME` shows a host's evidence and its dialect checklist.")
    return 0


def _overview() -> Iterator[Row]:
    for name, host in standings().items():
        able = " ".join(key for key, value in sheet(host)["capabilities"].items() if value)
        yield {
            "host": name,
            "tier": host.tier,
            "capabilities": able or NOT_OBSERVED,
            NOT_OBSERVED: " ".join(host.missing),
        }


def _in_full(host: Mapping[str, Any]) -> Iterator[str]:
    yield f"{host['title']}: {host['tier']}\n"
    for criterion, tests in host["evidence"].items():
        yield f"{criterion}  {CRITERIA[criterion]}"
        yield from (f"    {test}" for test in tests or [NOT_OBSERVED])
    yield ""
    able = ", ".join(f"{name}: {mark(value)}" for name, value in host["capabilities"].items())
    for title, text in (("Capabilities", able), *facts(host)):
        yield textwrap.fill(text, 100, initial_indent=f"{title:18}", subsequent_indent=" " * 18)
