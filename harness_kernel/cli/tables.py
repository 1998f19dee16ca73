"""Rows as a table for people, or as JSON."""

import argparse
import json
from collections.abc import Mapping, Sequence
from datetime import datetime

from ..model.text import visible

Row = Mapping[str, object]


def print_rows(options: argparse.Namespace, data: Row | Sequence[Row], *, empty: str = "") -> None:
    """As JSON if it was asked for, or else as a table."""
    if options.json:
        print(json.dumps(data, indent=2, default=datetime.isoformat))
    elif data:
        print_table([data] if isinstance(data, Mapping) else data)
    else:
        print(empty)


def print_table(rows: Sequence[Row]) -> None:
    """The keys are the headings."""
    lines = [[key.upper() for key in rows[0]], *([*map(_cell, row.values())] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def _cell(value: object) -> str:
    match value:
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case datetime():
            return f"{value.astimezone():%Y-%m-%d %H:%M:%S}"
    return " ".join(visible(str(value)).split())
