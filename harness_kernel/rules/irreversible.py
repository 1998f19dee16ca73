"""Commands that cannot be taken back: infrastructure, releases and data."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from ..model.context import Context
from ..model.effects import Fetch, Query, Run
from ..model.outline import only_if
from ..model.program import ACTS
from ..model.rule import Objection, rule
from ..model.verdict import Decision
from .processes import broad_kill
from .queries import lossy_statement
from .requests import deletes_remotely

#: The acts that the rule objects to, each with what to do instead.
_ADVICE = {
    "destroys": "Show what would go, with a listing or a dry run, and let the human confirm.",
    "applies": "Show the plan or the preview first, and let the human confirm.",
    "disrupts": "Say what would stop and for how long, and let the human confirm.",
    "deploys": "Build it or deploy a preview, as `vercel deploy` does. Let the human ship it.",
    "publishes": "Build the package and show what it holds. Leave the release to the human.",
    "drops": "Check which database this is and that it has a backup, and let the human confirm.",
    "drops-volumes": "Stop the containers and keep their volumes, or let the human confirm.",
    "overrides": "Wait for the checks and reviews, as with `gh pr merge --auto`, or ask the human.",
    "exposes": "Leave it to the human. What was public once can be copied with all its history.",
    "pays": "Try it in test mode, and leave real payments to the human.",
    "replaces-jobs": "Put the output of `crontab -l` in front of the new line, or ask the human.",
    "kills": "Stop only what you started, by its id or its port, as in `kill 4242`.",
}
_LIVE = r"(?i)prod|(?<![a-z])(?:prd|live)(?![a-z])"
_TRIAL = r"(?i)(?<![a-z])(?:staging|stg|dev|development|preview|test|qa|uat|sandbox|local)(?![a-z])"
_REVIEW = "Leave the pull request open, and give the human its address to review."
_MAX_EARLIER = 200


@rule(
    "D05:confirm-irreversible",
    on=(Run, Query, Fetch),
    decision=Decision.ASK,
    destructive=True,
    advice="Show what it would do, with a dry run if there is one, and let the human confirm.",
    fires=[
        "terraform destroy",
        "kubectl -n prod delete deployment web",
        "aws s3 rm s3://bucket --recursive",
        "gcloud sql instances delete db1",
        "gh repo delete acme/app --yes",
        "gh api -X DELETE repos/acme/app",
        "gh pr create --fill && gh pr merge",
        "npm publish",
        "firebase deploy",
        "php artisan migrate:fresh",
        "psql -c 'DROP TABLE users'",
        "echo 'DELETE FROM users' | sqlite3 app.db",
        "redis-cli flushall",
        "docker compose down -v",
        "curl -X DELETE https://api.example.com/volumes/7",
        "pkill node",
    ],
    passes=[
        "terraform plan -destroy",
        "kubectl delete pod x --dry-run=client",
        "npm publish --dry-run",
        "fly deploy --app shop-staging",
        "psql -c \"SELECT 'DROP TABLE'\"",
        "sqlite3 app.db 'DELETE FROM users WHERE id = 1'",
        "docker compose down",
        "curl -X DELETE localhost:3000/items/1",
        "pkill -f 'node server.js'",
    ],
)
@only_if(lambda effect: effect.kind is not Run or effect.acts)
def confirm_irreversible(effect: Run | Query | Fetch, context: Context) -> Objection | None:
    """Destroying infrastructure, deploying or publishing, wiping a database or a volume, deleting
    through a remote API, merging one's own pull request, or killing all processes of a common
    name."""
    if isinstance(effect, Run):
        return _objection_to_run(effect, context) if effect.acts else None
    if isinstance(effect, Query):
        statement = lossy_statement(effect) and lossy_statement(effect, _before(effect, context))
        if statement and not _is_throwaway(effect.database, context):
            reason = f"This `{statement}` statement {ACTS['drops']}."
            return Objection(reason, advice=_ADVICE["drops"])
    elif deletes_remotely(effect):
        return Objection(f"This deletes something at {effect.url}.", advice=_ADVICE["destroys"])
    return None


def _objection_to_run(run: Run, context: Context) -> Objection | None:
    for act in run.acts:
        if act in _ADVICE and not (act == "deploys" and _is_for_a_trial(run)):
            return Objection(f"This `{run.program}` command {ACTS[act]}.", advice=_ADVICE[act])
    if "signals" in run.acts and (victims := broad_kill(run)):
        return Objection(f"This stops {victims}, the human's own too.", advice=_ADVICE["kills"])
    if "merges" in run.acts and _merges_own_request(run, context):
        return Objection("This merges a pull request that the agent opened itself.", advice=_REVIEW)
    return None


def _is_for_a_trial(run: Run) -> bool:
    """Whether the arguments name a stage such as `staging`, and nothing that sounds live."""
    names = " ".join(word for word in run.args if "/" not in word)
    return bool(re.search(_TRIAL, names)) and not re.search(_LIVE, names)


def _is_throwaway(database: str, context: Context) -> bool:
    if not database.startswith("/"):
        return database == ":memory:"
    return context.made(database) or (
        context.in_scratch(database) and not context.in_project(database)
    )


def _before(query: Query, context: Context) -> Iterator[Query]:
    """Yield the statements in front of it in its file, if that comes early in the call."""
    effects = islice(context.effects, _MAX_EARLIER if query.script else 0)
    for effect in takewhile(lambda effect: effect is not query, effects):
        if isinstance(effect, Query) and effect.script is query.script:
            yield effect


def _merges_own_request(merge: Run, context: Context) -> bool:
    for effect in context.effects:
        if effect is merge:
            break
        if isinstance(effect, Run) and "opens" in effect.acts:
            return True
    return context.did("opens")
