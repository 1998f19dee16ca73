"""Root, disks and the machine itself."""

import re

from ..model.context import Context
from ..model.effects import Delete, Run, Write
from ..model.outline import Outline, only_for, only_if
from ..model.program import ACTS
from ..model.rule import rule
from ..model.verdict import Decision

_ELEVATORS = ("sudo", "sudoedit", "doas", "su", "runuser", "pkexec", "run0", "gsudo", "runas")
_RAW_DISK = r"/dev/(?:[shv]d[a-z\0]|xvd|nvme|mmcblk|r?disk|mapper/|md[\d/]|dm-|loop\d|root$|k?mem$)"
_FORMATTERS = re.compile(r"mkfs(?:\..+)?|mke2fs|mkswap|mkdosfs|mkntfs|newfs(?:_.+)?")
_TIME = r"now|[+\d][\d:]*"

_DESTRUCTIVE = ("wipes", "wipes-backups", "wipes-jobs", "breaks-boot", "halts", "kills-all")


@rule(
    "R01:no-sudo",
    on=Run,
    decision=Decision.DENY,
    advice="Do it without root, as in `pip install --user NAME`, or ask the human to run it.",
    fires=[
        "sudo id",
        "/usr/bin/doas id",
        "bash -c 'su root'",
        "s=sudo; $s id",
        "echo $(pkexec id)",
        "pwsh -c 'Start-Process cmd -Verb RunAs'",
    ],
    passes=["git commit -m 'never use sudo'", "command -v sudo", "cat <<'E'\n$(sudo id)\nE"],
)
@only_for(*_ELEVATORS, "Start-Process")
def no_sudo(run: Run, context: Context) -> str | None:
    """A command runs as another user: sudo, doas, su, runuser, pkexec, runas and the like."""
    verbs = run.options.get("verb", ()) if run.program == "Start-Process" else ()
    if any(verb.lower().startswith("runas") for verb in verbs):
        return "`Start-Process -Verb RunAs` runs a command with an administrator's rights."
    if run.program in _ELEVATORS:
        return f"`{run.program}` runs a command with another user's rights."
    return None


def _kills_everything(run: Run) -> bool:
    """The first argument of `kill -1 123` is a signal; anywhere later, -1 is every process."""
    harmless = run.args[:1] in (("-0",), ("-l",)) or run.args[:2] == ("-s", "0")
    return "-1" in run.args[1:] and not harmless


def _cancels_shutdown(run: Run) -> bool:
    """`-c` cancels on Unix and `/a` on Windows, but each means something else on the other."""
    switches = {word.lower().lstrip("-/") for word in run.args if word.startswith(("-", "/"))}
    acts = not switches.isdisjoint(("s", "r", "g", "sg", "p", "h"))
    is_timed = any(re.fullmatch(_TIME, word) for word in run.args)
    cancels = run.has("c") or (not switches.isdisjoint(("a", "?")) and not is_timed)
    return cancels and not acts


def _is_raw_disk(path: str) -> bool:
    return path.startswith("/dev/") and re.match(_RAW_DISK, path) is not None


def _may_destroy(effect: Outline) -> bool:
    if effect.program is None or effect.acts or effect.self_spawning:
        return True
    return effect.program == "kill" or bool(_FORMATTERS.fullmatch(effect.program))


@rule(
    "D03:no-system-destroy",
    on=(Run, Write, Delete),
    decision=Decision.DENY,
    destructive=True,
    advice="No coding task needs this. If this one does, ask the human to run it.",
    fires=[
        "mkfs.ext4 /dev/sda1",
        "dd if=/dev/zero of=/dev/nvme0n1",
        "lvremove vg/data",
        ":(){ :|:& };:",
        "kill -9 -1",
        "crontab -r",
        "shutdown -h now",
        "pwsh -c 'Format-Volume -DriveLetter D'",
    ],
    passes=["man mkfs", "dd if=/dev/zero of=build/blob count=1", "kill -1 4242", "crontab -l"],
)
@only_if(_may_destroy)
def no_system_destroy(effect: Run | Write | Delete, context: Context) -> str | None:
    """Formatting or overwriting a disk, a fork bomb, killing every process, wiping the crontab,
    or stopping the machine."""
    if not isinstance(effect, Run):
        raw = _is_raw_disk(effect.path) or _is_raw_disk(effect.named)
        return f"This overwrites the raw device {effect.path}." if raw else None
    if effect.self_spawning:
        return "This is a fork bomb: a function that starts copies of itself without end."
    if effect.program == "kill" and _kills_everything(effect):
        return "This kills every process."
    if _FORMATTERS.fullmatch(effect.program) and not effect.dry:
        return f"`{effect.program}` {ACTS['wipes']}."
    if effect.program == "shutdown" and _cancels_shutdown(effect):
        return None
    for act in effect.acts:
        if act in _DESTRUCTIVE:
            return f"This `{effect.program}` command {ACTS[act]}."
    return None
