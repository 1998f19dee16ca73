"""The arguments of `ask_user`. A lone question and a questionnaire become the same value."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Literal, cast, get_args

from attrs import evolve, frozen

from . import documents
from .documents import FilePath, refuse, repeated
from .questions import Answer, Option, Question, Target, question_faults

MAX_QUESTIONS = 8
MAX_TIMEOUT_MS = 7 * 24 * 60 * 60 * 1000


@frozen
class Request:
    """A checked request, as a presenter gets it. `from_data` and `load` make one."""

    title: str
    questions: tuple[Question, ...]
    context: str | None = None
    context_format: Literal["markdown", "html"] = "markdown"
    allow_comment: bool = False
    allow_skip: bool = False
    display_mode: Literal["overlay", "inline"] = "overlay"
    #: Seconds, for the whole request.
    timeout: float | None = None

    @classmethod
    def load(cls, path: FilePath) -> Request:
        """Read a JSON or YAML file, or raise `DecisionError`."""
        return cls.from_data(documents.load(path), name=str(path))

    @classmethod
    def from_data(cls, data: object, *, name: str = "ask_user") -> Request:
        """Read the tool's camelCase arguments, or raise `DecisionError` with every fault."""
        wire = documents.typed(_spelt_out(data), WireRequest, name)
        if wire.questions:
            asked = [_question(item, item.title, wire.allowFreeform) for item in wire.questions]
        else:
            lone = _question(wire, wire.question, wire.allowFreeform)
            asked = [evolve(lone, allow_freeform=lone.allow_freeform and wire.allowFreeform)]
        refuse(name, _faults(wire, asked))
        return cls(
            title=wire.question.strip(),
            questions=tuple(asked),
            context=_trimmed(wire.context),
            context_format=wire.contextFormat,
            allow_comment=wire.allowComment,
            allow_skip=wire.allowSkip and bool(wire.questions),
            display_mode=wire.displayMode,
            timeout=wire.timeout and wire.timeout / 1000,
        )


@frozen(kw_only=True)
class _Shared:
    id: str | None = None
    options: tuple[Option, ...] = ()
    allowMultiple: bool = False
    default: tuple[str, ...] | None = None
    target: Target | None = None


@frozen(kw_only=True)
class WireQuestion(_Shared):
    title: str
    description: str | None = None


@frozen(kw_only=True)
class WireRequest(_Shared):
    question: str
    context: str | None = None
    contextFormat: Literal["markdown", "html"] = "markdown"
    questions: tuple[WireQuestion, ...] = ()
    allowFreeform: bool = True
    allowComment: bool = False
    allowSkip: bool = False
    displayMode: Literal["overlay", "inline"] = "overlay"
    timeout: Any = None


def _spelt_out(data: object, depth: int = 0) -> object:
    """Without the short forms, and without nulls, which some frameworks send for "not given"."""
    if not isinstance(data, Mapping) or depth > 2:
        return data
    full = {key: value for key, value in data.items() if value is not None}
    if isinstance(full.get("default"), str):
        full["default"] = [full["default"]]
    for key in ("options", "questions"):
        if isinstance(full.get(key), list | tuple):
            items = ({"title": item} if isinstance(item, str) else item for item in full[key])
            full[key] = [_spelt_out(item, depth + 1) for item in items]
    return full


def _trimmed(text: str | None) -> str | None:
    return (text or "").strip() or None


def _question(wire: WireQuestion | WireRequest, title: str, freeform: bool) -> Question:
    id = _trimmed(wire.id) or title.strip()
    target = wire.target or (cast(Target, id) if id in get_args(Target) else None)
    options = tuple(
        Option(option.title.strip(), _trimmed(option.description), option.recommended)
        for option in wire.options
        if option.title.strip()
    )
    default = None
    if wire.default is not None:
        values = tuple(value.strip() for value in wire.default)
        default = Answer(values) if options or len(values) != 1 else Answer(text=values[0])
    return Question(
        id=id,
        title=title.strip(),
        description=_trimmed(wire.description) if isinstance(wire, WireQuestion) else None,
        options=options,
        allow_multiple=wire.allowMultiple,
        allow_freeform=not options or (freeform and target != "risk_level"),
        default=default,
        target=target,
    )


def _faults(wire: WireRequest, asked: list[Question]) -> Iterator[str]:
    if not wire.question.strip():
        yield "question: this is blank; say what you are asking"
    if wire.timeout is not None and not (
        type(wire.timeout) in (int, float) and 1 <= wire.timeout <= MAX_TIMEOUT_MS
    ):
        yield f"timeout: give milliseconds from 1 to {MAX_TIMEOUT_MS} (a week), as a number"
    if not wire.questions:
        yield from question_faults(asked[0])
    elif len(asked) > MAX_QUESTIONS:
        yield f"questions: ask at most {MAX_QUESTIONS} at a time, not {len(asked)}"
    else:
        yield from _questionnaire_faults(wire, asked)


def _questionnaire_faults(wire: WireRequest, asked: list[Question]) -> Iterator[str]:
    if any(option.title.strip() for option in wire.options):
        yield "options: give `options` or `questions`, not both"
    for key in ("default", "target"):
        if getattr(wire, key):
            yield f"{key}: in a questionnaire this belongs to each of `questions`"
    for index, question in enumerate(asked):
        if not question.title:
            yield f"questions[{index}].title: this is blank; say what you are asking"
        yield from (f"questions[{index}].{fault}" for fault in question_faults(question))
    for key in ("id", "target"):
        for value in repeated(filter(None, (getattr(question, key) for question in asked))):
            yield f"questions: two have the {key} {value!r}; give each its own `{key}`"
