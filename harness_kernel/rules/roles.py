"""What an agent's role keeps it from doing."""

from ..model.context import Context
from ..model.effects import Delete, Run, Write
from ..model.outline import only_for, only_if
from ..model.program import ACTS
from ..model.rule import Example, rule
from ..model.verdict import Decision
from .git import adds_work_tree, changes_config
from .protected import is_elsewhere, shown


@rule(
    "R07:delegator-no-write",
    on=(Write, Delete),
    decision=Decision.DENY,
    advice="Hand the change to the agent that writes the code. Keep notes in `/tmp`.",
    fires=[Example(command, role="delegator") for command in ("echo x > src/app.py", "rm a.py")],
    passes=[
        Example("cat src/app.py > /tmp/brief.md", role="delegator"),
        Example("echo x > src/app.py", role="worker"),
    ],
)
@only_if(lambda effect: effect.role == "delegator")
def delegator_no_write(effect: Write | Delete, context: Context) -> str | None:
    """In the role `delegator`, a write or a delete in the project. It may add a work tree."""
    if (
        context.role == "delegator"
        and context.in_project(effect.path)
        and not adds_work_tree(effect)
    ):
        return f"A delegator does not change {shown(effect.path, context)} itself."
    return None


def _changes_repository(run: Run) -> bool:
    return run.program == "git" and ("changes-repository" in run.acts or changes_config(run))


@rule(
    "R08:reviewer-no-write",
    on=(Write, Delete, Run),
    decision=Decision.DENY,
    advice="Describe the change in your review. Notes go in /tmp: `git diff > /tmp/review.diff`.",
    fires=[
        Example(command, role="reviewer")
        for command in ("sed -i s/a/b/ app.py", "git commit -am fix", "git stash", "git tag v1")
    ],
    passes=[
        *(
            Example(command, role="reviewer")
            for command in (
                "git diff > /tmp/x.diff",
                "git fetch",
                "git branch -a",
                "git stash list",
            )
        ),
        "git commit -am fix",
    ],
)
@only_for("git")
@only_if(lambda effect: effect.role == "reviewer")
def reviewer_no_write(effect: Write | Delete | Run, context: Context) -> str | None:
    """In the role `reviewer`, a write or a delete outside scratch, or a git command that changes
    the repository or a remote."""
    if context.role != "reviewer":
        return None
    if not isinstance(effect, Run):
        if is_elsewhere(effect.path, context):
            return f"A reviewer does not change {shown(effect.path, context)}."
    elif _changes_repository(effect) and (
        "push" in effect.subcommand or not context.in_scratch(effect.cwd)
    ):
        harm = ACTS["changes-repository"]
        return f"`git {effect.subcommand[0]}` {harm}, which a reviewer does not do."
    return None
