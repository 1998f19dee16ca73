"""Rules, as the kernel and plugins both write them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from attrs import frozen

from .call import ToolCall
from .context import Context, Role
from .effect import Effect
from .errors import ConfigError
from .scene import Files, Scene, one_scene
from .verdict import Code, Decision

_PLAIN_SCENE = Scene()


@frozen
class Objection:
    """What a rule returns in place of a plain reason, to vary its decision or its advice."""

    reason: str
    decision: Decision | None = None
    advice: str | None = None
    #: Which of the rule's objections this is, where the reason varies with more than the command.
    kind: str | None = None


@frozen(init=False)
class Example:
    """A shell command or a tool call, with the scene in which it is judged.

    `branch`, `files` and `symlinks` are short for a scene that has only those.
    """

    call: str | ToolCall
    #: What the rule must decide, where that is not its default.
    decision: Decision | None
    role: Role | None
    scene: Scene

    def __init__(
        self,
        call: str | ToolCall,
        decision: Decision | None = None,
        role: Role | None = None,
        branch: str | None = "feature",
        files: Files = (),
        symlinks: Mapping[str, str] | None = None,
        *,
        scene: Scene | None = None,
    ) -> None:
        is_plain = (branch, files, symlinks) == ("feature", (), None)
        from_fields = _PLAIN_SCENE if is_plain else Scene(files, symlinks, branch)
        self.__attrs_init__(call, decision, role, one_scene(scene, from_fields))


Check = Callable[[Any, "Context"], str | Objection | None]


@frozen
class Rule:
    """A check on one kind of effect, with the examples that pin it. Make one with `rule`."""

    id: str
    on: tuple[type[Effect], ...]
    decision: Decision
    check: Check
    advice: str
    code: Code = Code.POLICY_BLOCK
    summary: str = ""
    fires: tuple[Example, ...] = ()
    passes: tuple[Example, ...] = ()
    #: The kinds of effect on which its findings destroy something, and so count in any script.
    destructive: tuple[type[Effect], ...] = ()

    def __attrs_post_init__(self) -> None:
        requirements = {
            "the id must look like 'team:name'": isinstance(self.id, str) and ":" in self.id,
            "`on` must be an effect class such as hk.Run, or a tuple of them": bool(self.on)
            and all(isinstance(kind, type) and issubclass(kind, Effect) for kind in self.on),
            "`decision` must be hk.Decision.WARN, ASK or DENY": isinstance(self.decision, Decision)
            and self.decision is not Decision.ALLOW,
            "`advice` must say what to do instead": isinstance(self.advice, str) and self.advice,
        }
        for requirement, met in requirements.items():
            if not met:
                raise ConfigError(f"rule {self.id!r}: {requirement}")


def rule(
    id: str,
    *,
    on: type[Effect] | tuple[type[Effect], ...],
    decision: Decision,
    advice: str,
    fires: Iterable[str | ToolCall | Example] = (),
    passes: Iterable[str | ToolCall | Example] = (),
    code: Code = Code.POLICY_BLOCK,
    destructive: bool | type[Effect] = False,
) -> Callable[[Check], Rule]:
    """Turn `check(effect, context)` into a rule. It returns what is wrong, or None.

    The function's docstring becomes the rule's summary. In a committed script only the findings of
    a `destructive` rule count; an effect class there names those of its findings that do.
    """

    def examples(calls: Iterable[str | ToolCall | Example]) -> tuple[Example, ...]:
        if isinstance(calls, str):
            raise ConfigError(f"rule {id!r}: examples are a list; write [{calls!r}]")
        return tuple(call if isinstance(call, Example) else Example(call) for call in calls)

    def decorate(check: Check) -> Rule:
        kinds = on if isinstance(on, tuple) else (on,)
        summary = " ".join((check.__doc__ or "").split())
        harms = (destructive,) if isinstance(destructive, type) else kinds if destructive else ()
        cases = examples(fires), examples(passes)
        return Rule(id, kinds, decision, check, advice, code, summary, *cases, harms)

    return decorate
