"""How a built-in rule says which effects it need not see. Most need to see few."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from .context import Role
from .effect import Effect
from .effects import PathEffect, Run

Check = TypeVar("Check", bound=Callable[..., object])


class Outline(NamedTuple):
    """The little that many effects have in common, so that their rules are picked only once."""

    kind: type[Effect]
    role: Role | None
    #: These are a `PathEffect`'s.
    recursive: bool = False
    by_tool: bool = False
    #: These are a `Run`'s.
    program: str | None = None
    subcommand: tuple[str, ...] = ()
    acts: tuple[str, ...] = ()
    self_spawning: bool = False


def outline_of(effect: Effect, role: Role | None) -> tuple[Any, ...]:
    """Return the fields of its `Outline`, which itself takes ten times as long to build."""
    if isinstance(effect, Run):
        run = effect.program, effect.subcommand, effect.acts, effect.self_spawning
        return (type(effect), role, False, False, *run)
    if isinstance(effect, PathEffect):
        return type(effect), role, effect.recursive, effect.by_tool
    return type(effect), role


def only_if(may_object: Callable[[Outline], object]) -> Callable[[Check], Check]:
    """Say that a check passes every effect whose outline fails this test."""

    def mark(check: Check) -> Check:
        vars(check)["_may_object"] = may_object
        return check

    return mark


def only_for(*programs: str) -> Callable[[Check], Check]:
    """Say that a check passes every `Run` of another program."""

    def mark(check: Check) -> Check:
        vars(check)["_programs"] = frozenset(programs)
        return check

    return mark


def programs_of(check: object) -> frozenset[str] | None:
    return getattr(check, "_programs", None)


def may_object(check: object, outline: Outline) -> bool:
    programs, test = programs_of(check), getattr(check, "_may_object", None)
    if programs and outline.program is not None and outline.program not in programs:
        return False
    return test is None or bool(test(outline))
