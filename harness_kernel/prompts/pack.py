"""The Markdown files beside this module."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from ..model.errors import UsageError, suggest

_FENCE = "---\n"


def names() -> tuple[str, ...]:
    """The names that `contract` takes."""
    return tuple(_sources())


def contract(name: str) -> str:
    """A contract as a prompt, with no front matter."""
    if name not in _sources():
        raise UsageError(f"there is no contract {name!r}; {suggest(name, names())}")
    source = _sources()[name]
    return source.split(_FENCE, 2)[2].lstrip() if source.startswith(_FENCE) else source


def skills() -> Mapping[str, str]:
    """Each skill's folder name, such as `harness-plan`, and the text of its SKILL.md."""
    return {f"harness-{name}": text for name, text in _sources().items() if text.startswith(_FENCE)}


@cache
def _sources() -> Mapping[str, str]:
    return {
        file.name.removesuffix(".md"): file.read_text("utf-8")
        for file in sorted(files(__package__).iterdir(), key=lambda file: file.name)
        if file.name.endswith(".md")
    }
