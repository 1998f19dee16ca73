"""The roles that read and change files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from ...model.effects import Run
from ...model.words import UNKNOWN, Stream, Word, derived, is_known
from ...programs.arguments import Arguments
from ..machine.invocation import Invocation
from ..machine.ledger import STANDARD_INPUT, Recorder, selection
from .archives import unpack
from .compressors import recode
from .editors import edits_by, may_empty

_REMOTE = re.compile(r"(?![A-Za-z]:\\|[C-Z]:/)[^/\\\0]*:")
_STANDARD_OUTPUT = ("-", "/dev/stdout")
_TAKEN_IN = frozenset(("read", "search", "packed", "object", "select", "source"))


def is_remote(word: str, arguments: Arguments) -> bool:
    """Whether an operand of scp, rsync or their like is `host:path` or `s3://bucket`."""
    return arguments.program.network and _REMOTE.match(word) is not None


def read_inputs(call: Invocation, arguments: Arguments) -> list[Stream]:
    """Record the files whose content the program takes in, and return that content."""
    recorder, contents = call.recorder, []
    for role, given in arguments.roles.items():
        for word in given if role in _TAKEN_IN else ():
            file, below = _input(role, word, arguments)
            if file in STANDARD_INPUT:
                contents.append(call.frame.stdin)
            elif file is not None:
                contents.append(recorder.read(file, recursive=below))
    return contents


def _input(role: str, word: Word, arguments: Arguments) -> tuple[Word | None, bool]:
    """Return the path that a word makes the program read, and whether all below it is read too."""
    recursive = "recursive" in arguments.options
    if role in ("read", "search"):
        return word, recursive or role == "search"
    if role == "packed":
        return _under(arguments.options.get("directory"), word), True
    if role == "object":
        return derived(word, word.rpartition(":")[2]), False
    if role == "select":
        return None if word.startswith("!") else selection(word), False
    transfer = _transfer(arguments)
    is_read = transfer != "link" and not is_remote(word, arguments)
    return word if is_read else None, recursive or transfer == "move"


def _under(folders: Sequence[Word] | None, word: Word) -> Word:
    return derived(word, posixpath.join(folders[-1], word)) if folders else word


def _last_name(url: str) -> str:
    path = re.split("[?#]", url.partition("://")[2] or url)[0]
    return re.split("[/:]", path.rstrip("/"))[-1]


def change_files(call: Invocation, arguments: Arguments, output: Stream) -> None:
    recorder, roles = call.recorder, arguments.roles
    recursive = "recursive" in arguments.options
    edits = edits_by(arguments) if "edit" in roles else ()
    for role, words in roles.items():
        for word in words:
            if role == "write" and word not in _STANDARD_OUTPUT:
                recorder.write(word, output, append="append" in arguments.options)
            elif role == "download":
                recorder.write(derived(word, _last_name(word)), output)
            elif role == "member":
                recorder.write(_under(roles.get("tree"), word), output, recursive=True)
            elif role == "clone":
                named = (
                    derived(url, _last_name(url).removesuffix(".git"))
                    for url in roles.get("url", ())
                )
                recorder.make_folder(word or next(named, word), filled_from=output)
            elif role in ("edit", "permit"):
                recorder.edit(
                    word,
                    recursive=recursive or _found(word),
                    permissions=role == "permit",
                    replaces=may_empty(arguments),
                    edits=edits,
                )
            elif role == "tree" and arguments.root.names != "git":
                unpack(call, arguments, word, output)
            elif role == "recode" and word not in STANDARD_INPUT:
                recode(call, arguments, word)
            elif role == "reformat" and recorder.resolve(word)[1] == "file":
                recorder.edit(word, edits=())
            elif role in ("folder", "tree"):
                recorder.make_folder(word, filled_from=output if role == "tree" else None)
            elif role == "prune":
                path, kind = recorder.resolve(word)
                if kind or not is_known(path):
                    recorder.delete(word)
            elif role in ("delete", "purge"):
                recorder.delete(word, recursive=recursive or role == "purge" or _found(word))
            elif role in ("target", "mirror") and not is_remote(word, arguments):
                _fill_target(recorder, arguments, word, output, mirror=role == "mirror")
    if "source" in roles and _transfer(arguments) == "move":
        for word in roles["source"]:
            if not is_remote(word, arguments):
                whole = word.wholesale or recorder.resolve(word)[1] != "file"
                recorder.delete(word, recursive=whole, moved=True)


def _found(word: Word) -> bool:
    """A path that `find` printed stands for all that it walks."""
    return any(isinstance(source, Run) and source.program == "find" for source in word.sources)


def _transfer(arguments: Arguments) -> str:
    if "remove-source-files" in arguments.options:
        return "move"
    if "symbolic" in arguments.options:
        return "link"
    return arguments.program.transfer


def _keeps_target(arguments: Arguments) -> bool:
    """Whether a copy or a move leaves a file that is there already, or a backup of it."""
    if arguments.program.style != "gnu":
        return arguments.given("ignore-existing backup")
    return arguments.given("backup b") or (
        arguments.given("no-clobber n") and not arguments.given("force f")
    )


def _fill_target(
    recorder: Recorder, arguments: Arguments, target: Word, output: Stream, *, mirror: bool
) -> None:
    sources, transfer = arguments.roles.get("source", ()), _transfer(arguments)
    into_folder = "no-target-directory" not in arguments.options and (
        len(sources) > 1
        or recorder.ledger.with_slashes(target, "").endswith("/")
        or "target-directory" in arguments.options
        or recorder.resolve(target)[1] == "folder"
    )
    for source in sources:
        remote = is_remote(source, arguments)
        path = source.partition(":")[2] if remote else source
        path = recorder.ledger.with_slashes(path, "")
        name = posixpath.basename(path.rstrip("/"))
        # `cp dir/. to` and `rsync dir/ to` copy what the folder holds.
        contents_only = (
            name in ("", ".", "..")
            or (arguments.program.network and path.endswith("/"))
            or (arguments.program.style == "dos" and recorder.resolve(source)[1] == "folder")
        )
        destination = target
        if (into_folder or mirror) and not contents_only:
            destination = derived(target, posixpath.join(target, name))
        if transfer == "link":
            recorder.link(destination, source, replaces=arguments.given("force f"))
            continue
        resolved, kind = (UNKNOWN, None) if remote else recorder.resolve(source)
        below = kind != "file" and (transfer == "move" or "recursive" in arguments.options)
        unseen = Stream("") if source == "/dev/null" else Stream()
        known = recorder.ledger.contents.get(resolved, unseen)
        content = Stream(known.text, output.sources, known.span)
        is_copy = transfer == "copy"
        recorder.write(
            destination,
            content,
            recursive=below,
            follow=is_copy,
            replaces=not _keeps_target(arguments),
            origin=resolved if remote or is_copy else recorder.resolve(source, follow=False)[0],
        )
        if mirror and kind != "file":
            recorder.delete(derived(destination, destination.rstrip("/") + "/"), recursive=True)
