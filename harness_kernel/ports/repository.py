"""Facts about a repository, from git. Asking changes nothing, and runs nothing but git."""

import os
import posixpath
import time
from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from hashlib import sha1, sha256

from ..model.paths import below, lineage
from ..model.repository import NOT_IN_GIT, STATUSES, UNTRACKED, Status
from ..model.workspace import MAX_READ
from .git import GitError, git

#: The seconds that git may take over one repository, well inside a hook's deadline.
PATIENCE = 1.5
#: Past this many paths git is asked about their folder, since a command line has a limit.
_MAX_PATHS = 100
#: So many files are read from the index. Each takes a process, and other questions need time too.
_MAX_STAGED_TEXTS = 20

_OPTIONS = ("--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=")
_STATUS = (
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
    "--ignore-submodules=all",  # git would run in each, under that one's configuration
)
_INDEX = ("ls-files", "-z", "-v", "--stage")
#: With these it also tags a file that differs from the index with "C", and a new one with "?".
_AND_WORK_TREE = ("--modified", "--others", "--exclude-standard")
#: This compares ids and reads no file, so there is no filter to turn off.
_STAGED = (
    *("-c", "diff.autoRefreshIndex=false"),
    *("diff", "--cached", "--raw", "--no-abbrev", "-z", "--diff-filter=AMT"),
    *("--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all"),
)
#: The variables that say where git and its settings are. Others would point it elsewhere.
_KEPT = ("GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
_ORIGINS_MAIN = tuple(f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master"))
_BRANCHES = "refs/heads/"
_FILTER_OFF = ("clean=", "process=", "required=false")
#: How `ls-files -v --stage` starts for a file or a link that git watches. It does not look at one
#: that is marked assume-unchanged or skip-worktree, and is told not to look into a submodule.
_WATCHED = ("H 10", "H 12")
_CONFLICTS = ("AA", "AU")  # of the codes of `git status`, those that start as a staged file's do
_NO = 1  # the exit status with which a git that worked says "none"


class GitRepository:
    """A `Repository` for the length of one call: it asks git each question once."""

    def __init__(self, root: str, folder: str, environ: Mapping[str, str]) -> None:
        """`folder` is the root as this system spells it."""
        self.root = root
        self._prefix = f"{root.rstrip('/')}/"
        self._folder = folder
        self._given_environ = environ
        self._answers: dict[tuple[str, ...], str | None] = {}
        self._patience = PATIENCE
        #: What is not clean at the paths that git has been asked about, all relative to the root.
        self._changes: dict[str, Status] = {}
        self._changed: list[str] = []
        self._staged: set[str] = set()
        self._read_from_index: set[str] = set()
        self._compared: set[str] = set()
        #: The index at the paths that have been listed.
        self._index: list[str] = []
        self._listed: set[str] = set()

    def status(self, path: str) -> Status | None:
        known = self.statuses(path)
        if known is None:
            return None
        return known.get(path) or self._status_if_untracked(below(path, self.root))

    def _status_if_untracked(self, name: str) -> Status | None:
        ignored = self._ask("check-ignore", "--no-index", "--", f"./{name}")
        if ignored is None:
            return None
        return "ignored" if ignored else "untracked"

    def statuses(
        self, *paths: str, among: Collection[Status] = STATUSES
    ) -> Mapping[str, Status] | None:
        names = {below(path, self.root) for path in paths}
        if self._is_lone_file(names):
            return self._statuses_of_file(names.pop(), among)
        if not self._compare(names):
            return None
        in_doubt = {name for name in names if self._plain_status(name) is None}
        if UNTRACKED.issuperset(among):  # it is no matter which files git does not watch
            in_doubt = set(filter(self._is_unmentioned, in_doubt))
        if not self._list(in_doubt):
            return None
        return self._found(names, self._own_status, among)

    def unstaged(self, *paths: str) -> Mapping[str, Status] | None:
        names = {below(path, self.root) for path in paths}
        if self._is_lone_file(names):
            return self._statuses_of_file(names.pop(), NOT_IN_GIT)
        return self._found(names, self._plain_status, NOT_IN_GIT) if self._compare(names) else None

    def staged(self) -> Sequence[str] | None:
        if "" in self._compared:
            return self._paths(sorted(self._staged))
        return None if self._staged_blobs is None else self._paths(list(self._staged_blobs))

    def staged_text(self, path: str) -> str | None:
        name = below(path, self.root)
        if len(self._read_from_index) < _MAX_STAGED_TEXTS and self._is_edited_since(name):
            self._read_from_index.add(name)
        is_read = name in self._read_from_index
        return self._ask("cat-file", "blob", f":0:{name}") if is_read else None

    @cached_property
    def _staged_blobs(self) -> dict[str, str] | None:
        listed = self._ask(*_STAGED)
        if listed is None:
            return None
        fields = _fields(listed)  # in turn, the modes and ids of a change, and its name
        return dict(zip(fields[1::2], (change.split()[3] for change in fields[::2]), strict=True))

    def _is_edited_since(self, name: str) -> bool:
        """Whether a file is staged, and differs from that. It takes no new question to tell."""
        if "" in self._compared:
            return name in self._staged and self._changes[name] == "changed"
        blob = (self._staged_blobs or {}).get(name)
        return blob is not None and _differs(os.path.join(self._folder, name), blob)

    def _is_lone_file(self, names: Collection[str]) -> bool:
        """Whether the paths are a single file, which `git status` has not been asked about."""
        return len(names) == 1 and bool(_to_ask(names, self._compared)) and self._is_file(*names)

    def _statuses_of_file(self, name: str, among: Collection[Status]) -> dict[str, Status] | None:
        """Ask about one file, in a way that reads the index once. In a large tree that is dear."""
        options = self._without_filters()
        if options is None:
            return None
        listed = self._ask(*options, "--literal-pathspecs", *_INDEX, *_AND_WORK_TREE, "--", name)
        if listed is None:
            return None
        fields = _fields(listed)
        entries = [entry for entry in fields if entry.partition("\t")[2] == name]
        status: Status | None
        if f"? {name}" in fields:
            status = "untracked"
        elif not entries:
            status = self._status_if_untracked(name)
        elif not all(entry.startswith(_WATCHED) for entry in entries):
            status = "changed"
        elif NOT_IN_GIT.issuperset(among):
            return {}
        else:
            status = "clean" if self._is_committed(name, entries[0]) else "staged"
        if status is None:
            return None
        return {self._prefix + name: status} if status in among else {}

    def _is_committed(self, name: str, entry: str) -> bool:
        """Whether HEAD has the file as an entry of the index has it."""
        _, mode, blob, _ = entry.split(" ", 3)
        committed = self._ask("--literal-pathspecs", "ls-tree", "HEAD", "--", name) or ""
        return committed.startswith(f"{mode} blob {blob}")

    def _found(
        self,
        names: Collection[str],
        status_of: Callable[[str], Status | None],
        among: Collection[Status],
    ) -> dict[str, Status]:
        """The changes at and below the paths, and `status_of` each path that is not among them."""
        found: dict[str, Status] = {}
        for name in names:
            found |= {entry: self._changes[entry] for entry in _within(self._changed, name)}
            if name not in found and self._exists(name) and (status := status_of(name)):
                found[name] = status
        return {self._prefix + name: status for name, status in found.items() if status in among}

    def _plain_status(self, name: str) -> Status | None:
        """What `git status` alone settles. It names an ignored folder for anything in it."""
        if any(self._changes.get(folder) == "ignored" for folder in lineage(name)):
            return "ignored"
        status = self._changes.get(name)
        return None if status == "staged" else status

    def _own_status(self, name: str) -> Status | None:
        """The status of a path that `git status` has not named."""
        if status := self._plain_status(name):
            return status
        tracked = _within(self._index, name)
        if tracked[:1] == [name]:
            return "clean"
        # Git knows nothing of it, as when it is spelt in another letter case.
        return "untracked" if not tracked and self._is_unmentioned(name) else None

    def _is_unmentioned(self, name: str) -> bool:
        """Whether it lies below the root, and `git status` has named nothing at it or in it."""
        return bool(name) and not _within(self._changed, name)

    def _compare(self, names: Collection[str]) -> bool:
        """Learn what `git status` says at the paths. Return whether it could be learnt."""
        asked = _to_ask(names, self._compared)
        if not asked:
            return True
        options = self._without_filters()
        if options is None:
            return False
        changes = self._ask(*options, "--literal-pathspecs", *_STATUS, *_pathspecs(asked))
        if changes is None:
            return False
        for entry in _fields(changes):
            code, name = entry[:2], entry[3:].rstrip("/")
            self._changes[name] = _status(code)
            if code[0] in "AMT" and code not in _CONFLICTS:
                self._staged.add(name)
        self._changed = sorted(self._changes)
        self._compared.update(asked)
        return True

    def _list(self, names: Collection[str]) -> bool:
        """Learn what the index has at the paths. Return whether it could be learnt."""
        asked = _to_ask(names, self._listed)
        if not asked:
            return True
        listed = self._ask("--literal-pathspecs", *_INDEX, *_pathspecs(asked))
        if listed is None:
            return False
        entries = _fields(listed)
        unwatched = _names_in([entry for entry in entries if not entry.startswith(_WATCHED)])
        self._changes.update(dict.fromkeys(filter(self._exists, unwatched), "changed"))
        self._changed = sorted(self._changes)
        self._index = sorted(dict.fromkeys(self._index + _names_in(entries)))
        self._listed.update(asked)
        return True

    def _exists(self, name: str) -> bool:
        return os.path.lexists(os.path.join(self._folder, name))

    def _is_file(self, name: str) -> bool:
        path = os.path.join(self._folder, name)
        return os.path.islink(path) or os.path.isfile(path)

    def tracked(self, path: str) -> Sequence[str] | None:
        name = below(path, self.root)
        # A search asks this of many folders, and one listing of all that it covers serves each.
        around = next(filter(self._compared.__contains__, (*lineage(name), "")), name)
        if _to_ask([name], self._listed) and not self._list([around]):
            return None
        return self._paths(_within(self._index, name))

    def _without_filters(self) -> list[str] | None:
        """Options that turn off each filter, through which git would run a file to compare it."""
        config = self.config()
        if config is None:
            return None
        filters = sorted({key.rpartition(".")[0] for key in config if key.startswith("filter.")})
        if any("=" in name for name in filters):  # `-c` cannot name it
            return None
        if "core.worktree" in config and os.path.isdir(os.path.join(self._folder, ".git")):
            return None  # git would speak of another folder
        return [word for name in filters for off in _FILTER_OFF for word in ("-c", f"{name}.{off}")]

    def files_in(self, commit: str, path: str) -> Sequence[str] | None:
        listing = ("--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", "--end-of-options")
        names = self._ask(*listing, commit, below(path, self.root) or ".")
        return None if names is None else self._paths(_fields(names))

    def committed(self, path: str) -> str | None:
        blob = self._ask("rev-parse", "--quiet", "--verify", f"HEAD:{below(path, self.root)}")
        return blob and self._ask("cat-file", "blob", blob.strip())

    def branches(self) -> Mapping[str, str] | None:
        listed = self._ask("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", _BRANCHES)
        if listed is None:
            return None
        entries = (line.rpartition(" ") for line in listed.split("\n")[:-1])
        return {name: commit for name, _, commit in entries}

    def is_pushed(self) -> bool | None:
        own = ("--branches", "HEAD", "refs/stash")
        first = self._ask("rev-list", "-1", "--ignore-missing", *own, "--not", "--remotes", "--")
        return None if first is None else not first

    def commit(self, revision: str) -> str | None:
        if revision.startswith(("-", "^")):
            return ""
        found = self._ask("rev-parse", "--quiet", "--verify", f"{revision}^{{commit}}")
        return found and found.strip()

    def commits_only_on(
        self, *refs: str, keeping: str = "", pruned: bool = False
    ) -> Sequence[str] | None:
        tips = [ref if ref == "HEAD" else _BRANCHES + ref for ref in refs]
        others = [*(f"--exclude={ref}" for ref in refs), "--branches"]
        others += _ORIGINS_MAIN if pruned else ("--tags", "--remotes")
        kept = ["--end-of-options", keeping] if keeping else []
        commits = self._ask("rev-list", "--ignore-missing", *tips, "--not", *others, *kept, "--")
        return None if commits is None else commits.split()

    def stashes(self) -> Sequence[str] | None:
        commits = self._ask("rev-list", "--ignore-missing", "--walk-reflogs", "refs/stash", "--")
        return None if commits is None else commits.split()

    def config(self) -> Mapping[str, str] | None:
        listed = self._ask("config", "--list", "-z")
        if listed is None:
            return None
        entries = (entry.partition("\n") for entry in _fields(listed))
        return {key: value if has_value else "true" for key, has_value, value in entries}

    def _paths(self, names: Sequence[str]) -> list[str]:
        return [self._prefix + name for name in names]

    def _ask(self, *args: str) -> str | None:
        if args not in self._answers:
            self._answers[args] = self._run(args) if self._patience > 0 else None
        return self._answers[args]

    def _run(self, args: Sequence[str]) -> str | None:
        start = time.monotonic()
        try:
            printed = git(
                self._folder, *_OPTIONS, *args, environ=self._environ, timeout=self._patience
            )
        except GitError as error:
            return "" if error.status == _NO and args[0] in ("rev-parse", "check-ignore") else None
        finally:
            self._patience -= time.monotonic() - start
        return os.fsdecode(printed)

    @cached_property
    def _environ(self) -> dict[str, str]:
        given = self._given_environ.items()
        kept = {k: v for k, v in given if k in _KEPT or not k.startswith("GIT_")}
        return kept | {
            # A broken `.git` must not pass for the repository above it.
            "GIT_CEILING_DIRECTORIES": os.path.dirname(self._folder),
            # A partial clone fetches what it lacks, through whichever program it configures.
            "GIT_ALLOW_PROTOCOL": "none",
            "GIT_NO_LAZY_FETCH": "1",
        }


def _status(code: str) -> Status:
    """What the two letters of `git status --porcelain` say: the index's, then the file's."""
    if code == "??":
        return "untracked"
    if code == "!!":
        return "ignored"
    if code in ("AD", "MD"):  # the file is gone, and only the index has its content
        return "staged"
    return "staged" if code[1] == " " and code[0] != "D" else "changed"


def _differs(file: str, blob: str) -> bool:
    """Whether a small file is not the blob of this id, its line ends aside."""
    try:
        if not os.path.isfile(file) or os.path.getsize(file) > MAX_READ:
            return False
        with open(file, "rb") as stream:
            content = stream.read()
    except OSError:
        return False
    digest = sha1 if len(blob) == 40 else sha256
    objects = (b"blob %d\0%b" % (len(c), c) for c in (content, content.replace(b"\r\n", b"\n")))
    return all(digest(each, usedforsecurity=False).hexdigest() != blob for each in objects)


def _fields(printed: str) -> list[str]:
    return printed.split("\0")[:-1]


def _names_in(entries: list[str]) -> list[str]:
    """The path of each line of `ls-files --stage`."""
    return [entry.partition("\t")[2] for entry in entries]


def _to_ask(names: Collection[str], known: set[str]) -> list[str]:
    """Those of the relative paths that are not below a known one. The root is ""."""
    asked = sorted(name for name in names if known.isdisjoint((*lineage(name), "")))
    return [posixpath.commonpath(asked)] if len(asked) > _MAX_PATHS else asked


def _pathspecs(names: Sequence[str]) -> list[str]:
    return ["--", *(name or "." for name in names)]


def _within(ordered: list[str], name: str) -> list[str]:
    """The part of a sorted list of relative paths that is at or below one."""
    if not name:
        return ordered
    at, start = bisect_left(ordered, name), bisect_left(ordered, f"{name}/")
    end = bisect_left(ordered, f"{name}0")  # "0" follows "/"
    return [entry for entry in ordered[at : at + 1] if entry == name] + ordered[start:end]
