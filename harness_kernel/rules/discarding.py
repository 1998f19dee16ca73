"""Calls that lose work: content that exists nowhere else."""

from itertools import islice, takewhile

from ..model.call import ToolCall
from ..model.context import Context
from ..model.effect import Effect
from ..model.effects import Delete, Discard, Run, Write
from ..model.loss.tally import MAX_FILES, Loss
from ..model.outline import only_for
from ..model.paths import is_within, join
from ..model.program import ACTS
from ..model.rule import Example, Objection, rule
from ..model.scene import GitState, Scene
from ..model.text import one_line
from ..model.verdict import Decision
from ..model.words import UNKNOWN, Word, is_known
from .git import is_git
from .protected import shown

_CHANGES, _UNTRACKED = ACTS["discards-changes"], ACTS["discards-untracked"]
_STASHED, _UNMERGED = ACTS["discards-stash"], ACTS["discards-branch"]
_RECORDS, _REWRITES = ACTS["discards-records"], ACTS["discards-history"]
_WORK_TREE = ACTS["discards-work-tree"]
_IGNORED = "the files that git ignores, such as `.env` and the guard's local hook settings"
#: By harm, where the rule's own advice does not fit.
_ADVICE = {
    _UNTRACKED: "List them with `git clean -nd`, and delete by name the ones that you made.",
    _STASHED: "Look with `git stash show -p -u`, and leave the stash unless the human confirms.",
    _UNMERGED: "Use `git branch -d NAME`, which deletes only a merged branch, or ask the human.",
    _RECORDS: "Git clears them out by itself in time. If that cannot wait, ask the human.",
    _REWRITES: "Ask the human, who can do it in a fresh clone and warn the others.",
    _WORK_TREE: "Commit the work there and remove it without `--force`, or ask the human.",
}
_LIST_THEM = "List them with `git clean -ndx`, and delete by name the ones that you made."
_POP_THEM = "Bring them back soon with `git stash pop`. `git stash -u` leaves them in place."
_EVERYTHING = (":/", ":/.", ":/*", ":(top)", "*", "./*", "**", "./**", "**/*")
#: No fact about the work tree or its branches makes these safe.
_WHATEVER_THE_FACTS = (_RECORDS, _REWRITES)
_MAX_NAMED = 3
_MAX_EARLIER = 200

_CLEAN = Scene(git=GitState(ignored=["dist/app.js"], branches={"merged": 0}))
_BUSY = Scene(
    files=["src/tax.py"],
    git=GitState(changed=["src/cart.py"], untracked=["notes.md"], branches={"spike": 1}),
)


def _described(loss: Loss, context: Context) -> str:
    """A sentence, without its subject, that names the work."""
    parts = []
    if loss.files:
        names = [one_line(shown(work.path, context)) for work in loss.files[:_MAX_NAMED]]
        count = f"{'at least ' * loss.is_cut_short}{len(loss.files):,}"
        files = "file" if len(loss.files) == 1 else "files"
        parts.append(f"your changes to {count} {files}: {_listed(names, len(loss.files))}")
    for kind, phrase in (("stash", "what is in {}"), ("branch", "commits that are only on {}")):
        if refs := [one_line(str(work)) for work in loss.commits if work.kind == kind]:
            parts.append(phrase.format(_listed(refs[:_MAX_NAMED], len(refs))))
    work = "; and ".join(parts) or "work among more files than can be looked through"
    return f"{'would' if loss.is_known and parts else 'may'} discard {work}."


def _listed(names: list[str], total: int) -> str:
    more = total - len(names)
    return ", ".join(names) + (f" and {more:,} more" if more else "")


def _restores_whole_tree(run: Run, context: Context) -> bool:
    if run.has("patch") or (run.has("staged") and not run.has("worktree")):
        return False
    return any(
        word.wholesale
        or word in _EVERYTHING
        or (word[:1] not in ("", UNKNOWN) and is_within(run.cwd, join(run.cwd, word)))
        or join(run.cwd, word or UNKNOWN) in context.roots
        for word in run.operands
    )


def _restores_named_files(run: Run) -> bool:
    """With paths after `--`, `checkout -f` touches no others."""
    paths = run.args[run.args.index(Word("--")) + 1 :] if "--" in run.args else ()
    return bool(paths) and all(is_known(path) and not path.startswith(":") for path in paths)


