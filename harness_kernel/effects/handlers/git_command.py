"""One git command: its pathspecs, revisions and settings, as a `Discard` needs them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import dropwhile
from typing import Any, NamedTuple

from ...model.effect import Span
from ...model.effects import Discard
from ...model.paths import below, is_within
from ...model.words import UNKNOWN, is_known
from ...model.workspace import Checkout
from ...programs.arguments import Arguments
from ..machine.invocation import Invocation

#: With one of these, git may act on other files than it would be asked about.
_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_ICASE_PATHSPECS")
_SETTINGS = ("core.worktree", "core.excludesfile", "core.ignorecase", "include", UNKNOWN)

PATHSPEC_MAGIC = r":(\([^)]*\)|[/!^]*):?"
FALSE = ("false", "no", "off", "0")


class GitCommand(NamedTuple):
    """One git command, where it runs."""

    call: Invocation
    arguments: Arguments
    root: str
    #: The branch that is checked out by now, and before the call. A detached one is `HEAD`.
    head: str
    first_head: str

    @classmethod
    def of(
        cls, call: Invocation, arguments: Arguments, checkout: Checkout | None, head: str | None
    ) -> GitCommand:
        """`head` is the branch that is checked out by now."""
        root = checkout.root if checkout and _acts_in_place(call, arguments) else UNKNOWN
        first_head = checkout.branch if checkout else None
        return cls(call, arguments, root, head or "HEAD", first_head or "HEAD")

    @property
    def span(self) -> Span | None:
        first, last = self.call.argv[0].span, self.call.argv[-1].span
        return (first[0], max(first[1], last[1])) if first and last else first

    def discard(self, what: Any, **fields: Any) -> Discard:
        fields = {"root": self.root, **fields}
        return Discard(command=self.call.argv, span=self.span, what=what, **fields)

    def changes(
        self, pathspecs: Sequence[str], source: str | None = None, *, keeps_index: bool = False
    ) -> Discard:
        return self.discard(
            "changes",
            **self.paths(pathspecs),
            source=source and self.revision(source),
            staged=bool(source) and not keeps_index,
            nested=self.enters_submodules(),
        )

    def moves(self, branch: str, source: str) -> Discard:
        return self.discard("branch", names=(branch,), source=self.revision(source))

    def enters_submodules(self) -> bool:
        if self.call.ledger.kind(f"{self.root}/.gitmodules") is None:
            return False
        recurse = self.setting("submodule.recurse") or "false"
        return self.arguments.given("recurse-submodules") or recurse not in FALSE

    def setting(self, key: str) -> str | None:
        for given in reversed(self.arguments.options.get("config", ())):
            name, equals, value = given.lower().partition("=")
            if name == key:
                return value if equals else "true"
        repository = self.call.ledger.repository(self.root)
        config = repository.config() if repository else None
        return config[key].lower() if config and key in config else None

    def revision(self, name: str) -> str:
        """A revision as it is called before the call, which may have changed branch since."""
        name = "@{-1}" if name == "-" else name
        if self.head == self.first_head:
            return name
        if name.startswith("@{-"):
            return UNKNOWN
        return re.sub(r"^(?:HEAD|@)(?![\w/-]|\{)|^(?:HEAD)?(?=@\{)", lambda _: self.head, name)

    def has_letter(self, letter: str) -> int:
        """How often a short option is given, where the program table gives it another's name."""
        own = dropwhile(lambda word: word != self.arguments.subcommand[0], self.call.argv)
        clusters = (re.match(r"-[A-Za-z]+", word) for word in own)
        return sum(cluster[0].count(letter) for cluster in clusters if cluster)

    def paths(self, pathspecs: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """The `names` and the `spared` of a discard. With no pathspec it takes the whole tree."""
        if self.arguments.given("pathspec-from-file stdin"):
            pathspecs = [UNKNOWN]
        names, spared = [], []
        for pathspec in pathspecs:
            magic = re.match(PATHSPEC_MAGIC, pathspec)
            words, text = (magic[1], pathspec[magic.end() :]) if magic else ("", pathspec)
            name = self.from_root(text, from_top=bool(re.search("/|top", words)))
            if not re.search("[!^]|exclude", words):
                names.append(UNKNOWN if re.search("icase|attr", words) else name)
            elif is_known(name) and not re.search("glob|literal|attr", words):
                spared.append(name)
        return {"names": tuple(names) or ("",), "spared": tuple(spared)}

    def from_root(self, text: str, *, from_top: bool = False) -> str:
        recorder = self.call.recorder
        if from_top:
            recorder.cwd = self.root
        path = recorder.resolve(text or ".", follow=False)[0]
        return below(path, self.root) if is_within(path, self.root) else UNKNOWN


def _acts_in_place(call: Invocation, arguments: Arguments) -> bool:
    """Whether git would see what it sees when it is asked before the call."""
    variables = {*call.state.environment(), *(call.ledger.variables or ())}
    settings = (*arguments.options.get("config", ()), *arguments.options.get("config-env", ()))
    return (
        variables.isdisjoint(_VARIABLES)
        and not any(setting.lower().startswith(_SETTINGS) for setting in settings)
        and call.ledger.existed(call.state.cwd)
    )
