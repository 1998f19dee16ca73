"""The work that one effect, or a whole call, would destroy."""

from collections.abc import Iterable
from itertools import islice

from attrs import frozen

from ..effect import Effect
from ..effects import Delete, Discard, Write
from ..repository import Work

#: The most files that a loss lists, and that a snapshot holds.
MAX_FILES = 5_000


def destroys(effect: Effect) -> bool:
    return effect.replaces if isinstance(effect, Write) else isinstance(effect, (Delete, Discard))


@frozen
class Loss:
    """The work that would be destroyed. It is false when it lists none."""

    files: tuple[Work, ...] = ()
    #: Stashes and branches.
    commits: tuple[Work, ...] = ()
    #: Whether this is exactly it. If not, the list is a guess, and an empty one proves nothing.
    is_known: bool = True
    #: There is more than is listed, or more than could be looked through.
    is_cut_short: bool = False
    #: Files that may be work, of which git failed to speak. They are saved, and decide nothing.
    _presumed: tuple[Work, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.files or self.commits or self.is_cut_short)


class Tally:
    """A `Loss` in the making."""

    __slots__ = ("commits", "files", "is_cut_short", "is_known", "presumed")

    def __init__(self, *, is_known: bool = True) -> None:
        self.files: set[str] = set()
        self.commits: list[Work] = []
        self.presumed: set[str] = set()
        self.is_known, self.is_cut_short = is_known, False

    def add(self, path: str) -> None:
        if len(self.files) < MAX_FILES:
            self.files.add(path)
        elif path not in self.files:
            self.is_cut_short = True


def total(tallies: Iterable[Tally]) -> Loss:
    whole = Tally()
    for tally in tallies:
        for path in sorted(tally.files):
            whole.add(path)
        whole.commits += tally.commits
        whole.presumed |= tally.presumed
        whole.is_known &= tally.is_known
        whole.is_cut_short |= tally.is_cut_short
    presumed = islice(sorted(whole.presumed - whole.files), MAX_FILES - len(whole.files))
    return Loss(
        tuple(map(Work, sorted(whole.files))),
        tuple(dict.fromkeys(whole.commits)),
        whole.is_known,
        whole.is_cut_short,
        tuple(map(Work, presumed)),
    )
