"""Refuses what reads like a pattern or a name, but could never match or would match everything."""

import re
import shlex
from collections.abc import Iterator, Sequence

from ..dialects.table import built_in_hosts
from ..effects.handlers.tasks import RUNNERS
from ..model.call import ToolCall
from ..model.declared import Condition, listed
from ..model.effects import PathEffect, Run
from ..model.host import Host
from ..model.limits import Budget
from ..model.outline import programs_of
from ..model.policy import Exemption, Policy
from ..model.program import Program
from ..model.rule import Rule
from ..model.typos import hidden_character
from ..model.words import Word
from ..programs import ProgramTable
from ..programs.arguments import Arguments, parse
from ..programs.packages import binary_of
from ..rules import BUILT_IN
from .exceptions import QUOTED, judges_code, stages

Faults = Sequence[tuple[str, str]]

#: Most entries are like this, which spares the hook from compiling the pattern of each fault.
_PLAIN = re.compile(r"(?a)(?!refs/|remotes/|origin/|.*\.\*)\.?[\w*-]+(?:(?:/\.?|\.)[\w*-]+)*")
_ESCAPE = (
    r"[\b\t\n\f\r]",
    "has an escape such as \\n or \\b; put it in single quotes, which keep a backslash",
)
_LIST = "is a list in one string; put each entry in its own quotes"
_BRACES = (r"\{[^{}]*,[^{}]*\}", "has braces, which are not expanded; list each pattern")
_NOT_A_REGEX = "is a regular expression; write a pattern, in which * stands for any text"
_NAME_FAULTS = (
    _ESCAPE,
    (r"\A | \Z", "starts or ends with a space; remove it"),
    (r"(\*|/|\.\w+), \S", _LIST),
    (r"\A[a-z_.][^ ,]*(, ?[a-z_.][^ ,]*)+\Z", f"{_LIST}, or write a comma in a name as [,]"),
    (r"\A\^|[*+)]\$\Z", _NOT_A_REGEX),
)
#: Names that a project often has, and the root of a machine does not.
_IN_A_PROJECT = (
    "src|vendor|dist|build|docs|tests?|migrations|db|node_modules|packages|apps|infra|generated"
    "|public|scripts|terraform|fixtures|third_party|sdk|proto|prisma|internal|pkg|cmd|crates|spec"
    "|frontend|backend|charts|k8s|examples|[A-Z][a-z]+file|LICENSE|README|CHANGELOG|CODEOWNERS"
)
_PATH_FAULTS = (
    (r"\A[\s./\\]*\Z", "names no path; name a file or a folder"),
    (r"\A!", "is a negation; use an entry of [[exceptions]] instead"),
    (r"(\A|[/\\])\.\.([/\\]|\Z)", "climbs out of its folder; start it with / or ~/ instead"),
    _BRACES,
    (r"\A(\$|%\w+%)", "has a variable, which is not expanded; start it with / or ~/ instead"),
    *_NAME_FAULTS,
)
_PROJECT_PATH_FAULTS = (
    *_PATH_FAULTS,
    (
        rf"\A/(?:\.\w|(?:{_IN_A_PROJECT})(?:/|\Z)|[^/\[]+\.\w+\Z)",
        "starts at the machine's root, not the project's; start it with ./ instead, or if you "
        "mean the root, put the next character in [ ]",
    ),
)
_BRANCH_FAULTS = (
    (r"\Arefs/", "is a ref; give the branch's name alone"),
    (r"\A(remotes/)?origin/", "starts with the remote; give the branch's name alone"),
    (r"\A!", "is a negation; list the branches to protect"),
    (r"/\Z", "ends with a slash, as no branch does; add * for all below it"),
    _BRACES,
    *_NAME_FAULTS,
    (r"[\^\\|]|\$\Z|(\A|[/_-])\.[*+]", _NOT_A_REGEX),
    (" ", "has a space, as no branch has; put each name in its own quotes"),
)
_NOT_A_PROGRAM = "`program` is for commands, so give it under `tool`"
_PROGRAM_FAULTS = (
    (r"[*?|,^$]|\[.+\]", "is not one name; list each program in its own quotes"),
    (r"(?i)\Amcp(__|:)", f"is an MCP server's tool; {_NOT_A_PROGRAM}"),
    (r".@|[=<>]", "has a version or a value; give the program's name alone"),
    (r"\A-", "is an option; give the program here, and its options under `args`"),
    (r"\A(if|for|while|until|case|function|!|\[\[)\Z", "is the shell's syntax; name a program"),
    *_NAME_FAULTS,
)
#: The other escapes mean the same to TOML and to a regular expression.
_REGEX_FAULTS = ((r"[\b]", _ESCAPE[1]),)
#: Of an exception's command, with all that is quoted masked. Rules see a command after expansion.
_COMMAND_FAULTS = (
    (r"\A\w+\(.*\)\Z", "is a host's permission rule; write the command's leading words alone"),
    (r"[$<]\(|`", "has a substitution; give the command inside it, or the words before it"),
    (r"\$[\w{]", "has a variable, which is not expanded; end the entry before it"),
    (r"[;&\n()]|\|\|", "is more than one command; give each its own entry"),
    (r"[<>]", "has a redirection; leave it out, and give its file as `path`"),
    (r" \*\s*\Z", "ends with *; leave it out, since an entry covers any further arguments"),
    (r"\*", "has a wildcard; end the entry before it and give `path`, or quote a plain *"),
    _BRACES,
    (r"\A\s*-", "starts with an option; put the program and its subcommand in front"),
    (r"(?i)\A\s*mcp(__|:)", "is an MCP server's tool, and no command; give a `path` instead"),
    (r"\A\s*(time|command|builtin|eval|!) ", "starts with a word of the shell's; leave that out"),
)
_SCRIPT_RUNNERS = (*RUNNERS, "git", "source", ".", "pwsh", "powershell", "cmd")
#: Subcommands that many programs have, whether or not the program table lists them.
_VERBS = "add apply build create delete deploy destroy install publish push remove run uninstall"


