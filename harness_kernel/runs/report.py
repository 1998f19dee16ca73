"""The journal as one HTML page, with no script and nothing to fetch."""

import json
from collections.abc import Sequence
from importlib.resources import files

import jinja2

from ..model.text import visible
from ..ports.store import moment
from . import wording
from .records import RunRecord
from .stats import stats_of

#: Of a longer text, the page shows the start and the end.
MAX_SHOWN = 50_000


def render(project: str, runs: Sequence[RunRecord]) -> str:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["json"] = lambda value, indent=None: json.dumps(
        value, indent=indent, ensure_ascii=False
    )
    environment.filters["time"] = lambda seconds: f"{moment(seconds):%Y-%m-%d %H:%M} UTC"
    page = environment.from_string(files(__package__).joinpath("report.html").read_text("utf-8"))
    return page.render(project=project, runs=runs, stats=stats_of(runs), say=wording)


def _shown(value: object) -> object:
    if type(value) is not str:  # a macro gives a subclass, which is escaped already
        return value
    if (left_out := len(value) - MAX_SHOWN) > 0:
        gap = f"\n[{left_out:,} characters left out; `harness runs show ID --json` has them]\n"
        value = f"{value[: MAX_SHOWN // 2]}{gap}{value[-MAX_SHOWN // 2 :]}"
    return visible(value)
