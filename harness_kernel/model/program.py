"""A row of the program table: what a program does with its arguments."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from attrs import field, frozen

from .value import Value

#: What a program does with an argument.
ROLES = {
    "text": "nothing",
    "pattern": "nothing; as an operand, it is absent when an option has this role",
    "read": "reads the file",
    "input": "reads the file in place of its standard input",
    "search": "reads the file, or everything below the folder",
    "select": "reads the files of this name or glob, below the folders that it searches",
    "object": "reads a path, or git's `revision:path`",
    "write": "writes its output to the file",
    "edit": "creates the file or changes it in place",
    "permit": "changes the path's mode or owner",
    "folder": "creates the folder",
    "tree": "fills the folder",
    "member": "unpacks this path below the `tree`",
    "packed": "reads the path, or everything below it, from the folder of the option `directory`",
    "clone": "fills the folder, or one that is named after the `url`",
    "delete": "deletes the path; with an option named `recursive`, all below it too",
    "prune": "deletes the folder if it is there and empty",
    "purge": "deletes the path and all below it",
    "stage": "adds the pathspec to git's index",
    "source": "copies, moves or links the path to the target",
    "target": "receives the sources; as an operand, it is absent when an option has this role",
    "mirror": "a target from which all that the sources lack is deleted",
    "url": "fetches the URL",
    "download": "fetches the URL into a file named after it",
    "host": "opens a raw socket to the host",
    "data": "sends the text, or the file that follows `@`",
    "header": "sends the HTTP header",
    "auth": "logs in with the text",
    "chdir": "works in the folder",
    "command": "runs this and the following arguments as a command",
    "shell": "runs the text in a shell",
    "code": "runs the text in the program's `language`",
    "script": "runs the file in the program's `language`; absent when there is `code`",
    "module": "runs the Python module with the following arguments",
    "remote": "passes this and the following arguments to another machine or a container",
}


@frozen(eq=False, repr=False)
class Program(Value):
    """What a program does with its options and operands.

    `options` lists each option's names, without dashes, and marks those that take a value:
    `"recursive,r,R output,o=write color=? arg=="` has a flag, a value with a role, a value that
    must be attached, and two values. `does` gives the operands' roles in order, with `...` on the
    one that repeats: `"source... target"`. It may also give an option a role: `"file=read"`.
    """

    #: Its names, separated by spaces.
    names: str
    options: str = ""
    does: str = ""
    #: Replaces `does` when an option is given. The first option that is given counts.
    when: Mapping[str, str] = field(factory=dict, hash=False)
    #: The value for a role of `does` that no argument fills.
    implied: Mapping[str, str] = field(factory=dict, hash=False)
    subcommands: tuple[Program, ...] = ()
    #: `gnu` accepts abbreviated long options and `exact` does not; `go` has long options with one
    #: dash; `dd` has `name=value`; `tar` lets its first argument omit the dash; `dos` has
    #: `/name` and `/name:value`, in any letter case.
    style: Literal["gnu", "exact", "go", "dd", "tar", "dos"] = "exact"
    #: What becomes of a `source`.
    transfer: Literal["copy", "move", "link"] = "copy"
    language: Literal["bash", "python", "node", "other"] = "other"
    #: Its output does not reveal its input: always, or with one of these options.
    quiet: bool | str = False
    #: The options with which it changes nothing, besides `dry-run`.
    dry: str = ""
    #: It sends its input and its arguments over the network.
    network: bool = False
    #: It accepts `NAME=value` before the command that it wraps.
    assigns: bool = False
    # Not a cached property, which would slow down the reading of every other field.
    _by_subcommand: Mapping[str, Program] = field(
        init=False, eq=False, repr=False, metadata={"key": False}
    )

    @_by_subcommand.default
    def _index_subcommands(self) -> Mapping[str, Program]:
        return {name: row for row in reversed(self.subcommands) for name in row.names.split()}