def check_matchable(policy: Policy, programs: ProgramTable) -> None:
    if not all(map(str.strip, policy.protect.branches)):
        raise policy._error("protect.branches", "an entry is empty; name a branch")
    for key, texts, faults in _entries(policy):
        for text in texts:
            if faults is not _PROGRAM_FAULTS and _PLAIN.fullmatch(text):
                continue
            if fix := _fault_in(text, faults):
                raise policy._error(key, f"{text!r} {fix}")
            is_doubtful = faults is not _REGEX_FAULTS and not text.isprintable()
            if is_doubtful and (hidden := hidden_character(text)):
                raise policy._error(key, f"{text!r} has a hidden character; remove {hidden}")
    for key, condition in _conditions(policy):
        for name in listed(condition.program or None):
            _check_program(policy, key, name, condition.args, *programs.find(name))


def _conditions(policy: Policy) -> Iterator[tuple[str, Condition]]:
    for index, rule in enumerate(policy.rules):
        yield f"rules[{index}]", rule
        yield from ((f"rules[{index}].unless[{n}]", each) for n, each in enumerate(rule.unless))


def check_exception(
    policy: Policy, key: str, exception: Exemption, rule: Rule, programs: ProgramTable
) -> None:
    if not exception.reason.strip():
        raise policy._error(f"{key}.reason", "it is empty; say why the exception is safe")
    try:
        words = shlex.split(command := exception.command or "")
    except ValueError as error:
        raise policy._error(f"{key}.command", f"{error}; quote it as in a shell") from None
    if not (exception.path or words or exception.host or exception.packages):
        keys = "a `path`, a `command`, a `host` or `packages`"
        raise policy._error(key, f"an exception must be narrow; give it {keys}")
    if exception.host is not None or exception.packages:
        from .rule_faults import naming_faults  # it needs `regex`, which most policies do without

        for name, problem in naming_faults(exception, rule):
            raise policy._error(f"{key}.{name}", problem)
    on_paths = any(issubclass(kind, PathEffect) or issubclass(PathEffect, kind) for kind in rule.on)
    if exception.path and not on_paths:
        raise policy._error(f"{key}.path", f"{rule.id} does not judge paths; give `command` alone")
    if words and (fix := next(_command_faults(exception, rule, programs), None)):
        raise policy._error(f"{key}.command", f"{command!r} {fix}")


def _fault_in(text: str, faults: Faults) -> str | None:
    return next((fix for fault, fix in faults if re.search(fault, text)), None)


def _entries(policy: Policy) -> Iterator[tuple[str, Sequence[str], Faults]]:
    for name in ("secrets", "deny", "ask", "warn"):
        yield f"protect.{name}", getattr(policy.protect, name), _PROJECT_PATH_FAULTS
    yield "protect.branches", policy.protect.branches, _BRANCH_FAULTS
    yield "scratch", policy.scratch, _PATH_FAULTS
    yield "floor.admit", policy.floor.admit, _NAME_FAULTS
    for key, condition in _conditions(policy):
        yield f"{key}.paths", condition.paths, _PROJECT_PATH_FAULTS
        yield f"{key}.folder", condition.folder, _PROJECT_PATH_FAULTS
        yield f"{key}.program", listed(condition.program), _PROGRAM_FAULTS
        yield f"{key}.args", condition.args, _REGEX_FAULTS
        yield f"{key}.adds", condition.adds, _REGEX_FAULTS
    for index, exception in enumerate(policy.exceptions):
        if exception.path is not None:
            yield f"exceptions[{index}].path", [exception.path], _PROJECT_PATH_FAULTS


