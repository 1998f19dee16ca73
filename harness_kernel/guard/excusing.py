"""Which effects an entry of `[[exceptions]]` covers."""

from __future__ import annotations

import shlex

from ..model.context import Context
from ..model.effects import Effect, PathEffect
from ..model.patterns import PathSet
from ..model.policy import Exemption
from ..model.words import UNKNOWN


def covers(exception: Exemption, effect: Effect, context: Context) -> bool:
    if exception.command:
        prefix = tuple(shlex.split(exception.command))
        if effect.command[: len(prefix)] != prefix:
            return False
    if exception.path is None:
        return True
    # By the real path alone: a link with an excepted name, or an unknown folder, may be anywhere.
    if not isinstance(effect, PathEffect) or UNKNOWN in effect.path:
        return False
    paths = PathSet([exception.path], from_policy=True)
    return context._places.match(paths, effect.path, effect.is_folder) is not None
