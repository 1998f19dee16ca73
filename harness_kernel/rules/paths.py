"""Writes to protected paths, and writes outside the project."""

import posixpath

from ..model.call import ToolCall
from ..model.context import Context
from ..model.effects import Delete, Run, Write
from ..model.outline import only_for, only_if
from ..model.paths import is_within
from ..model.patterns import PathSet
from ..model.rule import Example, Objection, rule
from ..model.verdict import Decision
from .git import adds_work_tree, changes_config
from .hooks import enables_hook
from .protected import is_elsewhere, is_tool_cache, protection, shown

REVIEW_PATHS = PathSet(
    """
    package.json Dockerfile docker-compose.yml schema.prisma wrangler.toml **/.github/workflows/*
    """.split()
)

_LEAVE_IT = (
    "Ask the human to make this change. For a new setting, add its name to the template "
    "instead: `echo NAME= >> .env.example`."
)
_ADVICE = {
    Decision.DENY: "Leave this path alone, and ask the human to make the change.",
    Decision.ASK: "This path steers tools or agents. Let the human confirm the change.",
    Decision.WARN: "Go on, and tell the human that you changed it.",
}


def _writing(path: str) -> ToolCall:
    return ToolCall("Write", {"file_path": path, "content": ""})


def _protected(effect: Write | Delete, context: Context) -> Objection | None:
    if not (found := protection(effect, context)) or enables_hook(effect, context):
        return None
    level, what = found
    verb = "writes" if isinstance(effect, Write) else "moves" if effect.moved else "deletes"
    advice = _LEAVE_IT if ".env" in effect.path.lower() else _ADVICE[level]
    return Objection(f"This {verb} {shown(effect.path, context)}, which is {what}.", level, advice)


@rule(
    "R02:no-write-protected-paths",
    on=(Write, Delete),
    decision=Decision.DENY,
    advice=_ADVICE[Decision.DENY],
    fires=[
        _writing(".env"),
        _writing("src/../.git/config"),
        _writing("~/.bashrc"),
        _writing("secrets/.env.example"),
        Example(_writing(".env.sample"), symlinks={".env.sample": ".env"}),
        Example(_writing(".vscode/tasks.json"), Decision.ASK),
        Example(_writing("CLAUDE.md"), Decision.WARN),
    ],
    passes=[_writing(".env.example"), _writing("src/secrets/vault.py"), _writing(".gitignore")],
)
@only_if(lambda effect: effect.by_tool)
def no_write_protected_paths(effect: Write | Delete, context: Context) -> Objection | None:
    """A file tool or a patch writes, moves or deletes a protected path. The path sets the level."""
    return _protected(effect, context) if effect.by_tool else None


@rule(
    "R03:no-bash-write-protected-paths",
    on=(Write, Delete),
    decision=Decision.DENY,
    destructive=Delete,
    advice=_ADVICE[Decision.DENY],
    fires=[
        "echo x > .env",
        "cp .env.example .env",
        "sed -i s/a/b/ config/server.pem",
        'echo x > "$DIR/.env"',
        "cd .git && touch hooks/pre-commit",
        "rm -rf .git",
        "echo x >> ~/.zshrc",
        "python3 -c \"open('.env', 'w')\"",
        Example("echo {} > .mcp.json", Decision.ASK),
        Example("echo x >> AGENTS.md", Decision.WARN),
    ],
    passes=[
        "echo x >> .env.example",
        "echo .env >> .gitignore",
        "rm -f .git/index.lock",
        "echo notes >> .git/info/exclude",
        Example("rm -rf .env", files=(".env/bin/activate",)),
        Example("rm link", symlinks={"link": ".env"}),
    ],
)
@only_if(lambda effect: not effect.by_tool)
def no_bash_write_protected_paths(effect: Write | Delete, context: Context) -> Objection | None:
    """A shell command writes, moves or deletes a protected path. The path sets the level."""
    return None if effect.by_tool else _protected(effect, context)


def _is_usual_work_tree(effect: Write | Delete, context: Context) -> bool:
    """A new linked work tree joins the project, if it lies beside it or in home."""
    if not adds_work_tree(effect):
        return False
    beside = [posixpath.dirname(root) for root in context.roots]
    return posixpath.dirname(effect.path) in beside or any(
        folder != "/" and is_within(effect.path, folder) for folder in (*beside, context.home)
    )


def _is_approved(effect: Write | Delete, context: Context) -> bool:
    """An approval is for writing there, and not for taking the place itself away."""
    return context.approved(
        posixpath.dirname(effect.path) if isinstance(effect, Delete) else effect.path
    )


@rule(
    "R04:confirm-write-outside-project",
    on=(Write, Delete, Run),
    decision=Decision.ASK,
    advice="Work inside the project or under /tmp, as in `touch /tmp/notes`, or ask the human.",
    fires=[
        "echo x > ../other/notes.txt",
        "echo x > /etc/$name",
        "rm ~/Documents/cv.txt",
        "tar xf app.tar -C /opt",
        "git config --global user.name bot",
        _writing("/opt/app/config"),
        Example("touch out/x", symlinks={"out": "../other"}),
    ],
    passes=[
        "pytest > /tmp/out.log 2> /dev/null",
        "mkdir -p ~/.cache/app",
        'echo x > "$OUT"',
        "cp ../other/notes.txt docs/",
        "git config --global user.name",
        "git worktree add ../topic",
    ],
)
@only_for("git")
def confirm_write_outside_project(effect: Write | Delete | Run, context: Context) -> str | None:
    """A write or a plain delete outside the project and the scratch folders. A session asks once
    for each repository or folder."""
    if isinstance(effect, Run):
        if changes_config(effect) and effect.has("global", "system"):
            return "This changes git's settings for every repository."
        return None
    if isinstance(effect, Delete) and effect.recursive and not effect.moved:
        return None  # that is R05's
    if context.in_project(effect.path) or not is_elsewhere(effect.path, context):
        return None
    if _is_usual_work_tree(effect, context) or _is_approved(effect, context):
        return None
    if is_tool_cache(effect, context):
        return None
    return f"This changes {shown(effect.path, context)}, which is outside the project."


@rule(
    "R13:warn-protected-review-paths",
    on=Write,
    decision=Decision.WARN,
    advice="Go on, and point the change out to the human for review.",
    fires=["echo {} > package.json", "touch web/Dockerfile", _writing(".github/workflows/ci.yml")],
    passes=["cat package.json", "touch .github/CODEOWNERS"],
)
def warn_protected_review_paths(write: Write, context: Context) -> str | None:
    """A write to a file that shapes the build, the deployment or CI."""
    if context.matches(write, REVIEW_PATHS):
        return f"This changes {shown(write.path, context)}, which shapes the build or deployment."
    return None
