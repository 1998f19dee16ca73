"""Cursor. Its only managed file holds hooks."""

from .adapter import Adapter
from .common import everywhere
from .guard import guard_hook, guard_lock

HOOKS = "hooks.json"

ADAPTER = Adapter(
    host="cursor",
    binary="cursor-agent",
    installer="curl -fsS https://cursor.com/install | bash",
    folders={
        "linux": "/etc/cursor",
        "macos": "/Library/Application Support/Cursor",
        "windows": r"C:\ProgramData\Cursor",
    },
    files=everywhere(HOOKS),
    capabilities=("hooks.guard", "hooks.program"),
    build=lambda draft: {HOOKS: guard_hook(draft)},
    locks=lambda draft: [guard_lock(draft, HOOKS)],
)
