"""How a request ends. Each way has its own type, so that no caller takes silence for an answer."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from attrs import field, frozen

from .documents import as_data
from .questions import Answer
from .request import Request


@frozen
class Outcome:
    status: ClassVar[str]

    def as_data(self) -> dict[str, Any]:
        """As JSON data: the result of the tool call."""
        return {"status": self.status, **as_data(self)}


@frozen
class Answered(Outcome):
    status: ClassVar[str] = "answered"

    request: Request = field(repr=False)
    #: By question id. A question that was skipped is absent.
    answers: Mapping[str, Answer] = field(hash=False)
    #: No human was there, and these are the defaults that the request declared.
    defaulted: bool = False

    def as_data(self) -> dict[str, Any]:
        answers = {id: as_data(answer) for id, answer in self.answers.items()}
        return {"status": self.status, "answers": answers, "defaulted": self.defaulted}

    def __str__(self) -> str:
        lines = [self.status + (" by default" if self.defaulted else "")]
        for id, answer in self.answers.items():
            comment = f" (comment: {answer.comment})" if answer.comment else ""
            lines.append(f"{id}: {'; '.join(answer.values)}{comment}")
        return "\n".join(lines)


@frozen
class Cancelled(Outcome):
    """A human was asked and gave no answer."""

    status: ClassVar[str] = "needs_clarification"

    reason: Literal["cancelled", "timed_out", "skipped"] = "cancelled"
    comment: str | None = None

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.status, self.reason.replace("_", " "), self.comment)))


@frozen
class HumanRequired(Outcome):
    """Nobody was asked. Pass `questions` on to someone who can ask."""

    status: ClassVar[str] = "human_required"

    reason: str
    questions: tuple[str, ...] = ()
    schema_version: Literal["1.0.0"] = field(default="1.0.0", init=False, repr=False)

    def __str__(self) -> str:
        return "\n- ".join((f"{self.status}: {self.reason}", *self.questions))
