"""The cmdlets that read and change files."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...model.effects import sources_of
from ...model.paths import expand_home, join
from ...model.program import Program
from ...model.words import SOME_NAME, UNKNOWN, Stream, Word, derived
from ...programs.arguments import Arguments
from ..handlers import finders, operands
from ..machine import globs
from ..machine.frame import Sink
from ..machine.state import Value
from . import variables
from .binding import Call
from .shell import Shell
from .values import (
    SOMETHING,
    Code,
    DeepItem,
    Item,
    as_stream,
    joined_path,
    lines_of,
    parent_of,
    text_of,
    unknown,
)

_PROVIDER = re.compile(r"(?i)\A(?:microsoft\.powershell\.core\\)?filesystem::")
#: These drives hold PowerShell's own names, and no files.
_NAMES = re.compile(r"(?i)(?:env|variable|function|alias):")
_ENVIRONMENT = re.compile(r"(?i)env:[\\/]?\*?")


def literal(shell: Shell, path: Word) -> Word:
    text = _PROVIDER.sub("", path)
    if text.lower().startswith("temp:"):
        text = f"{shell.ledger.temp}/{text[5:]}"
    elif text.startswith("~"):
        text = expand_home(text.replace("\\", "/"), shell.ledger.home)
    return path if text == path else derived(path, text)


def expand(shell: Shell, path: Word, *, hidden: bool = False) -> list[Word]:
    """The paths that a wildcard matches. As with `grep x *`, reading passes over dot files."""
    path = literal(shell, path)
    pattern = shell.ledger.with_slashes(path, shell.state.cwd)
    if not globs.is_pattern(pattern) or (
        isinstance(path, Item) and not (path.wholesale and hidden)
    ):
        return [path]
    matches = globs.expand(shell.ledger, shell.state.cwd, pattern, any_case=True, hidden=hidden)
    shell.budget.spend_words(len(matches))
    kind, wholesale = type(path), globs.takes_everything(pattern)
    kind = kind if issubclass(kind, Item) else Word
    return [kind(match, path.span, path.sources, wholesale) for match in matches or [path]]


def _named(call: Call, *, piped: bool) -> Value:
    given = call.values("path", "literalpath")
    # A block in place of a path is run for each input, to give the path.
    return _delayed(call, given) if given or not piped else call.input or ()


def _delayed(call: Call, value: Value) -> Value:
    if not (value and isinstance(value[0], Code)):
        return value
    with call.shell.capturing() as output:
        call.shell.call(value[0], (), {"$_": call.input or unknown()})
    return tuple(output)


def paths(call: Call, *, piped: bool = True, hidden: bool = False) -> Iterator[Word]:
    """The files that `-Path`, `-LiteralPath` or the pipeline name."""
    for path in _named(call, piped=piped):
        if _NAMES.match(path):
            continue
        if _filters(call) and (call.has("recurse") or "*" in path):
            yield from _selected(call, _folder_of(path))
        elif call.has("literalpath") and not path.wholesale:
            yield literal(call.shell, path)
        else:
            yield from expand(call.shell, path, hidden=hidden)


def _filters(call: Call) -> Value:
    names = call.values("include") or call.values("filter")
    return () if any(map(globs.takes_everything, names)) else names


def _folder_of(path: Word) -> Word:
    everything = globs.takes_everything(path.replace("\\", "/"))
    return (parent_of(path) or derived(path, ".")) if everything else path


def _selected(call: Call, folder: Word, names: Value = ()) -> Iterator[Item]:
    return selection(call, literal(call.shell, folder), names or _filters(call))


def selection(call: Call, folder: Word, names: Value) -> Iterator[Item]:
    """What a filter picks below a folder, in the manner of `find -name`."""
    start = derived(folder, call.recorder.resolve(folder)[0])
    found = finders.results(call.invocation, start, names)
    call.shell.budget.spend_words(len(found))
    return (Item(path, folder.span or call.argv[0].span, folder.sources) for path in found)


def list_children(call: Call) -> Value:
    items: list[Word] = []
    for path in _named(call, piped=True) or (derived(call.argv[0], "."),):
        if _NAMES.match(path):
            items += _held(call, path)
            continue
        folder = literal(call.shell, _folder_of(path))
        resolved, kind = call.recorder.resolve(folder)
        if globs.is_pattern(resolved.rpartition("/")[2]) and not call.has("literalpath"):
            name = derived(folder, resolved.rpartition("/")[2])
            items += _selected(call, parent_of(folder) or derived(folder, "."), (name,))
        elif _filters(call):
            items += _selected(call, folder)
        elif kind == "file":
            items.append(Item(resolved, path.span, path.sources))
        else:
            listed = DeepItem if call.has("recurse") else Item
            items.append(listed(f"{resolved.rstrip('/')}/*", path.span, path.sources, True))
    return tuple(items)


def _held(call: Call, name: Word) -> Value:
    if not _ENVIRONMENT.fullmatch(name):
        return variables.look_up(call.shell, name)
    listing = call.shell.invocation((derived(name, "env"),)).redirected(stdout=Sink("pipe"))
    run = listing.record_run("env")
    return (Word(UNKNOWN, name.span, (run,)),)


def _names(call: Call) -> list[Word]:
    return [path for path in call.values("path", "literalpath") if _NAMES.match(path)]


def get_item(call: Call) -> Value:
    here = call.shell.state.cwd
    items = (
        Item(
            join(here, call.shell.ledger.with_slashes(path, here)),
            path.span,
            path.sources,
            path.wholesale,
        )
        for path in paths(call)
    )
    return (*items, *(word for name in _names(call) for word in _held(call, name)))


def read(call: Call) -> Value:
    contents = [call.recorder.read(path) for path in paths(call)]
    held = (word for name in _names(call) for word in _held(call, name))
    if call.has("raw"):
        return (*(Word(c.text, c.span, c.sources) for c in contents), *held)
    return (*(line for content in contents for line in lines_of(content)), *held)


def read_as_data(call: Call) -> Value:
    return unknown(read(call) if call.has("path", "literalpath") else call.objects())


def search(call: Call) -> Value:
    given = call.objects()
    files = [*paths(call, piped=False), *(word for word in given if isinstance(word, Item))]
    lines = [line for path in files for line in lines_of(call.recorder.read(path))]
    return SOMETHING if call.has("quiet") else unknown(lines, given)


def remove(call: Call) -> None:
    for name in _names(call):
        variables.store(call.shell, name, ())
    strays = (path for word in call.rest for path in expand(call.shell, word, hidden=True))
    for path in (*paths(call, hidden=True), *strays):
        call.recorder.delete(path, recursive=call.has("recurse") or isinstance(path, DeepItem))


def _transfer(call: Call, program: Program, sources: list[Word], target: Word) -> None:
    arguments = Arguments(program)
    arguments.roles = {"source": sources, "target": [target]}
    if call.has("recurse"):
        arguments.options["recursive"] = ()
    contents = operands.read_inputs(call.invocation, arguments)
    if call.has("tosession"):
        call.recorder.fetch(call.text("tosession"), sources_of(contents))
    else:
        operands.change_files(call.invocation, arguments, Stream(UNKNOWN, sources_of(contents)))


def _destination(call: Call, name: str) -> Word:
    return literal(
        call.shell, text_of(_delayed(call, call.values(name))) or derived(call.argv[0], ".")
    )


def copy(call: Call) -> None:
    _transfer(call, Program("cp"), list(paths(call)), _destination(call, "destination"))


def move(call: Call) -> None:
    sources = list(paths(call, hidden=True))
    _transfer(call, Program("mv", transfer="move"), sources, _destination(call, "destination"))


def rename(call: Call) -> None:
    name = _destination(call, "newname")
    for path in paths(call):
        beside = parent_of(path) and not re.search(r"[\\/]", name)
        target = joined_path([parent_of(path), derived(name, name.replace(UNKNOWN, SOME_NAME))])
        _transfer(call, Program("mv", transfer="move"), [path], target if beside else name)


def write(call: Call, *, append: bool = False) -> None:
    content = call.objects() + call.values("value")
    for name in _names(call):
        variables.store(call.shell, name, content)
    # With a value of its own, or none, what comes down the pipeline is the files to write.
    piped = all(isinstance(word, Item) for word in call.input or ())
    for path in paths(call, piped=piped):
        call.recorder.write(path, as_stream(content), append=append or call.has("append"))


def append(call: Call) -> None:
    write(call, append=True)


def tee(call: Call) -> Value:
    if call.has("variable"):
        variables.store(call.shell, call.text("variable"), call.objects())
    else:
        write(call)
    return call.objects()


def edit(call: Call) -> None:
    for path in paths(call):
        call.recorder.edit(path)


def new_item(call: Call, kind: str = "") -> Value:
    kind, value = kind or call.text("itemtype").lower(), call.objects("value")
    made = []
    for folder in call.values("path") or (derived(call.argv[0], "."),):
        path = literal(call.shell, joined_path([folder, *call.values("name")]))
        if _NAMES.match(path):
            variables.store(call.shell, path, value)
            continue
        if kind and "directory".startswith(kind):
            call.recorder.make_folder(path)
        elif kind.startswith(("s", "j", "h")):  # a symbolic link, a junction or a hard link
            call.recorder.link(path, call.recorder.resolve(literal(call.shell, text_of(value)))[0])
        else:
            call.recorder.write(path, as_stream(value))
        made.append(Item(call.recorder.resolve(path)[0], path.span))
    return tuple(made)


def new_folder(call: Call) -> Value:
    return new_item(call, "directory")


def new_temporary(call: Call) -> Value:
    ledger = call.shell.ledger
    return (Item(f"{ledger.temp}/tmp.{len(ledger.effects)}{SOME_NAME}", call.argv[0].span),)


def compress(call: Call) -> None:
    contents = [call.recorder.read(path, recursive=True) for path in paths(call)]
    call.recorder.write(
        _destination(call, "destinationpath"), Stream(UNKNOWN, sources_of(contents))
    )


def extract(call: Call) -> None:
    for path in paths(call):
        content = call.recorder.read(path)
        call.recorder.make_folder(_destination(call, "destinationpath"), filled_from=content)
