"""The facts that a `Scene` gives, as a `Workspace` and a `Repository`."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from .paths import is_within
from .repository import NOT_IN_GIT, STATUSES, Repository, Status
from .scene import HOMES, GitState, Scene
from .windows import drive_of, portable
from .words import UNKNOWN
from .workspace import MAX_READ, Checkout, Kind, Workspace

#: A name, and the steps back from it.
_REVISION = r"(?s)(?:refs/heads/)?(.*?)((?:[~^]\d{0,6})*)"
#: Names that every scene's repository knows. Nothing of theirs is unpushed.
_SHARED = r"main|origin/.+|.*@\{.+\}|stash|\w+_HEAD|[0-9a-f]{7,64}"


class SceneWorkspace:
    """The `Workspace` that a scene describes. `project` and `home` put it somewhere else."""

    def __init__(self, scene: Scene, project: str = "", home: str = "") -> None:
        self.home = home or HOMES[scene.os]
        self.project = project or f"{self.home}/project"
        self.windows = bool(drive_of(self.project))
        self.temp = f"{self.home}/AppData/Local/Temp" if self.windows else "/tmp"
        pairs = (entry.partition("=") for entry in scene.environment or ())
        self._values = {name: value if equals else UNKNOWN for name, equals, value in pairs}
        self.variables = None if scene.environment is None else tuple(self._values)
        self._scene = scene
        self._kinds: dict[str, Kind] = {"/": "folder"}
        self._names: dict[str, str] = {}
        self._entries: dict[str, list[str]] = {}
        self._targets: dict[str, str] = {}
        self._contents: dict[str, bytes] = {}
        marked = scene.git.paths if scene.git else {}
        self._marks = {name: status for status, names in marked.items() for name in names}
        implied = dict.fromkeys((f"{self.temp}/", "~/", ".git/HEAD", *self._marks))
        for name, content in {**implied, **scene.files}.items():
            path = self.absolute(name)
            self._add(path, "folder" if self._spelt(name).endswith("/") else "file")
            if content is not None:
                self._contents[self._key(path)] = content.encode(errors="surrogateescape")
        for name, target in scene.symlinks.items():
            path = self.absolute(name)
            self._add(path, "link")
            self._targets[self._key(path)] = self._spelt(target)

    def variable(self, name: str) -> str:
        return UNKNOWN if self.variables is None else self._values.get(name, "")

    def _spelt(self, name: str) -> str:
        return portable(name, temp=self.temp) if self.windows else name

    def _key(self, path: str) -> str:
        return path.lower() if self.windows else path

    def absolute(self, name: str) -> str:
        """Return the path of a name that is written as in a scene."""
        name = self._spelt(name)
        name = self.home + name[1:] if name.startswith("~/") else name
        return posixpath.normpath(posixpath.join(self.project, name))

    def _add(self, path: str, kind: Kind) -> None:
        parent, name = posixpath.split(path)
        if self._key(path) not in self._kinds:
            self._add(parent, "folder")
            self._entries.setdefault(self._key(parent), []).append(name)
            self._names[self._key(path)] = name
        self._kinds[self._key(path)] = kind

    def kind(self, path: str) -> Kind | None:
        key = path.lower() if self.windows else path
        return "folder" if key in self._entries else self._kinds.get(key)

    def real_name(self, path: str) -> str:
        return self._names.get(self._key(path)) or posixpath.basename(path)

    def link_target(self, path: str) -> str:
        return self._targets[self._key(path)]

    def entries(self, folder: str) -> Sequence[str]:
        return self._entries.get(self._key(folder), ())

    def kinds_in(self, folder: str) -> Mapping[str, Kind]:
        kinds = {name: self.kind(posixpath.join(folder, name)) for name in self.entries(folder)}
        return {name: kind for name, kind in kinds.items() if kind}

    def read(self, path: str) -> bytes | None:
        content = self._contents.get(self._key(path)) if self.kind(path) == "file" else None
        return None if content is None or len(content) > MAX_READ else content

    def checkout(self, folder: str) -> Checkout | None:
        inside = is_within(folder, self.project)
        return Checkout(self.project, self._scene.branch) if inside else None

    def worktrees(self, root: str) -> Sequence[str]:
        return (root,)

    def repository(self, folder: str) -> Repository | None:
        checkout = self.checkout(folder)
        if checkout is None or self._scene.git is None:
            return None
        marks = {self._key(self.absolute(name)): mark for name, mark in self._marks.items()}
        return _SceneRepository(self, checkout, self._scene.git, marks)


class _SceneRepository:
    """Every commit holds the same files, and has an id such as `feature~0`."""

    def __init__(
        self, workspace: Workspace, checkout: Checkout, git: GitState, marks: Mapping[str, Status]
    ) -> None:
        self.root = checkout.root
        self._workspace, self._git, self._marks = workspace, git, marks
        self._head = checkout.branch or "HEAD"

    def status(self, path: str) -> Status:
        exists = self._workspace.kind(path) is not None
        place = path.lower() if self._workspace.windows else path
        while place not in self._marks and len(place) > len(self.root):
            place = posixpath.dirname(place)
        status = self._marks.get(place, "clean")
        return status if exists or status == "ignored" else "untracked"

    def statuses(self, *paths: str, among: Collection[Status] = STATUSES) -> Mapping[str, Status]:
        found = ((file, path) for path in paths for file in self._files(path))
        return {
            file: status
            for file, path in found
            if (status := self.status(file)) in among and (status != "clean" or file == path)
        }

    def staged(self) -> Sequence[str]:
        return list(self.statuses(self.root, among={"staged"}))

    def staged_text(self, path: str) -> None:
        return None

    def unstaged(self, *paths: str) -> Mapping[str, Status]:
        return self.statuses(*paths, among=NOT_IN_GIT)

    def _files(self, path: str) -> Iterator[str]:
        kind = self._workspace.kind(path)
        if kind is None or is_within(path, f"{self.root}/.git"):
            return
        if kind != "folder":
            yield path
        for name in self._workspace.entries(path):
            yield from self._files(f"{path}/{name}")

    def tracked(self, path: str) -> Sequence[str]:
        files = sorted(self._files(path))
        return [file for file in files if self.status(file) not in ("untracked", "ignored")]

    def files_in(self, commit: str, path: str) -> Sequence[str]:
        return self.tracked(path)

    def committed(self, path: str) -> str | None:
        if self.status(path) != "clean":
            return ""  # all that it holds counts as new
        content = self._workspace.read(path)
        return None if content is None else content.decode(errors="surrogateescape")

    def branches(self) -> Mapping[str, str]:
        names = {"main", self._head, *self._git.branches} - {"HEAD"}
        return {name: f"{name}~0" for name in sorted(names)}

    def is_pushed(self) -> bool:
        return not (self._git.stashes or any(self._git.branches.values()))

    def commit(self, revision: str) -> str:
        parts = re.fullmatch(_REVISION, revision)
        assert parts
        name = self._head if parts[1] in ("HEAD", "@") else parts[1]
        back = sum(int(count or 1) for count in re.split("[~^]", parts[2])[1:])
        is_known = name == self._head or name in self._git.branches or re.fullmatch(_SHARED, name)
        return f"{name}~{back}" if is_known else ""

    def commits_only_on(
        self, *refs: str, keeping: str = "", pruned: bool = False
    ) -> Sequence[str] | None:
        if pruned:
            return None  # a scene does not say whether a branch is merged or only pushed
        commits = []
        for ref in refs:
            own = [f"{ref}~{back}" for back in range(self._git.branches.get(ref, 0))]
            commits += own[: own.index(keeping)] if keeping in own else own
        return commits

    def stashes(self) -> Sequence[str]:
        return [f"stash@{{{number}}}~0" for number in range(self._git.stashes)]

    def config(self) -> Mapping[str, str]:
        return self._git.config
