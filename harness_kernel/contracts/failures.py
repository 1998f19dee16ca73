"""Why a reply was not accepted."""

from enum import StrEnum

from ..model.errors import HarnessError


class FailureClass(StrEnum):
    EMPTY = "empty"
    NO_JSON = "no_json"
    TRUNCATED = "truncated"
    SYNTAX = "syntax"
    WRAPPED = "wrapped"
    CONFLICT = "conflict"
    INVALID = "invalid"
    PLACEHOLDER = "placeholder"
    OVERSIZE = "oversize"
    GATE_FAILED = "gate_failed"
    REPORTED_FAILURE = "reported_failure"
    CORRECTIONS_EXHAUSTED = "corrections_exhausted"


class ReplyError(HarnessError):
    """A reply holds no acceptable report. Each problem is a line that the agent can act on."""

    def __init__(self, failure_class: FailureClass, *problems: str) -> None:
        super().__init__(failure_class, *problems)
        self.failure_class = failure_class
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)
