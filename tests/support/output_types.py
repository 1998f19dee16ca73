"""One output type, as users of three libraries would write it."""

import dataclasses
import enum
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import attrs
import pydantic


class Size(enum.Enum):
    SMALL = "s"
    LARGE = "l"


@dataclasses.dataclass
class Step:
    title: str
    steps: "list[Step]" = dataclasses.field(default_factory=list)


@attrs.frozen
class WithAttrs:
    status: Literal["success", "fail"]
    cost: float = attrs.field(validator=attrs.validators.ge(0))
    size: Size = Size.SMALL
    log: Path | None = None
    steps: list[Step] = attrs.field(factory=list)
    counts: dict[str, int] = attrs.Factory(dict)
    anything: Any = attrs.field(default=None, alias="extra")
    derived: int = attrs.field(init=False, default=0)
    version: ClassVar[int] = 1


@dataclasses.dataclass
class WithDataclasses:
    status: Literal["success", "fail"]
    cost: Annotated[float, "dollars"]
    size: Size = Size.SMALL
    log: Path | None = None
    steps: list[Step] = dataclasses.field(default_factory=list)
    counts: dict[str, int] = dataclasses.field(default_factory=dict)
    extra: Any = None
    derived: int = dataclasses.field(init=False, default=0)
    version: ClassVar[int] = 1


class WithPydantic(pydantic.BaseModel):
    status: Literal["success", "fail"]
    cost: Annotated[float, pydantic.Field(ge=0)]
    size: Size = pydantic.Field(Size.SMALL)
    log: Path | None = None
    steps: list[Step] = []
    counts: dict[str, int] = pydantic.Field(default_factory=dict)
    anything: Any = pydantic.Field(default=None, alias="extra")
    version: ClassVar[int] = 1
