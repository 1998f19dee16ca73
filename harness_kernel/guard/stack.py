"""The layers of policy under which a guard judges."""

from collections.abc import Mapping
from typing import NamedTuple

from ..model.policy import Unknown
from .assembly import Assembly


class Stack(NamedTuple):
    """Policies that are read and assembled, and tied to no workspace yet."""

    #: The project's trusted policy, or else the default one.
    project: Assembly
    #: The managed policy and the user's, in that order.
    above: tuple[Assembly, ...] = ()
    #: A project's policy that may only tighten.
    untrusted: Assembly | None = None
    #: Nested policies that the workspace lacks: each one's text, by its folder below the project's.
    nested: Mapping[str, bytes] = {}
    #: What becomes of an unlisted tool where no layer says.
    unknown: Unknown = "deny"
    #: What was left out, and why.
    notices: tuple[str, ...] = ()
    #: Why a trusted policy is missing here. Only what helps to mend it then passes.
    fault: str | None = None
