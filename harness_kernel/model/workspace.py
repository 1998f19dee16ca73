"""The one interface through which facts about the world reach the core."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, Protocol

from attrs import frozen

from .repository import Repository

Kind = Literal["file", "folder", "link"]
#: The size of the largest file whose content is known.
MAX_READ = 1 << 20


@frozen
class Checkout:
    """A git work tree. `branch` is None when HEAD is detached or cannot be read."""

    root: str
    branch: str | None


class Workspace(Protocol):
    """Paths are absolute and use `/`. No method raises for a path that is missing or unreadable.

    On Windows they have the form that `model.windows` describes.
    """

    @property
    def windows(self) -> bool:
        """Whether paths are spelt as on Windows."""

    @property
    def home(self) -> str: ...

    @property
    def temp(self) -> str:
        """The folder that `$TMPDIR` names."""

    @property
    def variables(self) -> Collection[str] | None:
        """The names in the environment, without their values. None if they are unknown."""

    def variable(self, name: str) -> str:
        """A variable's value: "" if it is not set, and UNKNOWN for a credential or if not known."""

    def kind(self, path: str) -> Kind | None:
        """What is at the path, without following a link there."""

    def real_name(self, path: str) -> str:
        """The last name of a path that exists, as its folder spells it."""

    def link_target(self, path: str) -> str: ...

    def entries(self, folder: str) -> Sequence[str]: ...

    def kinds_in(self, folder: str) -> Mapping[str, Kind]:
        """The `kind` of each of the `entries`, by name. A walk should ask this: it costs less."""

    def read(self, path: str) -> bytes | None:
        """The content of a regular file of at most 1 MiB, or None. A link is not followed."""

    def checkout(self, folder: str) -> Checkout | None:
        """The git work tree that encloses the folder."""

    def worktrees(self, root: str) -> Sequence[str]:
        """The roots of every work tree of the repository at `root`, the main one first."""

    def repository(self, folder: str) -> Repository | None:
        """What git knows of the work tree that encloses the folder. None if nothing is known.

        The answer remembers what it is asked, so keep it no longer than one call.
        """
