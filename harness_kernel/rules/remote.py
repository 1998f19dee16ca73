"""Damage on another machine, or in a container."""

import re

from ..model.context import Context
from ..model.effect import Effect
from ..model.effects import Delete, Discard, Fetch, Query, Remote, Run, Write
from ..model.program import ACTS
from ..model.rebuildable import DATABASES, REBUILDABLE_FOLDERS
from ..model.rule import Objection, rule
from ..model.text import clipped
from ..model.verdict import Decision
from ..model.words import UNKNOWN
from .deletes import SYSTEM_FOLDERS
from .irreversible import confirm_irreversible
from .system import no_system_destroy

#: No fact about a repository there is known, so each of these may lose work.
_DISCARDS = ("discards-changes", "discards-untracked", "discards-stash")
_PASSING_FOLDERS = REBUILDABLE_FOLDERS | {"tmp", "temp", "cache", "coverage", "vendor"}
#: Logs, locks and what was only brought there to be unpacked.
_PASSING_FILE = r"\.(?:log(?:\.[\w*.]+)?|pid|lock|sock|tmp|pyc|o|tgz|tar|tar\.gz|zip|deb)\Z"
_KEPT = r"(?i)backup|dump|upload"
#: With these a service reads its settings again, and goes on.
_RELOADS = r"(?i)(?:-|--signal=)?(?:sig)?(?:hup|usr[12])|-1"
_EMPTIERS = ("truncate", "shred", ":", "true", "")
#: What these write is an upload, as by `scp`. It counts only where it replaces a database.
_WRITERS = ("cat", "tee", "echo", "printf")


@rule(
    "D10:confirm-remote-damage",
    on=Remote,
    decision=Decision.ASK,
    destructive=True,
    advice="Look first, with a listing, a status or a dry run, and let the human confirm.",
    fires=[
        "ssh prod 'rm -rf /srv/data'",
        'ssh prod "rm -rf $OLD/*"',
        "ssh prod sudo systemctl stop nginx",
        "docker exec db psql -c 'DROP DATABASE app'",
        "docker compose exec web rails db:reset",
        "kubectl exec cache-0 -- redis-cli flushall",
        "rsync -a --delete ./ prod:/srv/app/",
    ],
    passes=[
        "ssh prod sudo journalctl -u nginx",
        "ssh prod sudo systemctl restart nginx",
        "docker exec web rm -rf /app/tmp/cache",
        "docker exec db psql -c 'SELECT 1'",
        "rsync -a ./ prod:/srv/app/",
    ],
)
def confirm_remote_damage(remote: Remote, context: Context) -> str | None:
    """Data is destroyed or a service is stopped through ssh, `exec` in a container or a pod, or
    `rsync --delete`. Temporary files, caches, logs and build output there are no data."""
    harm = _harm(remote.effect, context)
    return harm and f"On {clipped(remote.machine, 80)}, {harm[0].lower()}{harm[1:]}"


def _harm(effect: Effect, context: Context) -> str | None:
    if isinstance(effect, Delete) and not effect.moved and _holds_data(effect):
        return f"This deletes {'from ' * (effect.command[:1] == ('rsync',))}{_shown(effect)}."
    if isinstance(effect, Write) and _is_emptied(effect) and _holds_data(effect):
        return f"This empties {_shown(effect)}."
    if isinstance(effect, Write) and _replaces_database(effect) and _holds_data(effect):
        return f"This overwrites {_shown(effect)}."
    if isinstance(effect, Write) and _breaks_permissions(effect):
        return f"This changes the permissions of all in {effect.path}."
    if isinstance(effect, Discard) and effect.what == "changes":
        return f"This {ACTS['discards-changes']}."
    if isinstance(effect, Query) and re.match(r"(?i)\s*+shutdown\b", effect.text):
        return f"This {ACTS['stops']}."
    for check, kinds in (
        (no_system_destroy.check, Run | Write),
        (confirm_irreversible.check, Run | Query | Fetch),
    ):
        if isinstance(effect, kinds) and (found := check(effect, context)):
            return found.reason if isinstance(found, Objection) else found
    return _harm_of_run(effect) if isinstance(effect, Run) else None


def _harm_of_run(run: Run) -> str | None:
    for act in run.acts:
        if act == "signals" and not any(re.fullmatch(_RELOADS, arg) for arg in run.args):
            return f"This `{run.program}` command stops what is running."
        if act == "stops" or act in _DISCARDS:
            return f"This `{run.program}` command {ACTS[act]}."
    return None


def _breaks_permissions(write: Write) -> bool:
    is_system = write.path == "/" or write.path.removeprefix("/") in SYSTEM_FOLDERS
    return write.permissions and write.recursive and is_system


def _is_emptied(write: Write) -> bool:
    is_copy_of_nothing = write.command[1:2] == ("/dev/null",) and _writer(write) in ("cat", "cp")
    return write.replaces and (_writer(write) in _EMPTIERS or is_copy_of_nothing)


def _replaces_database(write: Write) -> bool:
    return write.replaces and write.path.endswith(DATABASES) and _writer(write) in _WRITERS


def _writer(write: Write) -> str:
    return "".join(write.command[:1]).rpartition("/")[2]


def _holds_data(effect: Delete | Write) -> bool:
    """As on this machine, a single file whose whole path is unknown passes."""
    path = effect.path
    if path.startswith("/tmp/") or (path == UNKNOWN and not effect.recursive):
        return False
    is_passing = not _PASSING_FOLDERS.isdisjoint(path.split("/")) or re.search(_PASSING_FILE, path)
    return not is_passing or re.search(_KEPT, path) is not None


def _shown(effect: Delete | Write) -> str:
    path = effect.path.replace("/<home>", "~", 1).replace("/<folder>", ".", 1)
    return f"{path} recursively" if effect.recursive and effect.is_folder else path
