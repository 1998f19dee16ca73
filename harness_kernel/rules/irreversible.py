"""Commands that cannot be taken back: infrastructure, releases and data."""

import re

from ..model.context import Context
from ..model.effects import Run
from ..model.rule import Objection, only_for, rule
from ..model.verdict import Decision
from . import sql
from .verbs import Verb, VerbTable

_DESTROYS = "destroys live resources"
_UNREVIEWED = "changes live infrastructure with no review of the plan"
_PUBLISHES = "publishes for good"
_DROPS = "deletes a database's data"
_VOLUMES = "deletes volumes with their data"
_DEPLOYS = "deploys to production"
_OVERRIDES = "merges past the branch's protection"
_EXPOSES = "makes the repository public"
_ADVICE = {
    _DESTROYS: "Show what would go, with a listing or a dry run, and let the human confirm.",
    _UNREVIEWED: "Show the plan or the preview first, and let the human confirm.",
    _PUBLISHES: "Build the package and show what it holds. Leave the release to the human.",
    _DROPS: "Check which database this is and that it has a backup, and let the human confirm.",
    _VOLUMES: "Stop the containers and keep their volumes, or let the human confirm.",
    _DEPLOYS: "Deploy a preview with `vercel deploy`, and let the human promote it.",
    _OVERRIDES: "Wait for the checks and reviews, as with `gh pr merge --auto`, or ask the human.",
    _EXPOSES: "Leave it to the human: once it is public, all of its history can be copied.",
}

_TERRAFORM, _DOCKER = "terraform tofu terragrunt", "docker podman nerdctl"
#: After one of these, `delete-user` is the name of a resource.
_CLOUD_VERBS = (
    "add-*|call|create|deploy|describe|execute|get-*|invoke|list|logs|pause|publish|pull|read"
    "|resume|run|set|set-*|show|ssh|start|stop|tail|update|update-*"
)
_VERCEL_VERBS = "build|dev|env|help|inspect|list|log|logs|ls|pull"
#: To a database's client, `-h` gives the host.
_HELP_BY_H = (
    f"{_TERRAFORM} pulumi cdk kubectl oc helm gcloud az vercel npm pnpm yarn cargo uv twine prisma"
).split()

IRREVERSIBLE = VerbTable(
    Verb(_TERRAFORM, "destroy", _DESTROYS),
    Verb(_TERRAFORM, "apply", _DESTROYS, needs="destroy"),
    Verb(_TERRAFORM, "apply", _UNREVIEWED, needs="auto-approve"),
    Verb("terragrunt", "run-all destroy", _DESTROYS),
    Verb("pulumi cdk", "destroy|down", _DESTROYS),
    Verb("pulumi", "up|update", _UNREVIEWED, needs="yes skip-preview"),
    Verb("kubectl oc", "delete", _DESTROYS),
    Verb("helm", "uninstall|delete|del|un", _DESTROYS),
    Verb("aws", "s3 rb", _DESTROYS),
    Verb("aws", "s3 rm", _DESTROYS, needs="recursive", unless="dryrun"),
    Verb("aws", "s3 sync", _DESTROYS, needs="delete"),
    Verb("aws", "* delete|delete-*|batch-delete-*|terminate-*", _DESTROYS),
    Verb("gcloud az", "... delete|terminate|purge", _DESTROYS, but="help"),
    Verb("gcloud az", "... delete-*", _DESTROYS, but=f"... help|{_CLOUD_VERBS} ... delete-*"),
    Verb("gcloud", "storage rm", _DESTROYS, needs="recursive r"),
    Verb("gsutil", "rm", _DESTROYS, needs="r R"),
    Verb("gsutil", "rb", _DESTROYS),
    Verb("gh", "repo|release delete", _DESTROYS),
    Verb("gh", "api", _DESTROYS, needs="method=delete"),
    Verb("gh", "pr merge", _OVERRIDES, needs="admin"),
    Verb("gh", "repo edit", _EXPOSES, needs="visibility=public"),
    *(
        Verb("gh", "api", _EXPOSES, needs=f"field={f} raw-field={f}")
        for f in ("private=false", "visibility=public")
    ),
    Verb("npm pnpm yarn bun", "publish|unpublish", _PUBLISHES),
    Verb("yarn", "npm publish", _PUBLISHES),
    Verb("cargo uv poetry pdm hatch flit", "publish", _PUBLISHES),
    Verb("cargo", "+* publish", _PUBLISHES),
    Verb("twine", "upload", _PUBLISHES),
    Verb("gem", "push", _PUBLISHES),
    Verb("Publish-Module Publish-Script Publish-PSResource", "", _PUBLISHES),
    Verb("vercel", "", _DEPLOYS, needs="prod production target=production", but=_VERCEL_VERBS),
    Verb("dropdb", "", _DROPS),
    Verb("mysqladmin", "... drop", _DROPS),
    Verb("prisma", "migrate reset", _DROPS),
    Verb("prisma", "db push", _DROPS, needs="force-reset"),
    Verb("rails rake", "... db:drop*|db:reset|db:purge*|db:migrate:reset", _DROPS),
    Verb(_DOCKER, "volume rm|remove|prune", _VOLUMES),
    Verb(_DOCKER, "compose down", _VOLUMES, needs="volumes"),
    Verb(_DOCKER, "system prune", _VOLUMES, needs="volumes"),
    Verb("docker-compose podman-compose", "down", _VOLUMES, needs="volumes"),
)

