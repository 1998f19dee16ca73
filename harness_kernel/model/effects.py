"""Effects: the things that a call would do. Rules see these, never raw text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Literal

from attrs import field, frozen

from .effect import Effect
from .sql import only_reads
from .words import UNKNOWN, Stream, Word, readable

#: Where a program's standard output goes. A `capture` is a `$(...)`.
Output = Literal["agent", "pipe", "capture", "file", "nowhere"]
#: Each piece of text that goes, with the one that takes its place. Parts may be UNKNOWN.
Edits = tuple[tuple[str, str], ...]
UNKNOWN_EDITS: Edits = (("", UNKNOWN),)


@frozen(kw_only=True, repr=False, slots=False)
class Run(Effect):
    """A program runs. A wrapper such as `env` and the command that it wraps are one each."""

    #: The basename: `git` for `/usr/bin/git`.
    program: str
    args: tuple[Word, ...]
    cwd: str
    #: The variables that the call itself exports to it.
    env: Mapping[str, Word] = field(hash=False)
    #: For a program with subcommands in the program table: `("stash", "drop")`.
    subcommand: tuple[str, ...]
    #: Each option's values under its first name in the program table; a flag has none.
    options: Mapping[str, tuple[Word, ...]] = field(hash=False)
    operands: tuple[Word, ...]
    stdin: Stream
    output: Output
    #: It only says what it would do, or prints its help.
    dry: bool = False
    #: For git, the branch that is checked out by then, if known.
    branch: str | None = None
    #: A shell function that starts itself again in a new process, without end.
    self_spawning: bool = False
    #: What the program table says that these arguments do, such as `publishes`.
    acts: tuple[str, ...] = ()
    #: The places in `subcommand + operands` of words that may be the value of an unknown option.
    doubtful: tuple[int, ...] = ()
    #: Its verb changes nothing in what it targets. None if that is not known.
    only_reads: bool | None = None
    #: What it acts on, such as a `context`, by flag, variable or file. A value may be UNKNOWN.
    targets: Mapping[str, str] = field(factory=dict, hash=False)
    #: The hosts that it names, besides those of its `Fetch` effects. One may be UNKNOWN.
    hosts: tuple[str, ...] = ()
    #: The packages that it names to be installed, without their versions.
    packages: tuple[str, ...] = ()

    def has(self, *options: str) -> bool:
        """Whether any of these options is given. Names have no dashes."""
        return not self.options.keys().isdisjoint(options)

    def __str__(self) -> str:
        words = (f"'{arg}'" if " " in arg or not arg else arg for arg in self.args)
        return readable(f"run {' '.join((self.program, *words))} in {self.cwd}")


@frozen(kw_only=True, repr=False, slots=False)
class PathEffect(Effect):
    """Something happens to a path."""

    #: Absolute, with `..` and symlinks resolved. Parts of it may be UNKNOWN.
    path: str
    #: The same before symlinks are resolved.
    named: str
    #: None if it does not exist and the call does not say.
    is_folder: bool | None = None
    #: Everything below the path is affected too.
    recursive: bool = False
    #: It is one match of a glob that takes everything in its folder.
    wholesale: bool = False
    #: A file tool or a patch does it, rather than a shell command.
    by_tool: bool = False
    #: The unknown part of the path is what another command prints.
    piped: bool = False

    def __str__(self) -> str:
        verb = type(self).__name__.lower()
        return readable(f"{verb} {self.path}{' recursively' if self.recursive else ''}")


@frozen(kw_only=True, repr=False, slots=False)
class Read(PathEffect):
    """A path's content is read."""

    #: The content goes straight to the agent. Otherwise, follow the data flow.
    shown: bool = False


@frozen(kw_only=True, repr=False, slots=False)
class Write(PathEffect):
    """A path is created, or its content or its permissions change."""

    #: Only its owner or its mode changes.
    permissions: bool = False
    #: Nothing of the file's content is kept, as it is by an edit or an append.
    replaces: bool = False
    #: The path that is copied or moved here. It is UNKNOWN if that is on another machine.
    origin: str | None = None
    #: What it does to the text. Only new text, as by an append or a whole write, replaces "".
    edits: Edits = field(default=UNKNOWN_EDITS, eq=False, repr=False)

    @property
    def text(self) -> str:
        """All that it puts into the file. Parts may be UNKNOWN."""
        return "\n".join(new for _, new in self.edits)


@frozen(kw_only=True, repr=False, slots=False)
class Delete(PathEffect):
    """A path goes away."""

    #: It lives on under another name, for which there is a `Write`.
    moved: bool = False


