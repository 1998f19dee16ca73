"""The Markdown files beside this module, as prompts."""

from __future__ import annotations

import re

from ..model.errors import UsageError, suggest
from ..plans import Task
from ..ports.prompt_files import FENCE, texts


def names() -> tuple[str, ...]:
    """The names that `contract` takes."""
    return tuple(texts())


def contract(name: str, task: Task | str | None = None) -> str:
    """A contract as a prompt. A task of a plan, or a request in words, goes ahead of its report."""
    if name not in texts():
        raise UsageError(f"there is no contract {name!r}; {suggest(name, names())}")
    source = texts()[name]
    text = source.split(FENCE, 2)[2].lstrip() if source.startswith(FENCE) else source
    if task is None:
        return text
    rules, heading, report = text.partition("\n## Report\n")
    shown = _quoted(task) if isinstance(task, str) else _described(task)
    return f"{rules}\n## Task\n\n{shown}\n{heading}{report}"


def _described(task: Task) -> str:
    """The row, and what its cells are: the table's header is not there to say."""
    facts = {
        "Id": task.id,
        "Phase": task.phase,
        "Title": task.title,
        "Description": task.description,
        "DoD": task.dod or "none is stated",
        "Depends": task.depends,
        "Status": task.status.value,
    }
    lines = (f"- {label}: {' '.join(fact.split())}" for label, fact in facts.items() if fact)
    return "\n".join((f"Line {task.line} of the plan:", "", _quoted(task.raw), "", *lines))


def _quoted(text: str) -> str:
    """In a fence that the text cannot close, so that its headings are not the contract's."""
    fence = "`" + max(["``", *re.findall("`+", text)], key=len)
    return f"{fence}text\n{text.strip()}\n{fence}"
