"""`ask_user`: who may ask, what happens when nobody is there, and which answers count."""

from collections.abc import Iterator, Mapping
from typing import Protocol

from .documents import refuse, repeated
from .outcomes import Answered, Cancelled, HumanRequired
from .questions import Answer, answer_faults, question_faults
from .request import MAX_QUESTIONS, Request
from .reserved import reserved_subject


class Presenter(Protocol):
    """Puts a request before a human."""

    def present(self, request: Request) -> Mapping[str, Answer] | Cancelled:
        """The answers by question id, without those that were skipped."""


def ask_user(
    request: Request | Mapping[str, object], presenter: Presenter | None, *, role: str | None
) -> Answered | Cancelled | HumanRequired:
    """Ask the human. A `presenter` of None says that the run is not interactive.

    Raises `DecisionError` for a request that is not valid, whoever asks and whoever is there, and
    for an answer that the request does not allow.
    """
    if not isinstance(request, Request):
        request = Request.from_data(request)
    refuse("ask_user", _request_faults(request))
    if role != "orchestrator":
        return _human_required(request, f"Only the orchestrator asks the human, not {role!r}.")
    if presenter is None:
        return _by_default(request)
    answers = presenter.present(request)
    if isinstance(answers, Cancelled):
        return answers
    refuse("answer", _faults(request, answers))
    return Answered(request, dict(answers)) if answers else Cancelled("skipped")


def _request_faults(request: Request) -> Iterator[str]:
    """A request that was built by hand is held to the same limits as one that was read."""
    if not 1 <= len(request.questions) <= MAX_QUESTIONS:
        yield f"questions: ask 1 to {MAX_QUESTIONS} at a time, not {len(request.questions)}"
    for id in repeated(question.id for question in request.questions):
        yield f"questions: two have the id {id!r}; give each its own `id`"
    for index, question in enumerate(request.questions):
        yield from (f"questions[{index}].{fault}" for fault in question_faults(question))


def _human_required(request: Request, reason: str) -> HumanRequired:
    return HumanRequired(reason, tuple(question.title for question in request.questions))


def _by_default(request: Request) -> Answered | HumanRequired:
    answers = {}
    for question in request.questions:
        if question.default is None:
            why = f"{question.id!r} declares no default"
        elif subject := reserved_subject(request, question):
            why = f"{question.id!r} is about {subject}, which no default decides"
        else:
            answers[question.id] = question.default
            continue
        return _human_required(request, f"No human is there, and {why}.")
    return Answered(request, answers, defaulted=True)


def _faults(request: Request, answers: Mapping[str, Answer]) -> Iterator[str]:
    questions = {question.id: question for question in request.questions}
    yield from (f"{id}: no such question was asked" for id in answers if id not in questions)
    for id, question in questions.items():
        if id in answers:
            yield from (f"{id}: {fault}" for fault in answer_faults(question, answers[id]))
            if answers[id].comment and not request.allow_comment:
                yield f"{id}: the request does not allow a comment"
        elif not request.allow_skip:
            yield f"{id}: the request does not allow a question to be skipped"
