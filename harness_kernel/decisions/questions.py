"""One question, and what counts as an answer to it."""

import unicodedata
from collections.abc import Iterator
from typing import Literal

from attrs import frozen

from ..model.errors import suggest
from .documents import repeated

MIN_OPTIONS, MAX_OPTIONS = 2, 4

#: The fields of a task clarification that an answer can set.
Target = Literal[
    "clarified_task",
    "success_definition",
    "risk_level",
    "in_scope",
    "out_of_scope",
    "acceptance_checks_draft",
]
LIST_TARGETS = ("in_scope", "out_of_scope", "acceptance_checks_draft")
Risk = Literal["low", "med", "high"]
RISKS: dict[str, Risk] = {"low": "low", "med": "med", "medium": "med", "high": "high"}


def folded(text: str) -> str:
    """Text for comparing, whatever its case or width."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


@frozen
class Option:
    title: str
    description: str | None = None
    recommended: bool = False


@frozen
class Answer:
    """The titles of the chosen options, or else the human's own text."""

    selections: tuple[str, ...] = ()
    text: str | None = None
    comment: str | None = None

    @property
    def values(self) -> tuple[str, ...]:
        """The selections, or the text as the one item."""
        return tuple(self.selections) if self.text is None else (self.text,)


@frozen
class Question:
    id: str
    title: str
    description: str | None = None
    options: tuple[Option, ...] = ()
    allow_multiple: bool = False
    allow_freeform: bool = False
    default: Answer | None = None
    target: Target | None = None


def titles_of(question: Question) -> list[str]:
    return [option.title for option in question.options]


def question_faults(question: Question) -> Iterator[str]:
    """What is wrong with a question. Each fault opens with its key in the request."""
    titles = [folded(title) for title in titles_of(question)]
    if titles and not MIN_OPTIONS <= len(titles) <= MAX_OPTIONS:
        yield f"options: give {MIN_OPTIONS} to {MAX_OPTIONS} options or none, not {len(titles)}"
        return
    if not titles and not question.allow_freeform:
        yield "allowFreeform: with no options and no free text, nobody could answer"
    for title in repeated(titles):
        yield f"options: {title!r} is there twice; give each option its own title"
    if question.target and question.allow_multiple and question.target not in LIST_TARGETS:
        yield f"allowMultiple: {question.target} takes one value"
    if question.target == "risk_level" and not (titles and RISKS.keys() >= set(titles)):
        yield "options: for risk_level the titles are low, med or high; say more in descriptions"
    elif question.target == "risk_level" and question.allow_freeform:
        yield "allowFreeform: risk_level takes no free text"
    if question.default:
        yield from (f"default: {fault}" for fault in answer_faults(question, question.default))


def answer_faults(question: Question, answer: Answer) -> Iterator[str]:
    if answer.text is not None and answer.selections:
        yield "give options or free text, not both"
    if answer.text is not None and not question.allow_freeform:
        yield f"free text is not allowed; {suggest(answer.text, titles_of(question))}"
    if not any(value.strip() for value in answer.values):
        yield "the answer is empty"
    if len(answer.selections) > 1 and not question.allow_multiple:
        yield "choose one option only"
    for title in repeated(answer.selections):
        yield f"{title!r} is chosen twice"
    for title in answer.selections:
        if title not in titles_of(question):
            fix = suggest(title, titles_of(question)) if question.options else "give one text"
            yield f"{title!r} is not an option; {fix}"