@rule(
    "D04:confirm-discard-work",
    on=Run,
    decision=Decision.ASK,
    destructive=True,
    advice="Keep the work with `git stash -u`, or restore files by name: `git restore src/app.py`.",
    fires=[
        "git reset --hard",
        "git clean -fdx",
        "git checkout -- .",
        "git restore .",
        "git switch --discard-changes topic",
        "git stash drop",
        "git branch -D old",
        "git gc --prune=now",
        "git worktree remove --force ../wt",
        Example("git stash --all", Decision.WARN),
        Example("git clean -fd", scene=_BUSY),
        Example("git branch -D spike", scene=_BUSY),
    ],
    passes=[
        "git restore src/app.py",
        "git restore --staged .",
        "git clean -nd",
        "git branch -d merged",
        "git stash pop",
        Example("git reset --hard origin/main && git clean -fdx", scene=_CLEAN),
        Example("git branch -D merged", scene=_CLEAN),
    ],
)
@only_for("git")
def confirm_discard_work(run: Run, context: Context) -> Objection | None:
    """Git loses work in bulk: a hard reset, a clean, a restore of the whole tree, and the like.
    It is quiet when there is known to be nothing to lose. Stashing ignored files warns."""
    harm = _harm(run, context)
    if harm is None:
        if is_git(run, "stash") and run.has("all") and "list" not in run.operands[:1]:
            return Objection(f"This also takes away {_IGNORED}.", Decision.WARN, _POP_THEM)
        return None
    advice = _ADVICE.get(harm)
    if harm == _UNTRACKED and run.has("x", "X"):
        harm, advice = f"{harm}, with {_IGNORED}", _LIST_THEM
    if harm not in _WHATEVER_THE_FACTS:
        loss = context.loss(run)
        if loss:
            reason = f"This `git` command {_described(context.loss(), context)}"
            return Objection(reason, advice=advice, kind=harm)
        if loss.is_known or _is_in_throwaway_repository(run, context):
            return None
    return Objection(f"This `git` command {harm}.", advice=advice, kind=harm)


def _is_in_throwaway_repository(run: Run, context: Context) -> bool:
    """Whether the call itself has just started this repository, in a scratch folder."""
    if not context.in_scratch(run.cwd) or context.workspace.checkout(run.cwd):
        return False
    if any(name.startswith("GIT_") for name in run.env) or run.has("git-dir", "work-tree"):
        return False
    earlier = takewhile(lambda effect: effect is not run, islice(context.effects, _MAX_EARLIER))
    return any(_repository_started_by(effect) == run.cwd for effect in earlier)


def _repository_started_by(effect: Effect) -> str | None:
    if isinstance(effect, Run) and is_git(effect, "init"):
        return join(effect.cwd, (*effect.operands, ".")[0])
    is_clone = isinstance(effect, Write) and effect.command[:2] == ("git", "clone")
    return effect.path if is_clone and isinstance(effect, Write) else None


def _harm(run: Run, context: Context) -> str | None:
    """What the command may do, by its words alone."""
    if is_git(run, "checkout", "restore") and _restores_whole_tree(run, context):
        return f"{_CHANGES} in the whole tree"
    if is_git(run, "checkout") and _restores_named_files(run):
        return None
    return next((ACTS[act] for act in run.acts if act.startswith("discards-")), None)


@rule(
    "D09:warn-lost-work",
    on=(Write, Delete, Discard),
    decision=Decision.WARN,
    destructive=True,
    advice="If that work is not yours to drop, tell the human.",
    fires=[
        Example("git checkout src/cart.py", scene=_BUSY),
        Example("git diff --name-only | xargs git restore", scene=_BUSY),
        Example("rm notes.md", scene=_BUSY),
        Example("mv notes.md old; mv src/tax.py old", scene=_BUSY),
        Example(ToolCall("Write", {"file_path": "src/cart.py", "content": ""}), scene=_BUSY),
    ],
    passes=[
        "git checkout src/cart.py",
        Example("git checkout src/tax.py", scene=_BUSY),
        Example("echo done >> notes.md", scene=_BUSY),
        Example("mv notes.md old && echo new > notes.md", scene=_BUSY),
        Example("rm -r dist", scene=_CLEAN),
    ],
)
def warn_lost_work(effect: Write | Delete | Discard, context: Context) -> str | Objection | None:
    """Content that exists nowhere else is deleted, replaced or discarded. It asks when there is
    more than can be saved."""
    if not context.loss(effect):
        return None
    loss = context.loss()
    reason = f"This {_described(loss, context)}"
    if loss.is_cut_short:
        advice = f"At most {MAX_FILES:,} files can be saved first. Name fewer, or ask the human."
        return Objection(reason, Decision.ASK, advice)
    return reason
