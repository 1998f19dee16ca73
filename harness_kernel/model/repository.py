"""What can be known of a git repository, and the work that a call would destroy."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, Protocol, get_args

from attrs import frozen

#: Git tracks the first three. A "staged" file is as the index has it, which is not as HEAD has
#: it. A "changed" one differs from the index, or is missing.
Status = Literal["clean", "staged", "changed", "untracked", "ignored"]
STATUSES: tuple[Status, ...] = get_args(Status)
UNTRACKED: frozenset[Status] = frozenset(("untracked", "ignored"))
#: What is lost with a file, while git's index stays.
NOT_IN_GIT: frozenset[Status] = UNTRACKED | {"changed"}
UNCOMMITTED: frozenset[Status] = NOT_IN_GIT | {"staged"}


class Repository(Protocol):
    """A git work tree, as it is when first asked. Paths are absolute, and lie in the work tree.

    Every method returns None when the fact is unknown, which must never relax a verdict.
    """

    @property
    def root(self) -> str: ...

    def status(self, path: str) -> Status | None:
        """The status of a file. For one that does not exist, that which a new file would have."""

    def statuses(
        self, *paths: str, among: Collection[Status] = STATUSES
    ) -> Mapping[str, Status] | None:
        """The status of each path that is a file, and of all below the others that is not clean.

        A folder may stand for all that is in it. A nested repository always does, and a submodule
        counts as changed. Only those with a status `among` the given ones are returned, and the
        fewer those are, the less git is asked.
        """

    def staged(self) -> Sequence[str] | None:
        """The files whose content in the index a commit would take in."""

    def staged_text(self, path: str) -> str | None:
        """The text in the index of a `staged` file, if it is known to have been edited since."""

    def unstaged(self, *paths: str) -> Mapping[str, Status] | None:
        """The changed, untracked and ignored of the `statuses`, as far as `git add` would see them.

        It may leave out a submodule, and a file that git is told not to look at.
        """

    def tracked(self, path: str) -> Sequence[str] | None:
        """The files in git's index at or below the path."""

    def files_in(self, commit: str, path: str) -> Sequence[str] | None:
        """The files that a commit has at or below the path."""

    def committed(self, path: str) -> str | None:
        """The text of a file in the latest commit, or "" if it is not there."""

    def branches(self) -> Mapping[str, str] | None:
        """The commit of each local branch."""

    def is_pushed(self) -> bool | None:
        """Whether a remote has every commit of every branch, and there is no stash."""

    def commit(self, revision: str) -> str | None:
        """The id of the commit that a name such as `HEAD~1` stands for, or "" if there is none."""

    def commits_only_on(
        self, *refs: str, keeping: str = "", pruned: bool = False
    ) -> Sequence[str] | None:
        """The commits that no other branch, tag or remote holds, nor the commit `keeping`.

        Each ref is the name of a local branch, or `HEAD` when that is detached. With `pruned`,
        only what outlasts a pruning fetch holds commits: local branches, and origin's main one.
        """

    def stashes(self) -> Sequence[str] | None:
        """The commit of each stash, the latest first."""

    def config(self) -> Mapping[str, str] | None:
        """Git's settings by the names that `git config --list` prints, such as `alias.co`."""


@frozen
class Work:
    """Content that exists nowhere else: a file, a stash, or the commits of a branch."""

    #: The file or link. For a stash or a branch, the root of the repository's work tree.
    path: str
    kind: Literal["file", "stash", "branch"] = "file"
    #: A stash's or a branch's, such as `stash@{0}` or `spike`. A detached HEAD's is `HEAD`.
    name: str | None = None
    commit: str | None = None

    def __str__(self) -> str:
        return self.name or self.path
