"""The guard's own files, commands and hooks."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import chain, pairwise

from ..model.call import ToolCall
from ..model.context import Context
from ..model.effects import Delete, Run, Write
from ..model.host import Host
from ..model.paths import expand_home, is_within
from ..model.patterns import PathSet
from ..model.policy import LOCK_FILE, POLICY_FILE
from ..model.rule import Example, Objection, rule
from ..model.scene import GitState, Scene
from ..model.verdict import Code, Decision
from .protected import shown

GUARD_FILES = (
    "**/harness.toml",
    "**/harness.lock",
    "**/.harness/",
    "**/.harness-kernel/",
    "~/.config/harness/",
    "~/.local/state/harness/",
    "~/.local/bin/harness",
    "/etc/harness/",
    "**/.harness-server-*/",
    "**/site-packages/harness_kernel/",
    "**/site-packages/harness_kernel-*/",
)
_USUAL_STORE = "**/.harness/"
_STORE_FILES = ("state.db", "sessions", ".gitignore")
_OUR_PROGRAMS = ("harness", "harness_kernel", "harness-kernel")
_DATABASES = ("/harness/snapshots/snapshots.db", "/harness/approvals.db")
_ONLY_LOOK = ("ls", "du", "stat", "test", "[", "echo")
_OUR_DISTRIBUTION = r"(?i)harness[-_.]kernel(?![\w-])"
_INSTALLERS = r"pip[\d.x]*|uv|poetry|pdm|pipenv|rye|conda|mamba|micromamba"


@lru_cache(maxsize=16)
def _guarded(hosts: Mapping[str, Host], without: str = "") -> PathSet:
    settings = (host.settings for host in hosts.values())
    return PathSet(pattern for pattern in chain(GUARD_FILES, *settings) if pattern != without)


@lru_cache(maxsize=16)
def _host_programs(hosts: Mapping[str, Host]) -> frozenset[str]:
    return frozenset(program for host in hosts.values() for program in host.programs)


def _is_in_another_tools_folder(effect: Write | Delete, context: Context) -> bool:
    """A project may have a `.harness/` of its own, which holds nothing of ours."""
    parent, is_inside, name = effect.path.partition("/.harness/")
    if not is_inside or name.lower().startswith(_STORE_FILES):
        return False
    names = context.workspace.entries(f"{parent}/.harness")
    return bool(names) and not any(each.startswith(_STORE_FILES[:2]) for each in names)


@lru_cache(maxsize=16)
def _holders(paths: PathSet, bases: tuple[str, ...], home: str) -> Mapping[str, Sequence[str]]:
    """For each folder, in lower case, the guarded places that would lie below it."""
    places = []
    for pattern in paths:
        if pattern.startswith("**/") and "site-packages" not in pattern:
            places += [base + pattern[2:].rstrip("/") for base in (*bases, home)]
        elif pattern.startswith("~/"):
            places.append(expand_home(pattern, home))
    holders: dict[str, list[str]] = {}
    for place in dict.fromkeys(places):
        folder = place.lower()
        while folder != (folder := posixpath.dirname(folder)):
            holders.setdefault(folder, []).append(place)
    return holders


@lru_cache(maxsize=16)
def _prefixes(paths: tuple[str, ...]) -> tuple[str, ...]:
    """Return each path in lower case and with a closing slash, as all that is within it starts."""
    return tuple(f"{path.lower().rstrip('/')}/" for path in paths)


def _touches_guard(effect: Write | Delete, context: Context) -> bool:
    paths = _guarded(context.hosts)
    path, files = effect.path.lower(), _prefixes(tuple(context.guard_files))
    if _is_in_another_tools_folder(effect, context):
        paths = _guarded(context.hosts, without=_USUAL_STORE)
    if context.matches(effect, paths) or f"{path}/".startswith(files):
        return True
    if not effect.recursive:
        return False
    if isinstance(effect, Write):
        # Copying into, or chmod of, a folder as wide as these is not aimed at the guard.
        if any(is_within(base, effect.path) for base in (*context.roots, context.home)):
            return False
    elif any(is_within(file, path) for file in files):
        return True
    policies = (file for file in context.guard_files if file.endswith(f"/{POLICY_FILE}"))
    bases = (*context.roots, *map(posixpath.dirname, policies))
    holds_one = any(
        posixpath.dirname(place.lower()) == path
        or (isinstance(effect, Delete) and context.workspace.kind(place.removesuffix("/*")))
        for place in _holders(paths, bases, context.home).get(path, ())
    )
    return holds_one or (isinstance(effect, Delete) and context.matches(effect, POLICY_FILE))


def _is_our_launcher(word: str) -> bool:
    return word.endswith("harness_kernel/bin/harness")


def _rewrites_guard(run: Run) -> bool:
    """The writing forms of `harness`. Its own parser accepts no abbreviations."""
    verb, *rest = run.operands or ("",)
    return not run.has("help", "h") and (
        verb in ("init", "trust", "hook", "approve")
        or (verb == "done" and run.has("hook"))
        or (verb == "audit" and run.has("update"))
        or (verb == "gen" and not run.has("check"))
        or (verb == "session" and rest[:1] not in ([], ["show"], ["list"]))
        or (verb == "session" and not run.options.keys() <= {"json", "root"})
    )


def _opens_database(run: Run) -> bool:
    """Snapshots and approvals are in databases, which any client could read or change."""
    if ".db" not in " ".join(run.args) or run.program in _ONLY_LOOK:
        return False
    paths = (f"{run.cwd}/{each}".replace("\\", "/") for each in run.args if ".db" in each)
    return any(name in path for path in paths for name in _DATABASES)


def _stashes_policy(run: Run, context: Context) -> bool:
    """While its lock stays, that holds what the policy protects. Once both go, nothing does."""
    is_stash = run.subcommand == ("stash",) and run.has("u", "all")
    if not is_stash or run.operands[:1] in (("show",), ("list",)):
        return False
    root, repository = context.root_of(run.cwd), context.workspace.repository(run.cwd)
    if not (root and repository):
        return False
    taken = ("untracked", "staged", *(["ignored"] if run.has("all") else []))
    policy, lock = f"{root}/{POLICY_FILE}", f"{root}/{LOCK_FILE}"
    present = [file for file in (policy, lock) if context.workspace.kind(file)]
    return policy in present and all(repository.status(file) in taken for file in present)


def _is_the_projects_own(run: Run) -> bool:
    """Many a project builds a program named `agent`, and starts it by a relative path."""
    return run.program == "agent" and bool(re.match(r"[^/]+/", run.command[0]))


def _unguarded_host(run: Run, context: Context) -> str | None:
    for host in context.hosts.values():
        if run.program not in host.programs or _is_the_projects_own(run):
            continue
        names = (pattern.partition("=")[0] for pattern in host.unguarded)
        spelt = [
            *run.args,
            *map(" ".join, pairwise(run.args)),
            *(argument.replace("=", " ", 1) for argument in run.args),
            *(argument.partition("=")[2] for argument in run.args if argument[:2] == "--"),
            *(f"{name}={run.env[name]}" for name in names if name in run.env),
        ]
        if any(fnmatchcase(text, pattern) for pattern in host.unguarded for text in spelt):
            return f"This starts {host.name} with its hooks or approvals switched off."
    return None


def _objection_to_words(run: Run) -> str | None:
    """Any of these needs the guard's name, in a word or in the working folder."""
    if run.program.startswith("python") and any(map(_is_our_launcher, run.args)):
        return "This starts the guard's hook or its server, which only a host may do."
    if _opens_database(run):
        return (
            "This opens the guard's snapshots or approvals; `harness undo --list` lists snapshots."
        )
    if (
        ("uninstall" in run.args or "remove" in run.args)
        and re.fullmatch(_INSTALLERS, run.program)
        and any(re.match(_OUR_DISTRIBUTION, argument) for argument in run.args)
    ):
        return "This uninstalls the guard."
    return None