def _check_program(
    policy: Policy, key: str, given: str, args: Sequence[str], usual: str, row: Program | None
) -> None:
    if usual != given.lower() and usual != given:
        problem = f"rules see {given!r} as {usual!r}; write that"
        raise policy._error(f"{key}.program", problem)
    if row is None and any(_is_tool_alone(usual, host) for host in built_in_hosts().values()):
        raise policy._error(f"{key}.program", f"{usual!r} is a host's tool; {_NOT_A_PROGRAM}")
    if row is None and usual.startswith("git-"):
        fix = f"write 'git', and {usual[4:]!r} under `args`"
        raise policy._error(f"{key}.program", f"rules see {usual!r} as git; {fix}")
    if row and len(args) > 1 and args[0] == usual:
        raise policy._error(f"{key}.args", f"{usual!r} is the program, not an argument; remove it")
    verbs = [] if row and row.queries else _VERBS.split()  # `delete from` is one argument
    verbs += (name for each in (row.subcommands if row else ()) for name in each.names.split())
    for text in args:
        first, space, _ = text.partition(" ")
        if space and (first in verbs or re.fullmatch(r"--?\w[\w-]*", first)):
            fix = f"write {text.split()}, or [ ] for a space inside one argument"
            raise policy._error(f"{key}.args", f"{text!r} is several arguments; {fix}")


def _is_tool_alone(name: str, host: Host) -> bool:
    """Whether it is a tool with a name that no program has, such as `WebFetch` or `read_file`."""
    return name in host.tools and ("_" in name or not name.islower())


def _command_faults(exception: Exemption, rule: Rule, programs: ProgramTable) -> Iterator[str]:
    def masked(quoted: re.Match[str]) -> str:
        expansion = quoted[0][0] == '"' and re.search(r"(?<!\\)(\$[\w{(]|`)", quoted[0])
        return expansion[0] if expansion else "_"

    command = (exception.command or "").strip()
    if not re.fullmatch(r"[\w ./:=@+-]*", command):
        command = re.sub(QUOTED, masked, command)
    if fix := _fault_in(command, _COMMAND_FAULTS):
        yield fix
    parts, on_code = stages(exception.command or ""), judges_code(rule)
    if not all(part.typed for part in parts) or command.count("|") != len(parts) - 1:
        yield "lacks a program; name the one that runs"
    if len(parts) > 1 + on_code:
        yield f"is a pipeline; name the one command in it that {rule.id} objects to"
    words = parts[0].typed
    if on_code and words[0] in ("curl", "wget") and all(w.startswith("-") for w in words[1:]):
        yield "has no URL; write the download in full"
    # Other rules may well object to a wrapper itself.
    if rule in BUILT_IN and not exception.path and not on_code:
        yield from _reach_faults(rule, programs, [Word(word) for word in words])
    elif rule in BUILT_IN and not exception.path and (row := programs.find(words[0])[1]):
        yield from _wrapper_faults(words[0], parse(row, tuple(map(Word, words[1:]))))


def _reach_faults(rule: Rule, programs: ProgramTable, words: Sequence[Word]) -> Iterator[str]:
    """Follow the words from wrapper to wrapper, to a program that the rule may object to."""
    watched = programs_of(rule.check) or frozenset()
    while True:
        name, row = programs.find(binary_of(words[0]).rpartition("/")[2])
        if name in watched:
            return
        arguments = programs.read(name, row, words[1:], Budget())[0]
        command = [word for word in arguments.roles.get("command", ()) if "=" not in word[1:]]
        if not command:
            break
        words = command
    yield from _wrapper_faults(name, arguments)
    if "script" in arguments.program.does and len(words) == 1:
        yield f"does not cover what {name} runs; name the command that {rule.id} objects to"
    starts_script = "/" in words[0] or "script" in arguments.roles or name in _SCRIPT_RUNNERS
    if watched and rule.on == (Run,) and not starts_script:
        yield f"starts no program that {rule.id} judges; begin with one, such as {_one_of(rule)}"
    if all(isinstance(example.call, ToolCall) for example in rule.fires) and "patch" not in name:
        yield f"is a shell's command, and {rule.id} judges file tools; give `path` alone"


def _one_of(rule: Rule) -> str:
    """Return the program of the rule's first example."""
    return str(rule.fires[0].call).split()[0]


def _wrapper_faults(name: str, arguments: Arguments) -> Iterator[str]:
    row, roles = arguments.program, arguments.roles
    if "shell" in roles or (row.language == "bash" and "code" in roles):
        yield "gives text to a shell; name the command in that text"
    # `env` does something of its own as well.
    if row.does == "command..." and name != "env" and {"command", "shell"}.isdisjoint(roles):
        yield "only starts another command; go on to name that one"
