"""The programs whose output is known without running them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence

from ...model.effects import Run
from ...model.words import SOME_NAME, UNKNOWN, Stream, is_known
from ...programs.arguments import Arguments
from ...shell.escapes import unescape
from ..machine.invocation import Invocation

Printer = Callable[[Invocation, Arguments, Sequence[Stream]], str]

_ECHO_OPTION = r"-[neE]+"
_CONVERSION = r"(%[-+ #0-9.*]*[a-zA-Z%])"


def output(call: Invocation, run: Run, arguments: Arguments, contents: Sequence[Stream]) -> str:
    if run.program == "git":
        return _git(call, run)
    printer = _PRINTERS.get(run.program)
    return printer(call, arguments, contents) if printer else UNKNOWN


def _lines(texts: Sequence[str]) -> str:
    return "".join(f"{text}\n" for text in texts)


def _unescape(text: str) -> str:
    # A NUL only ever separates names here, and a new line does that as well.
    return UNKNOWN.join(unescape(piece).replace("\0", "\n") for piece in text.split(UNKNOWN))


def _echo(call: Invocation, arguments: Arguments, contents: Sequence[Stream]) -> str:
    words, flags = list(call.argv[1:]), ""
    while words and re.fullmatch(_ECHO_OPTION, words[0]):
        flags += words.pop(0)
    text = " ".join(words)
    return (_unescape(text) if "e" in flags else text) + ("" if "n" in flags else "\n")


def printf(call: Invocation, arguments: Arguments, contents: Sequence[Stream]) -> str:
    if not arguments.operands:
        return ""
    pieces = re.split(_CONVERSION, arguments.operands[0])
    values: list[str] = [*reversed(arguments.operands[1:])]
    printed: list[str] = []
    while True:
        left = len(values)
        call.ledger.budget.spend_characters(len(arguments.operands[0]))
        for text, conversion in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
            printed.append(_unescape(text))
            if conversion in ("", "%%"):
                printed.append(conversion[1:])
            else:
                value = values.pop() if values else ""
                printed.append({"%s": value, "%b": _unescape(value)}.get(conversion, UNKNOWN))
        if len(values) in (0, left):
            return "".join(printed)


def _cat(call: Invocation, arguments: Arguments, contents: Sequence[Stream]) -> str:
    if arguments.options.keys() - {"append"}:
        return UNKNOWN
    return "".join([stream.text for stream in contents]) if contents else call.frame.stdin.text


def is_selection(stream: Stream) -> bool:
    """Whether the text lists what a filtered `find` selects."""
    return SOME_NAME in stream.text.partition("\n")[0]


def _subset(call: Invocation, arguments: Arguments, contents: Sequence[Stream]) -> str:
    """Some lines of a selection are still within that selection."""
    whole_lines = not contents and not arguments.given("only-matching count bytes recursive")
    return call.frame.stdin.text if whole_lines and is_selection(call.frame.stdin) else UNKNOWN


def which(call: Invocation, arguments: Arguments, contents: Sequence[Stream]) -> str:
    return _lines([f"{UNKNOWN}/{name}" for name in arguments.operands])


def _located(call: Invocation, arguments: Arguments, contents: Sequence[Stream]) -> str:
    """A version manager is asked where a program lies."""
    match call.argv[1:]:
        case ("which" | "-f" | "--find", name):
            return f"{UNKNOWN}/{name}\n"
        case ("python", "find", *_):
            return f"{UNKNOWN}/python\n"
    return UNKNOWN


def _date(call: Invocation, arguments: Arguments, contents: Sequence[Stream]) -> str:
    """A stamp to the second is a new name. That of a day may well be an old file's."""
    is_stamp = re.fullmatch(r"\+(?=.*%[sSN])(?:%[YmdFHMSsN]|[\w-])+", " ".join(call.argv[1:])[:80])
    return _lines([SOME_NAME]) if is_stamp else UNKNOWN


def _pwd(call: Invocation, arguments: Arguments, contents: Sequence[Stream]) -> str:
    spelling = None if "P" in arguments.options else call.state.scalar("PWD")
    return _lines([spelling or call.state.cwd])


def _mktemp(call: Invocation, arguments: Arguments, contents: Sequence[Stream]) -> str:
    """Wherever it is made, it is new and so is scratch: it is placed in the temp folder."""
    ledger = call.ledger
    path = f"{ledger.temp}/tmp.{len(ledger.effects)}{SOME_NAME}"
    if "directory" in arguments.options:
        ledger.folders.add(path)
    return _lines([path])


def _dirname(call: Invocation, arguments: Arguments, contents: Sequence[Stream]) -> str:
    def parent(path: str) -> str:
        folder, name = posixpath.split(path.rstrip("/") or path)
        return UNKNOWN if UNKNOWN in name else folder or "."

    return _lines([parent(path) for path in arguments.operands])


def _basename(call: Invocation, arguments: Arguments, contents: Sequence[Stream]) -> str:
    path, suffix, *_ = (*arguments.operands, "", "")
    if arguments.options or not is_known(suffix):
        return UNKNOWN
    name = posixpath.basename(path.rstrip("/"))
    return _lines([name.removesuffix(suffix) or name or path])


def _realpath(call: Invocation, arguments: Arguments, contents: Sequence[Stream]) -> str:
    plain = call.argv[0].endswith("readlink") and not arguments.options
    if plain or arguments.options.keys() - {"f", "e", "m"}:
        return UNKNOWN
    return _lines([call.recorder.resolve(path)[0] for path in arguments.operands])


def _truncate(call: Invocation, arguments: Arguments, contents: Sequence[Stream]) -> str:
    """It prints nothing, but this is what its files hold afterwards."""
    return "" if [*arguments.options.get("size", ())] == ["0"] else UNKNOWN


def _git(call: Invocation, run: Run) -> str:
    if run.subcommand == ("rev-parse",) and run.has("show-toplevel"):
        checkout = call.ledger.checkout(run.cwd)
        return _lines([checkout.root if checkout else UNKNOWN])
    names_branch = run.has("show-current") or (
        run.operands == ("HEAD",)
        and run.has("abbrev-ref" if "rev-parse" in run.subcommand else "short")
    )
    return _lines([run.branch]) if names_branch and run.branch else UNKNOWN


_PRINTERS: dict[str, Printer] = {
    "echo": _echo,
    "printf": printf,
    "cat": _cat,
    "tee": _cat,
    "which": which,
    **dict.fromkeys(("pyenv", "rbenv", "asdf", "mise", "rustup", "xcrun", "uv"), _located),
    "date": _date,
    "uuidgen": lambda *_: _lines([SOME_NAME]),
    "pwd": _pwd,
    "mktemp": _mktemp,
    "dirname": _dirname,
    "basename": _basename,
    "realpath": _realpath,
    "readlink": _realpath,
    "truncate": _truncate,
    **dict.fromkeys(("grep", "egrep", "fgrep", "head", "tail", "sort", "uniq"), _subset),
    **dict.fromkeys(("true", ":", "test", "[", "mkdir", "sleep"), lambda *_: ""),
}
