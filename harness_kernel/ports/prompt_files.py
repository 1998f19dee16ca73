"""The Markdown files of the prompt pack. `gen` installs them without loading the plans' reader."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

#: What stands before and after a skill's front matter.
FENCE = "---\n"
_FOLDER = Path(__file__).parents[1] / "prompts"


@cache
def texts() -> Mapping[str, str]:
    return {file.stem: file.read_text("utf-8") for file in sorted(_FOLDER.glob("*.md"))}


def skills() -> Mapping[str, str]:
    """Each skill's folder name, such as `harness-plan`, and the text of its SKILL.md."""
    return {f"harness-{name}": text for name, text in texts().items() if text.startswith(FENCE)}
