"""Git: force, protected branches and skipped hooks."""

import re
from collections.abc import Iterator

from ..model.context import PROTECTED_BRANCHES, Context
from ..model.effect import Effect
from ..model.effects import Delete, Run, Write
from ..model.outline import only_for
from ..model.paths import resolve
from ..model.program import ACTS
from ..model.rule import Example, Objection, rule
from ..model.verdict import Decision
from ..model.words import UNKNOWN
from .hooks import disables_hook, forgets_hooks, removes_hook

_SKIPPING_VARIABLES = {
    "HUSKY": "0",
    "LEFTHOOK": "0|false",
    "HUSKY_SKIP_HOOKS": "1|true",
    "SKIP": ".+",
}
_CONFIG_PARAMETER = r"([\w.]+)'?='?([^']*)"
#: Signs of settings in the environment. A count for a few keys may be set outside the call.
_CONFIG_VARIABLES = ("GIT_CONFIG_COUNT", *(f"GIT_CONFIG_KEY_{index}" for index in range(8)))
_FALSE = ("false", "no", "off", "0", "")
_CHANGE_CONFIG = "unset unset-all remove-section rename-section edit".split()
_READ_CONFIG = ("get", "get-all", "get-regexp", "get-urlmatch", "list")


def is_git(run: Run, *subcommands: str) -> bool:
    return run.program == "git" and not run.dry and next(iter(run.subcommand), "") in subcommands


def _config_assignment(run: Run) -> tuple[str, ...]:
    """The key and value of `git config KEY VALUE` or `git config set KEY VALUE`."""
    if not is_git(run, "config") or run.has(*_READ_CONFIG, "unset", "unset-all"):
        return ()
    operands = run.operands[1:] if run.operands[:1] == ("set",) else run.operands
    is_set = len(operands) > 1 and ("." in operands[0] or UNKNOWN in operands[0])
    return operands[:2] if is_set else ()


def changes_config(run: Run) -> bool:
    return is_git(run, "config") and (
        bool(_config_assignment(run))
        or run.has(*_CHANGE_CONFIG)
        or any(verb in _CHANGE_CONFIG for verb in run.operands[:1])
    )


def adds_work_tree(effect: Effect) -> bool:
    match effect.sources:
        case (Run(program="git", subcommand=("worktree",)),):
            return isinstance(effect, Write) and effect.recursive
    return False


def _pushes(run: Run) -> Iterator[tuple[str, bool, bool]]:
    """Each branch that a push changes, whether that is forced, and whether it is deleted."""
    refspecs: tuple[str, ...] = run.operands[1:]
    if run.has("all", "mirror"):
        refspecs = ("*",)
    elif not refspecs and not run.has("tags"):
        refspecs = ("HEAD",)
    for refspec in refspecs:
        source, _, destination = refspec.removeprefix("+").partition(":")
        branch = destination or source or "*"
        branch = (run.branch or UNKNOWN) if branch in ("HEAD", "@") else branch
        deletes = run.has("delete") or bool(destination and not source)
        yield re.sub("^(refs/)?heads/", "", branch), refspec.startswith("+"), deletes


def _protected_pushes(run: Run, context: Context) -> list[tuple[str, bool]]:
    return [
        ("every branch" if branch == "*" else branch, deletes)
        for branch, _, deletes in _pushes(run)
        if branch == "*" or context.protects_branch(branch)
    ]


@rule(
    "R06:no-force-push",
    on=Run,
    decision=Decision.DENY,
    destructive=True,
    advice="Push to a new branch, as in `git push origin HEAD:my-fix-2`, or ask the human.",
    fires=[
        "git push -f",
        "git -C x push -fu origin feature",
        "git push origin +feature",
        "git push --mirror",
        "git push origin :main",
        "git push --force-with-lease origin main",
        "git -c alias.p='push --force' p",
        Example("git push --force-with-lease", Decision.ASK),
    ],
    passes=[
        "git push -u origin fix-f",
        "git push --force --dry-run",
        "git push origin --delete old-feature",
        "git fetch --force",
        "git commit -m 'ban git push --force'",
    ],
)
@only_for("git")
def no_force_push(run: Run, context: Context) -> str | Objection | None:
    """A force push, or deleting a protected remote branch. `--force-with-lease` alone, to an
    unprotected branch, asks."""
    if not is_git(run, "push"):
        return None
    if run.has("force", "mirror") or any(forced for _, forced, _ in _pushes(run)):
        return "A force push overwrites history that others may have built on."
    for branch, deletes in _protected_pushes(run, context):
        if deletes or run.has("force-with-lease"):
            return f"This {'deletes' if deletes else 'overwrites'} the protected remote {branch}."
    if run.has("force-with-lease"):
        return Objection("This overwrites the history of a remote branch.", Decision.ASK)
    return None


def _one_off_settings(run: Run) -> Iterator[tuple[str, str]]:
    for setting in (*run.options.get("config", ()), *run.options.get("config-env", ())):
        key, equals, value = setting.partition("=")
        yield key, value if equals else "true"
    if parameters := run.env.get("GIT_CONFIG_PARAMETERS"):
        yield from re.findall(_CONFIG_PARAMETER, parameters[:4096])
    if any(map(run.env.__contains__, _CONFIG_VARIABLES)):
        for name, key in run.env.items():
            if name.startswith("GIT_CONFIG_KEY_"):
                yield key, run.env.get(name.replace("KEY", "VALUE"), "")