@frozen(kw_only=True, repr=False, slots=False)
class Discard(Effect):
    """Git throws away the changes to files, the files that it does not track, or commits."""

    #: A `worktree` goes whole. A `branch` is deleted, or else moved to `source`.
    what: Literal["changes", "untracked", "ignored", "worktree", "stash", "branch"]
    #: The root of the work tree. It is UNKNOWN if git may act on another, or by other settings.
    root: str
    #: Branches; a stash, or none for all; or paths and globs from the root, which itself is "".
    names: tuple[str, ...] = ()
    #: The paths and globs that are left alone.
    spared: tuple[str, ...] = ()
    #: The revision that takes their place. Changes with none give way to the index.
    source: str | None = None
    #: Changes go from the index too.
    staged: bool = False
    #: It goes into untracked folders.
    recursive: bool = True
    #: It goes into submodules and nested repositories.
    nested: bool = False

    def __str__(self) -> str:
        names = "".join(f" {name or '.'}" for name in self.names)
        source = f" for {self.source}" if self.source else ""
        return readable(f"discard {self.what}{names}{source} in {self.root}")


@frozen(kw_only=True, repr=False, slots=False)
class Stage(PathEffect):
    """A path is added to git's index."""

    #: Ignored files are added too.
    forced: bool = False
    #: It is one of the files that git finds to take in, for a pathspec or for a commit.
    implied: bool = False
    #: A commit takes it as it was staged before the call, whatever the file holds by now.
    from_index: bool = False


@frozen(kw_only=True, repr=False, slots=False)
class Variable(Effect):
    """A shell expands a variable that comes from outside the call, and is named as a credential."""

    name: str

    def __str__(self) -> str:
        return f"expand ${self.name}"


@frozen(kw_only=True, repr=False, slots=False)
class Fetch(Effect):
    """The network is used. `sources` is what is sent; a raw socket has a `tcp://` URL."""

    _ends_flow: ClassVar[bool] = True

    url: str
    #: In lower case, and `localhost` for this machine. It may be UNKNOWN, or "" if none is named.
    host: str = ""
    #: What is sent only serves to log in, as in an `Authorization` header.
    credential: bool = False
    #: The HTTP method, in capitals. `GET` also stands for any other use of the network.
    method: str = "GET"
    #: The text that the request carries, as far as it is known.
    body: str = field(default="", repr=False)

    def __str__(self) -> str:
        return readable(f"fetch {self.url}")


#: `mysql` is SQL in which a backslash escapes a quote.
QueryLanguage = Literal["sql", "mysql", "redis", "mongo", "cypher"]


@frozen(kw_only=True, repr=False, slots=False)
class Query(Effect):
    """Text is given to a database to run."""

    language: QueryLanguage
    #: Parts of it may be UNKNOWN.
    text: str
    #: The absolute path of a database that is one file, or `:memory:`. Otherwise it is empty.
    database: str = ""

    @property
    def only_reads(self) -> bool | None:
        """Whether it is SQL that changes nothing. None if that is not known."""
        return only_reads(self.text, self.language)

    def __str__(self) -> str:
        return readable(f"query {' '.join(self.text[:200].split())}")


@frozen(kw_only=True, repr=False, slots=False)
class Call(Effect):
    """A tool is called. Rules see every call; a verdict leaves out those of a host's own."""

    #: As the host spells it: `mcp__github__get_issue`, or `github_get_issue`.
    name: str
    #: The MCP server, or "" if the name gives none.
    server: str
    #: The name without the server: `get_issue`.
    tool: str
    arguments: Mapping[str, Any] = field(hash=False)
    #: What its name says that it does, such as `destroys`. Empty if it is described.
    acts: tuple[str, ...] = ()

    def __str__(self) -> str:
        return readable(f"call {self.name[:200]}")


#: What cannot be known: the name of a program; the whole text given to a shell; a part of some
#: code; the content of a script that the call itself wrote; or what follows a syntax error.
Obscurity = Literal["program", "shell text", "code", "script", "syntax"]
#: The detail of unknown code that is only a value, in a program which is otherwise written out.
ONLY_A_VALUE = "a value"


@frozen(kw_only=True, repr=False, slots=False)
class Opaque(Effect):
    """Something unknowable runs. `sources` is where its text comes from."""

    kind: Obscurity
    detail: str = ""

    def __str__(self) -> str:
        return readable(f"unknown {self.kind}{f' ({self.detail})' if self.detail else ''}")


@frozen(kw_only=True, repr=False, slots=False)
class Remote(Effect):
    """An effect on another machine or in a container, which rules on its own kind do not see."""

    #: As the command names it: a host, a container or a pod.
    machine: str
    #: Its paths are that machine's. `/<home>` and `/<folder>` stand for where it starts.
    effect: Effect

    def __str__(self) -> str:
        return readable(f"on {self.machine}: {self.effect}")


def distinct(effects: Iterable[Effect]) -> tuple[Effect, ...]:
    given = tuple(effects)
    return given if len(given) < 2 else tuple({id(effect): effect for effect in given}.values())


def sources_of(carriers: Iterable[Word | Stream]) -> tuple[Effect, ...]:
    sources: list[Effect] = []
    for carrier in carriers:
        if carrier.sources:
            sources += carrier.sources
    return distinct(sources)


def hosts_of(effect: Effect) -> Sequence[str]:
    """Return the hosts that the effect reaches."""
    if isinstance(effect, Fetch):
        return [effect.host] if effect.host else []
    return effect.hosts if isinstance(effect, Run) else ()
