"""Copilot CLI."""

from collections.abc import Iterator

from .adapter import Adapter, Documents, Draft, Lock
from .common import allowed_servers, denied_servers, everywhere, require_version, when
from .guard import guard_hook, guard_lock

SETTINGS = "managed-settings.json"
HOOKS = "harness.json"


def _build(draft: Draft) -> Documents:
    permissions, mcp = draft.profile.permissions, draft.profile.mcp
    require_version(draft, "1.0.93", "permissions.sandbox")
    if permissions.sandbox == "read-only":
        draft.warn("permissions.sandbox", "the workspace stays writable: there is no such mode")
    draft.warn("mcp.servers", "not installed, only admitted: each user must add them")
    settings = {
        "model": draft.host.model,
        "permissions": {
            "disableBypassPermissionsMode": when(permissions.disable_bypass, "disable")
        },
        "sandbox": when(
            permissions.sandbox, {"enabled": True, "allowBypass": False, "failIfUnavailable": True}
        ),
        "allowedMcpServers": when(mcp.managed_only, allowed_servers(mcp)),
        "deniedMcpServers": denied_servers(mcp) or None,
        "telemetry": _telemetry(draft),
    }
    return {SETTINGS: settings, HOOKS: guard_hook(draft)}


def _telemetry(draft: Draft) -> object:
    telemetry = draft.profile.telemetry
    if telemetry.protocol == "grpc":
        for field in ("telemetry.endpoint", "telemetry.protocol", "telemetry.log_prompts"):
            draft.warn(field, 'no telemetry is sent: use the protocol "http/protobuf"')
        return None
    return when(
        telemetry.endpoint,
        {
            "enabled": True,
            "endpoint": telemetry.endpoint,
            "protocol": telemetry.protocol,
            "captureContent": telemetry.log_prompts,
            "lockCaptureContent": True,
        },
    )


def _locks(draft: Draft) -> Iterator[Lock]:
    for field, key, value in (
        ("permissions.disable_bypass", "permissions.disableBypassPermissionsMode", "disable"),
        ("permissions.sandbox", "sandbox.enabled", True),
        ("permissions.sandbox", "sandbox.allowBypass", False),
        ("permissions.sandbox", "sandbox.failIfUnavailable", True),
        ("mcp.managed_only", "allowedMcpServers", allowed_servers(draft.profile.mcp)),
        ("mcp.denied", "deniedMcpServers", denied_servers(draft.profile.mcp)),
    ):
        yield Lock(field, SETTINGS, tuple(key.split(".")), value)
    yield guard_lock(draft, HOOKS)


ADAPTER = Adapter(
    host="copilot",
    binary="copilot",
    installer="npm install --global @github/copilot@{version}",
    folders={
        "linux": "/etc/github-copilot",
        "macos": "/Library/Application Support/GitHubCopilot",
        "windows": r"C:\Program Files\GitHubCopilot",
    },
    files={
        **everywhere(SETTINGS, f"/etc/github-copilot/policy.d/{HOOKS}"),
        "windows": (SETTINGS, rf"C:\ProgramData\GitHub\Copilot\policy.d\{HOOKS}"),
    },
    capabilities=tuple(
        """model permissions.disable_bypass permissions.sandbox mcp.managed_only mcp.denied
        mcp.servers hooks.guard hooks.program telemetry.endpoint telemetry.protocol
        telemetry.log_prompts""".split()
    ),
    build=_build,
    locks=_locks,
)