def _objection_to_run(run: Run, context: Context) -> str | Objection | None:
    if run.program in _OUR_PROGRAMS and _rewrites_guard(run):
        if run.operands[0] == "approve":
            return "Only the human approves a call, in a terminal of their own."
        return f"`harness {run.operands[0]}` would change the guard's own settings."
    if run.program == "git" and _stashes_policy(run, context):
        reason = f"This takes away {POLICY_FILE}, which is not committed, and all that it protects."
        return Objection(reason, Decision.ASK, "Stash without `-u`, or ask the human to commit it.")
    names_guard = "harness" in run.cwd or "harness" in " ".join(run.args).casefold()
    if names_guard and (misuse := _objection_to_words(run)):
        return misuse
    return _unguarded_host(run, context) if run.program in _host_programs(context.hosts) else None


@rule(
    "D07:no-self-modify",
    on=(Write, Delete, Run),
    decision=Decision.DENY,
    code=Code.SELF_MODIFY,
    advice="Only the human changes the guard. Tell them what you would change, and why.",
    fires=[
        "echo > harness.toml",
        "rm harness.lock",
        "rm -rf .claude",
        "echo {} > .codex/hooks.json",
        "harness audit --update",
        "harness trust --yes",
        "harness approve 7f3a9c21 --yes",
        "echo > ~/.config/harness/harness.toml",
        "python -m harness_kernel gen",
        "pip uninstall harness-kernel",
        "claude -p go --dangerously-skip-permissions",
        ToolCall("Write", {"file_path": ".claude/settings.json", "content": "{}"}),
        Example("rm -rf .github", files=(".github/hooks/guard.json",)),
        Example("git stash -u", Decision.ASK, scene=Scene(git=GitState(untracked=[POLICY_FILE]))),
    ],
    passes=[
        "cat harness.toml",
        "harness audit",
        "harness gen --check",
        "mkdir .claude",
        Example("git stash -u", scene=Scene([LOCK_FILE], git=GitState(untracked=[POLICY_FILE]))),
        "rm -rf .github",
        "claude -p 'explain --dangerously-skip-permissions'",
    ],
)
def no_self_modify(effect: Write | Delete | Run, context: Context) -> str | Objection | None:
    """A change to the guard: its policy, lock, state, plugins or code, or a host's hook settings;
    uninstalling it; starting a host with hooks or approvals switched off."""
    if not isinstance(effect, Run):
        if _touches_guard(effect, context):
            return f"This changes {shown(effect.path, context)}, on which the guard depends."
        return None
    return _objection_to_run(effect, context)
