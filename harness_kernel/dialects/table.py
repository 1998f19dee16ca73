"""Reads `hosts.toml`."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from ..model.host import Host, Tool


@cache
def built_in_hosts() -> Mapping[str, Host]:
    rows = tomllib.loads(Path(__file__).with_name("hosts.toml").read_text("utf-8"))
    return MappingProxyType({name: _host(name, row) for name, row in rows.items()})


def _host(name: str, row: dict[str, Any]) -> Host:
    tools = {tool: Tool(**keys) for tool, keys in row.pop("tools", {}).items()}
    for kind, names in row.pop("plain_tools", {}).items():
        tools |= dict.fromkeys(names, Tool(kind))
    return Host(name, MappingProxyType(tools), **{key: tuple(value) for key, value in row.items()})
