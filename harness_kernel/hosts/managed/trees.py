"""Nested tables and lists, as JSON and TOML hold them."""

from collections.abc import Iterator, Mapping
from typing import Any

Keys = tuple[str | int, ...]
Table = dict[str, Any]


def leaves(tree: object, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Each value that holds no other, with the way to it."""
    if tree and isinstance(tree, Mapping | list | tuple):
        for key, value in tree.items() if isinstance(tree, Mapping) else enumerate(tree):
            yield from leaves(value, (*keys, key))
    else:
        yield keys, tree


def spelled(keys: Keys) -> str:
    """As messages name a field: `mcp.servers.docs.command[0]`, always on one line."""
    parts = (f"[{key}]" if isinstance(key, int) else f".{repr(key)[1:-1]}" for key in keys)
    return "".join(parts).removeprefix(".")


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> Table:
    result = dict(base)
    for key, value in over.items():
        both_tables = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        result[key] = merged(base[key], value) if both_tables else value
    return result


def pruned(table: Mapping[str, Any]) -> Table:
    """Without the keys that are `None`, nor the tables that held only those."""
    result = {}
    for key, value in table.items():
        if isinstance(value, Mapping) and value:
            value = pruned(value) or None
        if value is not None:
            result[key] = value
    return result
