"""The effects found so far, and the files as the call would have left them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from ...model.copies import like
from ...model.credentials import is_credential_variable
from ...model.effect import Effect, Span
from ...model.effects import (
    UNKNOWN_EDITS,
    Delete,
    Edits,
    Fetch,
    Obscurity,
    Opaque,
    Read,
    Stage,
    Variable,
    Write,
)
from ...model.limits import Budget
from ...model.paths import join, resolve
from ...model.repository import Repository
from ...model.urls import host_in
from ...model.windows import portable
from ...model.words import SOME_NAME, UNKNOWN, Stream, Word, derived
from ...model.workspace import Checkout, Kind, Workspace
from .elsewhere import Elsewhere
from .scripts import Scripts

E = TypeVar("E", bound=Effect)

STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")
_READ, _WRITE = Read(path="", named=""), Write(path="", named="")
_DELETE, _STAGE = Delete(path="", named=""), Stage(path="", named="")


def selection(glob: Word) -> Word:
    """A stand-in for the files that a search picks by name, wherever they are."""
    return derived(glob, f"{SOME_NAME}/{glob.lstrip('/')}")


class Ledger:
    """Also a `Workspace`: the real one, plus the folders and links that the call makes."""

    def __init__(self, workspace: Workspace) -> None:
        self.home, self.temp = workspace.home, workspace.temp
        #: Also true on other systems while PowerShell or `cmd` runs, which take `\` for `/`.
        self.windows = workspace.windows
        self.budget = Budget()
        self.scripts = Scripts(self.budget)
        self.effects: list[Effect] = []
        #: What the call has put in each file that it wrote.
        self.contents: dict[str, Stream] = {}
        #: The files that it has edited or appended to, whose text on disk still counts.
        self.amended: set[str] = set()
        #: The content of the `/dev/fd/N` of each process substitution.
        self.pipes: dict[str, Stream] = {}
        #: What arrives on each descriptor that was opened on `/dev/tcp`.
        self.sockets: dict[str, Stream] = {}
        self.folders: set[str] = set()
        self.links: dict[str, str] = {}
        #: The paths below each folder that has been searched.
        self.listings: dict[str, list[str]] = {}
        #: What the call has chosen for later commands, such as a context, by setting and place.
        self.selected: dict[tuple[str, ...], str] = {}
        self.variables = workspace.variables
        self._workspace = workspace

    def blank(self) -> Ledger:
        """A ledger for another reading of the same call."""
        return Ledger(self._workspace)

    def elsewhere(self) -> Ledger:
        """Return a ledger for what the same call does on another machine."""
        ledger = Ledger(Elsewhere())
        ledger.budget, ledger.scripts = self.budget, self.scripts
        return ledger

    def with_slashes(self, text: str, folder: str) -> str:
        """Return a path with `/` between its names, whichever way it was written."""
        return portable(text, folder, self.temp) if self.windows else text

    def add(self, effect: E) -> E:
        """Record an effect, and return it as recorded."""
        self.budget.spend_steps(1)
        effect = self.scripts.placed(effect)
        self.effects.append(effect)
        return effect

    def inherited(self, name: str, span: Span | None = None) -> Word:
        """Return the unknown value of a variable that comes from outside the call."""
        if not is_credential_variable(name):
            return Word(UNKNOWN, span)
        return Word(UNKNOWN, span, (self.add(Variable(name=name, span=span)),))

    def open_pipe(self, content: Stream) -> str:
        """Return the path of a new process substitution, which holds `content`."""
        path = f"/dev/fd/{63 + len(self.pipes)}"
        self.pipes[path] = content
        return path

    def is_inherited(self, name: str) -> bool:
        """Whether the shell got the variable from its host, and so exports any new value."""
        return name in (self.variables or ())

    def variable(self, name: str) -> str:
        return self._workspace.variable(name)

    def kind(self, path: str) -> Kind | None:
        if path in self.links:
            return "link"
        return self._workspace.kind(path) or ("folder" if path in self.folders else None)

    def existed(self, path: str) -> bool:
        """Whether something was at the path before the call."""
        return self._workspace.kind(path) is not None

    def real_name(self, path: str) -> str:
        return self._workspace.real_name(path)

    def link_target(self, path: str) -> str:
        return self.links.get(path) or self._workspace.link_target(path)

    def entries(self, folder: str) -> Sequence[str]:
        return self._workspace.entries(folder)

    def kinds_in(self, folder: str) -> Mapping[str, Kind]:
        return self._workspace.kinds_in(folder)

    def read(self, path: str) -> bytes | None:
        """What was there before the call. `contents` has what the call has put there since."""
        return None if UNKNOWN in path or path in self.links else self._workspace.read(path)

    def checkout(self, folder: str) -> Checkout | None:
        return None if UNKNOWN in folder else self._workspace.checkout(folder)

    def worktrees(self, root: str) -> Sequence[str]:
        return self._workspace.worktrees(root)

    def repository(self, folder: str) -> Repository | None:
        return self._workspace.repository(folder)


class Recorder:
    """Records the effects of one command or file tool, from the words that name their targets."""

    def __init__(
        self, ledger: Ledger, cwd: str, command: tuple[str, ...] = (), by_tool: bool = False
    ) -> None:
        self.ledger, self.cwd = ledger, cwd
        self.command, self.by_tool = command, by_tool

    def resolve(self, text: str, *, follow: bool = True) -> tuple[str, Kind | None]:
        return resolve(self.ledger, self.cwd, text, follow=follow)

    def _target(
        self, word: Word, *, recursive: bool = False, follow: bool = True, folder: bool = False
    ) -> dict[str, Any]:
        """Return the fields that all effects on a path have."""
        ledger, cwd = self.ledger, self.cwd
        ledger.budget.spend_characters(len(cwd))
        path, kind = resolve(ledger, cwd, word, follow=follow)
        text = ledger.with_slashes(word, cwd)
        is_folder: bool | None = kind == "folder"
        if kind is None:
            is_folder = True if folder or text.endswith("/") else None if recursive else False
        return {
            "command": self.command,
            "span": word.span,
            "path": path,
            "named": join(cwd, text),
            "is_folder": is_folder,
            "recursive": recursive,
            "wholesale": word.wholesale,
            "by_tool": self.by_tool,
            "piped": UNKNOWN in word and bool(word.sources),
        }

    def read(self, word: Word, *, recursive: bool = False, shown: bool = False) -> Stream:
        if word in self.ledger.pipes:
            return self.ledger.pipes[word]
        if not word or word == "/dev/null":
            return Stream("")
        target = self._target(word, recursive=recursive)
        target["shown"] = shown
        if content := self.ledger.contents.get(target["path"]):
            target["sources"] = content.sources
        read = self.ledger.add(like(_READ, target))
        return Stream(content.text, (read,), content.span) if content else Stream(UNKNOWN, (read,))

    def write(
        self,
        word: Word,
        content: Stream,
        *,
        append: bool = False,
        recursive: bool = False,
        follow: bool = True,
        replaces: bool = True,
        origin: str | None = None,
        edits: Edits | None = None,
    ) -> None:
        if word in self.ledger.pipes:
            self.ledger.pipes[word] = content
        elif word and word != "/dev/null":
            target = self._target(word, recursive=recursive, follow=follow)
            target |= {
                "replaces": replaces and not append,
                "origin": origin,
                "edits": (("", content.text),) if edits is None else edits,
                "sources": content.sources,
            }
            write = self.ledger.add(like(_WRITE, target))
            stored = Stream(content.text, (write,), content.span)
            if append and (before := self.ledger.contents.get(write.path)):
                stored = Stream(before.text + content.text, (*before.sources, write))
            elif append:
                self.ledger.amended.add(write.path)
            else:
                self.ledger.amended.discard(write.path)
            self.ledger.budget.spend_characters(len(stored.text))
            self.ledger.contents[write.path] = stored

    def edit(
        self,
        word: Word,
        *,
        recursive: bool = False,
        permissions: bool = False,
        replaces: bool = False,
        edits: Edits = UNKNOWN_EDITS,
    ) -> None:
        """A write that leaves what is known of the content in place."""
        if word:
            target = self._target(word, recursive=recursive)
            target |= {"replaces": replaces, "permissions": permissions}
            target["edits"] = () if permissions else edits
            self.ledger.add(like(_WRITE, target))
            if not permissions and target["path"] not in self.ledger.contents:
                self.ledger.amended.add(target["path"])

    def make_folder(
        self, word: Word, *, filled_from: Stream | None = None, replaces: bool = False
    ) -> None:
        if word:
            target = self._target(word, recursive=filled_from is not None, folder=True)
            target |= {"edits": UNKNOWN_EDITS if filled_from else (), "replaces": replaces}
            target["sources"] = filled_from.sources if filled_from else ()
            self.ledger.add(like(_WRITE, target))
            self.ledger.folders.add(target["path"])

    def link(self, word: Word, destination: str, *, replaces: bool = False) -> None:
        target = self._target(word, follow=False)
        self.ledger.add(like(_WRITE, target | {"replaces": replaces}))
        if destination and UNKNOWN not in destination:
            self.ledger.links[target["path"]] = self.ledger.with_slashes(destination, "")

    def delete(self, word: Word, *, recursive: bool = False, moved: bool = False) -> None:
        if word:
            target = self._target(word, recursive=recursive, follow=False)
            self.ledger.add(like(_DELETE, target | {"moved": moved}))

    def stage(self, word: Word, *, forced: bool) -> None:
        target = self._target(word, recursive=True, follow=False)
        self.ledger.add(like(_STAGE, target | {"forced": forced}))

    def fetch(
        self,
        url: Word,
        sent: tuple[Effect, ...] = (),
        *,
        credential: bool = False,
        method: str = "GET",
        body: str = "",
        host: str | None = None,
    ) -> Fetch:
        return self.ledger.add(
            Fetch(
                command=self.command,
                span=url.span,
                sources=sent,
                url=url,
                host=host_in(url) if host is None else host,
                credential=credential,
                method=method,
                body=body,
            )
        )

    def opaque(self, kind: Obscurity, text: Word | Stream, detail: str = "") -> Opaque:
        span = text.span or getattr(next(iter(self.command), None), "span", None)
        return self.ledger.add(
            Opaque(command=self.command, span=span, sources=text.sources, kind=kind, detail=detail)
        )
