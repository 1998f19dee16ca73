"""Each host's tier, computed from the evidence in `hosts.toml`."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

from attrs import field, frozen

from ..dialects.protocol import About
from ..dialects.table import rows
from ..model.errors import UsageError, suggest

Tier = Literal["future/unsupported", "candidate", "internal-compatible", "supported"]

#: A missing test shows only that nobody has looked, so nothing is ever called absent.
NOT_OBSERVED = "not observed"

CRITERIA = {
    "H1": "Setup is deterministic and needs only this package",
    "H2": "The skills load reproducibly",
    "H3": "A named bootstrap route brings a skill's contract to the model",
    "H4": "A workflow smoke test produces a fixed artifact",
    "H5": "A live denial holds, or the limits are documented",
    "H6": "A review is handed over under its contract",
    "H7": "CI runs the host's live tests, and fails if it cannot",
    "H8": "All public wording pins the same tier",
}
#: What each tier needs, from the lowest up.
NEEDS: Mapping[Tier, tuple[str, ...]] = {
    "future/unsupported": (),
    "candidate": ("H1", "H5", "H8"),
    "internal-compatible": ("H1", "H2", "H3", "H5", "H7", "H8"),
    "supported": tuple(CRITERIA),
}


@frozen
class Standing:
    """A row of `hosts.toml`, even one that the guard cannot serve, and what is proved of it."""

    name: str
    about: About
    #: For each criterion, the pytest node ids that show it.
    evidence: Mapping[str, tuple[str, ...]] = field(hash=False)

    @property
    def tier(self) -> Tier:
        return [tier for tier, needs in NEEDS.items() if all(map(self.evidence.get, needs))][-1]

    @property
    def missing(self) -> list[str]:
        return [criterion for criterion in CRITERIA if not self.evidence.get(criterion)]


def is_above(tier: Tier, other: Tier) -> bool:
    return list(NEEDS).index(tier) > list(NEEDS).index(other)


@cache
def standings() -> Mapping[str, Standing]:
    return {name: _standing(name, row) for name, row in rows().items()}


def standing(host: str) -> Standing:
    if host not in standings():
        raise UsageError(f"there is no host {host!r}; {suggest(host, standings())}")
    return standings()[host]


def _standing(name: str, row: Mapping[str, Any]) -> Standing:
    evidence: dict[str, tuple[str, ...]] = dict.fromkeys(CRITERIA, ())
    for line in row.get("evidence", "").splitlines():
        criterion, test = line.split()
        evidence[criterion] += (test,)
    return Standing(name, About(**row["about"]), evidence)