_REDIS_CLIENTS = ("redis-cli", "valkey-cli")
_REDIS_FLUSH = re.compile(r"(?im)^[ \t]*flush(?:all|db)\b")


def _prints_help(run: Run) -> bool:
    if run.program == "aws":  # `help` comes last, and is no option's value
        return run.args[-1:] == ("help",) and not run.args[-2:][0].startswith("-")
    return run.program in _HELP_BY_H and "-h" in run.args


@rule(
    "D05:confirm-irreversible",
    on=Run,
    decision=Decision.ASK,
    advice="Show what it would do, with a dry run if there is one, and let the human confirm.",
    fires=[
        "terraform destroy",
        "kubectl -n prod delete deployment web",
        "aws s3 rm s3://bucket --recursive",
        "gcloud sql instances delete db1",
        "gh repo delete acme/app --yes",
        "gh api -X DELETE repos/acme/app",
        "npm publish",
        "psql -c 'DROP TABLE users'",
        "echo 'DELETE FROM users' | sqlite3 app.db",
        "redis-cli flushall",
        "docker compose down -v",
    ],
    passes=[
        "terraform plan -destroy",
        "kubectl delete pod x --dry-run=client",
        "npm publish --dry-run",
        "psql -c \"SELECT 'DROP TABLE'\"",
        "sqlite3 app.db 'DELETE FROM users WHERE id = 1'",
        "docker compose down",
    ],
)
@only_for(*IRREVERSIBLE.by_program, *sql.CLIENTS, *_REDIS_CLIENTS)
def confirm_irreversible(run: Run, context: Context) -> Objection | None:
    """Destroying infrastructure, publishing a release, or wiping a database or a volume."""
    if run.program in sql.CLIENTS and (statement := sql.lossy_statement(run)):
        return Objection(f"This `{statement}` statement {_DROPS}.", advice=_ADVICE[_DROPS])
    if run.program in _REDIS_CLIENTS and _REDIS_FLUSH.search(
        f"{' '.join(run.operands)}\n{run.stdin.text}"
    ):
        return Objection(f"This flush {_DROPS}.", advice=_ADVICE[_DROPS])
    if (harm := IRREVERSIBLE.harm(run)) and not _prints_help(run):
        return Objection(f"This `{run.program}` command {harm}.", advice=_ADVICE[harm])
    return None
