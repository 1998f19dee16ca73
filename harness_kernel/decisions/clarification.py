"""The task clarification: what is settled about a task, and what is still open."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from attrs import evolve, field, frozen

from . import documents
from .documents import FilePath, blanks, refuse
from .outcomes import Answered, Cancelled, HumanRequired
from .questions import LIST_TARGETS, RISKS, Answer, Question, Risk, folded

_NOT_BLANK = ("source_task", "clarified_task", "success_definition", "task_input_hash")


@frozen
class Constraints:
    hard: tuple[str, ...] | None = None
    soft: tuple[str, ...] | None = None


@frozen
class Grounding:
    repo_mentions: tuple[str, ...] | None = None
    urls: tuple[str, ...] | None = None
    tools_used: tuple[str, ...] | None = None
    summary: str | None = None


@frozen(kw_only=True)
class Clarification:
    schema_version: Literal["1.0.0"]
    status: Literal["draft", "needs_user", "ready"]
    source_task: str
    clarified_task: str
    success_definition: str
    task_input_hash: str
    in_scope: tuple[str, ...]
    out_of_scope: tuple[str, ...]
    acceptance_checks_draft: tuple[str, ...]
    assumptions: tuple[str, ...]
    risk_level: Risk
    unresolved_questions: tuple[str, ...]
    clarification_rounds: int
    constraints: Constraints | None = None
    evidence_refs: tuple[str, ...] | None = None
    grounding: Grounding | None = None
    #: Other programs stamp this. It is kept, and never taken as proof of a human.
    user_engagement: Mapping[str, str] | None = field(default=None, hash=False)

    @classmethod
    def load(cls, path: FilePath) -> Clarification:
        """Read a YAML or JSON file, or raise `DecisionError`."""
        return cls.from_data(documents.load(path), name=str(path))

    @classmethod
    def from_data(cls, data: object, *, name: str = "clarification") -> Clarification:
        task = documents.typed(data, cls, name)
        faults = list(blanks({key: getattr(task, key) for key in _NOT_BLANK}))
        if not task.acceptance_checks_draft:
            faults.append("acceptance_checks_draft: give at least one")
        if task.clarification_rounds < 0:
            faults.append("clarification_rounds: this cannot be negative")
        refuse(name, faults)
        return task

    def save(self, path: FilePath) -> None:
        """Write the file atomically."""
        documents.save(path, self)

    def merged(self, outcome: Answered | Cancelled | HumanRequired) -> Clarification:
        """A copy that holds the answers. Any other outcome changes nothing."""
        if not isinstance(outcome, Answered):
            return self
        task = self
        for question in outcome.request.questions:
            if answer := outcome.answers.get(question.id):
                task = _with_answer(task, question, answer, outcome.defaulted)
        return evolve(
            task,
            status="needs_user" if task.unresolved_questions else task.status,
            clarification_rounds=task.clarification_rounds + 1,
        )


def _with_answer(
    task: Clarification, question: Question, answer: Answer, defaulted: bool
) -> Clarification:
    # The format has no place for ids, so a line carries its question's id in front.
    tag = f"[{question.id}] "
    names = folded(question.id), folded(question.title)
    notes = [tag + note for note in _notes(question, answer, defaulted)]
    changes: dict[str, Any] = {
        "assumptions": (*(line for line in task.assumptions if not line.startswith(tag)), *notes),
        "unresolved_questions": tuple(
            line
            for line in task.unresolved_questions
            if not line.startswith(tag) and folded(line) not in names
        ),
    }
    if question.target == "risk_level":
        changes[question.target] = RISKS[folded(answer.values[0])]
    elif question.target:
        is_list = question.target in LIST_TARGETS
        changes[question.target] = answer.values if is_list else answer.values[0]
    return evolve(task, **changes)


def _notes(question: Question, answer: Answer, defaulted: bool) -> Iterator[str]:
    """All that an answer says beyond the value that goes to its target."""
    asked = "" if question.id == question.title else f"{question.title} -> "
    descriptions = {option.title: option.description for option in question.options}
    for value in answer.values:
        if description := descriptions.get(value):
            yield f"{asked}{value} ({description})"
        elif not question.target:
            yield f"{asked}{value}"
    if answer.comment:
        yield f"Comment: {answer.comment}"
    if defaulted:
        yield "No human answered; this is the request's default."