@rule(
    "R10:no-git-bypass-flags",
    on=(Run, Write, Delete),
    decision=Decision.DENY,
    advice="Fix what the hook says, then `git commit -m MESSAGE`. If it is wrong, tell the human.",
    fires=[
        "git commit --no-verify -m x",
        "git commit -anm x",
        "git push --no-verif",
        "git commit --no-gpg-sign",
        "git -c core.hooksPath=/dev/null commit",
        "git -c commit.gpgsign=false commit",
        "git config core.hooksPath /dev/null",
        "HUSKY=0 git commit",
        "export SKIP=mypy; git commit",
        "chmod -x .githooks/pre-commit",
        Example("git config core.hooksPath .githooks", Decision.ASK),
        Example("pre-commit uninstall", Decision.ASK),
        Example("mv .githooks/pre-commit off", Decision.ASK, files=[".githooks/pre-commit"]),
    ],
    passes=[
        "git commit -m 'ban --no-verify'",
        "git commit -mn",
        "git log -n 5",
        "git config --get core.hooksPath",
        "cargo package --no-verify",
        "SKIP=slow pytest",
        "chmod +x .githooks/pre-commit",
    ],
)
@only_for("git", "pre-commit", "prek", "lefthook", "husky")
def no_git_bypass_flags(effect: Run | Write | Delete, context: Context) -> str | Objection | None:
    """Git is told to skip its hooks or signing, or a hook is made unexecutable. Uninstalling the
    hooks, removing one, or moving them within the project, asks."""
    if isinstance(effect, Delete):
        is_hook = removes_hook(effect, context)
        return Objection(f"This {ACTS['unhooks']}.", Decision.ASK) if is_hook else None
    if disables_hook(effect, context):
        return "Git skips a hook that is not executable."
    if not isinstance(effect, Run):
        return None
    if "unhooks" in effect.acts or (is_git(effect, "config") and forgets_hooks(effect, context)):
        return Objection(f"This {ACTS['unhooks']}.", Decision.ASK)
    return _bypass(effect, context) if effect.program == "git" else None


def _bypass(run: Run, context: Context) -> str | Objection | None:
    for flag in ("no-verify", "no-gpg-sign"):
        if run.subcommand and run.has(flag):
            return f"`--{flag}` skips a check that the repository relies on."
    for name, pattern in _SKIPPING_VARIABLES.items():
        if name in run.env and re.fullmatch(pattern, run.env[name]):
            return f"`{name}` tells git's hooks not to run."
    for key, value in _one_off_settings(run):
        unsigned = key.lower() == "commit.gpgsign" and value.lower() in _FALSE
        if unsigned or key.lower() == "core.hookspath":
            return f"Setting `{key}` skips a check that the repository relies on."
    key, value = _config_assignment(run) or ("", "")
    if key.lower() != "core.hookspath":
        return None
    folder, _ = resolve(context.workspace, context.root_of(run.cwd) or run.cwd, value)
    inside = context.in_project(folder) and value[:1] not in ("", "~") and UNKNOWN not in folder
    return Objection(f"This moves git's hooks to {value!r}.", Decision.ASK if inside else None)


@rule(
    "R11:no-reset-hard-protected-branch",
    on=Run,
    decision=Decision.DENY,
    destructive=True,
    advice="Undo commits with `git revert HEAD`, or start over with `git switch -c retry HEAD~1`.",
    fires=[
        *(Example("git reset --hard HEAD~3", branch=branch) for branch in PROTECTED_BRANCHES),
        "git switch main && git reset --hard origin/main",
    ],
    passes=[
        "git reset --hard origin/main",
        Example("git reset --hard HEAD", branch="main"),
        Example("git reset --soft HEAD~1", branch="main"),
    ],
)
@only_for("git")
def no_reset_hard_protected_branch(run: Run, context: Context) -> str | None:
    """`git reset --hard` moves a protected branch. It passes when the branch is level with the
    remote one that it is reset to."""
    moves = (
        is_git(run, "reset") and run.has("hard") and run.operands[:1] not in ((), ("HEAD",), ("@",))
    )
    if moves and context.protects_branch(run.branch) and not _is_level(run, context):
        return f"This moves the protected branch {run.branch} to {run.operands[0]}."
    return None


def _is_level(reset: Run, context: Context) -> bool:
    upstream = f"origin/{reset.branch}"
    repository = context.workspace.repository(reset.cwd) if reset.operands[0] == upstream else None
    if repository is None or not context.loss(reset).is_known:
        return False
    tip = (repository.branches() or {}).get(reset.branch or "")
    return bool(tip) and tip == repository.commit(upstream)


@rule(
    "R12:confirm-direct-push-protected-branch",
    on=Run,
    decision=Decision.ASK,
    advice="Push a branch, as in `git push -u origin HEAD:my-fix`, and open a pull request.",
    fires=[
        "git push origin main",
        "git push origin HEAD:refs/heads/master",
        "git push --all",
        "git checkout main && git push",
        Example("git push", branch="main"),
    ],
    passes=[
        "git push",
        "git push origin main:feature",
        Example("git checkout -b topic && git push -u origin HEAD", branch="main"),
    ],
)
@only_for("git")
def confirm_direct_push_protected_branch(run: Run, context: Context) -> str | None:
    """A push whose destination is a protected branch, named or implied."""
    if is_git(run, "push") and (pushes := _protected_pushes(run, context)):
        first, *others = dict.fromkeys(branch for branch, _ in pushes)
        also = f", and to {', '.join(others)}" if others else ""
        return f"This pushes straight to {first}, which is protected{also}."
    return None
