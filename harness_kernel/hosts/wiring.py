"""The entries that register the guard in a host's settings, and their place among the user's."""

import json
import re
import shlex
import sys
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..dialects.protocol import Hook, Protocol, fill
from ..model.errors import UsageError

PORTABLE_PROGRAM = "harness"
_OURS = re.compile(r"\bharness(?:_kernel)? (?:hook (?:pre|post)-tool|inbox check)\b")
_TOP_LEVEL = "$(git rev-parse --show-toplevel)"
_LOCAL_ARGUMENTS = " -P -E -m harness_kernel"


def hook_of(host: Protocol) -> Hook:
    if host.hook is None:
        raise UsageError(f"{host.about.title} has no hooks; call the guard from a proxy")
    return host.hook


def is_portable(command: str) -> bool:
    return command.startswith(f"{PORTABLE_PROGRAM} ")


def local_program() -> str:
    """This installation. `-P -E` keep the working folder and PYTHONPATH out of its imports."""
    python = Path(sys.executable)
    usual = python.with_name("python")  # the same text, however the interpreter was started
    python = usual if usual.exists() and usual.samefile(python) else python
    return shlex.quote(python.as_posix()) + _LOCAL_ARGUMENTS


def installation_in(command: str) -> str | None:
    """What `local_program` gave for this command, if that interpreter is still there."""
    quoted = command.partition(_LOCAL_ARGUMENTS)[0]
    with suppress(ValueError, OSError):
        [python] = map(Path, shlex.split(quoted))
        if python.is_absolute() and python.name.startswith(("python", "pypy")) and python.exists():
            return shlex.quote(python.as_posix()) + _LOCAL_ARGUMENTS
    return None


def trust_step(host: Protocol, installed: Container[str]) -> str:
    """What a human must still do. A step that names the shared file is for a hook in that file."""
    hook = hook_of(host)
    return "" if hook.file in hook.trust and hook.file not in installed else hook.trust


def commands(
    host: Protocol, program: str = PORTABLE_PROGRAM, root: str = "", *, inbox: bool = False
) -> dict[str, str]:
    """The command for each event. `program` and `root` are shell text."""
    hook = hook_of(host)
    options = f"--host {host.name}" + (f" --root {root}" if root else "")
    # Most hosts run the call when a hook cannot start, and all block it on exit 2.
    guard = " || exit 2" if hook.fail_closed == "{}" and not hook.shim else ""
    # To a failure at the end of a turn, some answer with another turn, for ever.
    deliver = f"{program} inbox check --hook {options} || exit 1"
    by_event = {
        hook.event: f"{program} hook pre-tool {options}{guard}",
        hook.after_event: f"{program} hook post-tool {options}",
        hook.end_of_turn if inbox else "": deliver,
    }
    return {event: command for event, command in by_event.items() if event}


def entries(host: Protocol, by_event: Mapping[str, str]) -> dict[str, Any]:
    """For each event, the item of its list in the host's settings."""
    hook, items = hook_of(host), {}
    for event, command in by_event.items():
        item = items[event] = json.loads(fill(hook.entry, command=command))
        if event == hook.event:
            item.get("hooks", [item])[0].update(json.loads(hook.fail_closed))
    return items


def with_powershell(item: dict[str, Any]) -> dict[str, Any]:
    """A host that keys a command by its shell runs no `bash` one on Windows."""
    return item | {"powershell": _in_powershell(item["bash"])} if "bash" in item else item


def _in_powershell(command: str) -> str:
    """One of `commands`, for Windows PowerShell 5 too, which has no `||`."""

    def spelt(word: str) -> str:
        if re.fullmatch(r"[\w-]+", word):
            return word
        expanded = _TOP_LEVEL if word.startswith(_TOP_LEVEL) else ""
        # PowerShell takes curly quotes for straight ones.
        escaped = re.sub(r'[`$"\u201c-\u201e]', r"`\g<0>", word.removeprefix(expanded))
        return f'"{expanded}{escaped}"'

    *words, operator, _, status = shlex.split(command)
    if operator != "||":
        return f"& {' '.join(map(spelt, shlex.split(command)))}"
    # Not `exit $LASTEXITCODE`, which is git's 0 when `harness` is not found.
    return f"& {' '.join(map(spelt, words))}; if (-not $?) {{ exit {status} }}"


def merged(document: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    """The settings with these entries as our only ones. All else stays, in its order."""
    hooks = dict(document.get("hooks", {}))
    for event in {**hooks, **wanted}:
        items = hooks.get(event, [])
        ours = (
            [item for item in items if any(our_commands(item))] if isinstance(items, list) else []
        )
        new = [wanted[event]] if event in wanted else []
        if ours != new:
            hooks[event] = [*filter(None, map(_without_ours, items)), *new]
            if not hooks[event]:
                del hooks[event]
    return (
        {**document, "hooks": hooks}
        if hooks
        else {k: v for k, v in document.items() if k != "hooks"}
    )


def our_commands(data: object) -> Iterator[str]:
    if isinstance(data, str) and _OURS.search(data):
        yield data
    elif isinstance(data, dict | list):
        for value in data.values() if isinstance(data, dict) else data:
            yield from our_commands(value)


def _without_ours(item: Any) -> Any:
    if not any(our_commands(item)):
        return item
    handlers = item.get("hooks", ()) if isinstance(item, dict) else ()
    others = [handler for handler in handlers if not any(our_commands(handler))]
    return {**item, "hooks": others} if others else None
