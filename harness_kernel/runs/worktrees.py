"""The git worktree in which a chain's agents work."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from attrs import frozen

from ..model.errors import UsageError
from ..ports.files import write_atomically
from ..ports.git import GitError, git

#: Inside the checkout, so that a host's trust in it carries over. Agents may not write `.harness/`.
FOLDER = ".harness-worktrees"


@frozen
class Checkout:
    top: Path
    commit: str
    #: From `top` to the folder that the user is in.
    prefix: str

    @classmethod
    def around(cls, folder: str | os.PathLike[str]) -> "Checkout":
        try:
            top, commit, prefix = (
                os.fsdecode(git(folder, "rev-parse", question)).removesuffix("\n")
                for question in ("--show-toplevel", "HEAD", "--show-prefix")
            )
        except GitError as error:
            cause = str(error).partition("\n")[0]
            raise UsageError(f"a chain needs a git repository with a commit ({cause})") from None
        return cls(Path(top), commit, prefix)

    def uncommitted(self) -> list[str]:
        status = git(self.top, "status", "--porcelain", "-z", "-uall", "--no-renames")
        return [entry[3:] for entry in os.fsdecode(status).split("\0") if entry]

    def worktree(self, name: str, branch: str | None = None) -> Path:
        """A new worktree of the commit."""
        if not (ignore := self.top / FOLDER / ".gitignore").exists():
            write_atomically(ignore, b"/*\n")
        folder = self.top / FOLDER / name
        head = ["-b", branch] if branch else ["--detach"]
        git(self.top, "worktree", "add", "--quiet", *head, str(folder), self.commit)
        return folder

    @contextmanager
    def copy(self, name: str) -> Iterator[Path]:
        """A worktree that has the uncommitted work too, and is removed afterwards."""
        folder = self.worktree(name)
        try:
            changed = self.uncommitted()
            for file in changed:
                if _is_file(folder / file):
                    (folder / file).unlink()
            for file in filter(lambda file: _is_file(self.top / file), changed):
                if (folder / file).is_dir():
                    shutil.rmtree(folder / file)
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self.top / file, folder / file, follow_symlinks=False)
            yield folder
        finally:
            git(self.top, "worktree", "remove", "--force", str(folder))


def _is_file(path: Path) -> bool:
    """To git, a link is a file, and nothing lies behind one."""
    return path.parent.resolve() == path.parent and (path.is_symlink() or path.is_file())
