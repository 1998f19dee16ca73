"""The release check. The credentials here are made up, and are put together at run time."""

import copy
import json

import attrs
import pytest

from harness_kernel import managed
from harness_kernel.hosts.managed.release import LOCKING_FIELDS
from support.profiles import EXAMPLE, HOSTS, SYSTEMS, render

ADAPTERS = managed.load_adapters()
SECRET = "q7" * 20
REMOTE = '[mcp.servers.a]\nurl = "https://a.example"\n'
GATEWAY = '[gateway]\nurl = "https://a.example"\n'


def tampered(host, build):
    return {**ADAPTERS, host: attrs.evolve(ADAPTERS[host], build=build)}


def fault(text, host, **keywords):
    with pytest.raises(managed.ReleaseError) as caught:
        render(text, host, **keywords)
    return str(caught.value)


def command(*words):
    return f"mcp.servers.a.command = {json.dumps(words)}"


@pytest.mark.parametrize(
    ("text", "host", "place"),
    [
        ('instructions = "Use bypassPermissions."', "claude", "CLAUDE.md"),
        ('instructions = "Use DANGER-FULL-ACCESS."', "codex", "additional_developer_instructions"),
        ('instructions = "Run `claude --bare`."', "opencode", "harness-instructions.md"),
        (r'hosts.claude.overrides.theme = "\u0062ypassPermissions"', "claude", "theme"),
        (r"hosts.claude.overrides.theme = '\u0062ypassPermissions'", "claude", "theme"),
        (r"hosts.codex.overrides.tui.a = ['\x2d-yolo']", "codex", "tui.a[0]"),
        ('hosts.codex.overrides.tui.a = "danger%2Dfull-access"', "codex", "tui.a"),
        ("hosts.gemini.overrides.ui.--yolo = true", "gemini", "ui.--yolo"),
        ('permissions.allow = ["Bash(copilot --allow-all-tools)"]', "opencode", "permission.bash"),
        (command("sh", "-c", 'a --yo""lo'), "claude", "mcpServers.a.args[1]"),
        (command("a", "--dangerously-bypass-hook-trust"), "codex", "mcp_servers.a.args[0]"),
        (command("a", "--approval-mode", "yolo"), "gemini", "mcpServers.a"),
        (command("/bin/cursor-agent", "-p", "--force"), "opencode", "mcp.a"),
        (command("codex", "mcp-server", "-a", "never"), "claude", "mcpServers.a"),
        (command("codex", "-c", "features.hooks=false"), "codex", "mcp_servers.a"),
        (GATEWAY + 'key_command = "opencode run --auto a"', "claude", "apiKeyHelper"),
    ],
)
def test_a_permissive_mode_fails_wherever_and_however_it_is_written(text, host, place):
    message = fault(text, host)
    assert place in message
    assert "permissive mode" in message


@pytest.mark.parametrize(
    ("host", "file", "document", "expected"),
    [
        ("claude", "managed-settings.json", {"disableAllHooks": True}, "switches hooks off"),
        ("claude", "managed-settings.json", {"disableBypassPermissionsMode": "disable"}, "ignored"),
        ("claude", "managed-settings.json", {"statusLine": {"command": "a"}}, "runs an unguarded"),
        (
            "claude",
            "managed-settings.json",
            r'{"a": "\u0062ypassPermissions", "a": 1}',
            "permissive",
        ),
        ("claude", "managed-settings.json", "{", "does not parse"),
        ("codex", "requirements.toml", "# danger-full-access", "permissive"),
        ("codex", "requirements.toml", "a =", "does not parse"),
        ("codex", "requirements.toml", {"allowed_approval_policies": ["a", "never"]}, "approval"),
        ("codex", "requirements.toml", {"features": {"hooks": False}}, "switches hooks off"),
        (
            "codex",
            "managed_config.toml",
            {"profiles": {"a": {"approval_policy": "never"}}},
            "appro",
        ),
        ("codex", "managed_config.toml", {"notify": ["a"]}, "runs an unguarded"),
        ("codex", "managed_config.toml", {"projects": {"/": {"trust_level": "trusted"}}}, "trusts"),
        (
            "codex",
            "managed_config.toml",
            {"sandbox_workspace_write": {"writable_roots": ["/"]}},
            "wi",
        ),
        ("gemini", "settings.json", {"general": {"defaultApprovalMode": "yolo"}}, "approval"),
        ("gemini", "settings.json", {"hooksConfig": {"enabled": False}}, "switches hooks off"),
        ("copilot", "managed-settings.json", "[", "does not parse"),
        ("opencode", "opencode.json", {"permission": "allow"}, "approval"),
        ("opencode", "opencode.json", {"permission": {"*": "allow"}}, "approval"),
    ],
)
def test_a_faulty_adapter_is_caught(host, file, document, expected):
    adapters = tampered(host, lambda draft: {file: document})
    assert expected in fault("hooks.guard = false", host, adapters=adapters)


@pytest.mark.parametrize(
    ("text", "host"),
    [
        (f'instructions = "Use sk-ant-{SECRET}."', "claude"),
        (f'instructions = "export DEPLOY_TOKEN={SECRET}"', "codex"),
        (f'instructions = "See postgres://me:{SECRET}@db.example/a"', "opencode"),
        (f'instructions = "-----BEGIN RSA PRIVATE {"KEY"}----- {SECRET}"', "claude"),
        (f'hosts.gemini.overrides.ui.a = "ghp_{SECRET}"', "gemini"),
        (f"hosts.gemini.overrides.ui.ghp_{SECRET} = 1", "gemini"),
        (rf"hosts.claude.overrides.theme = '\u0067hp_{SECRET}'", "claude"),
        (REMOTE + f'headers.Authorization = "Basic {SECRET}"', "claude"),
        (REMOTE + 'headers.X-Api-Key = "quince"', "codex"),
        (GATEWAY + 'headers = { A = "b", X-Auth-Token = "quince" }', "claude"),
        (GATEWAY + f'headers.Ocp-Apim-Subscription-Key = "{SECRET}"', "opencode"),
        (GATEWAY + f'headers.X-Gateway-Key = "{SECRET}"', "codex"),
        (GATEWAY + f'key_command = "echo AKIA{SECRET[:16].upper()}"', "claude"),
        (
            f'[mcp]\nmanaged_only = true\nservers.a.url = "https://a.example?key={SECRET}"',
            "copilot",
        ),
        (command("a", "--api-key", SECRET), "gemini"),
        (command("a", f"--token={SECRET}"), "opencode"),
        ("mcp.managed_only = true\n" + command("a", "--password", SECRET), "copilot"),
    ],
)
def test_a_credential_fails_and_is_not_shown(text, host):
    message = fault(text, host)
    assert "holds a credential" in message
    assert SECRET[:16] not in message.lower()
    assert "quince" not in message


def test_what_windows_holds_of_a_codex_server_is_checked_too():
    text = "mcp.managed_only = true\n" + command("a", "--token", SECRET)
    assert "holds a credential" in fault(text, "codex", os="windows")


@pytest.mark.parametrize("host", HOSTS)
def test_what_only_looks_like_a_hazard_passes(host):
    text = """
        instructions = '''Keep the token in $API_TOKEN; a password: never commit one.
        Ask codex for a review. Never use git push --force, nor task-1234567890123456789012345.
        Send `Authorization: Bearer <token>` to https://a.example:8443/me@home.'''
        permissions.deny = ["Bash(git push --force:*)", "Read(**/*.secret)", "Bash(gh auth token)"]
        permissions.allow = ["Bash(echo $HOME)", "Read"]
        permissions.disable_bypass = true
        mcp.servers.secret = { command = ["a", "--token-file", "/run/token1", "--auto"] }
        mcp.servers.b = { url = "https://a.example", token_env = "B_TOKEN" }
        gateway = { url = "https://a.example", key_env = "KEY_1", key_command = "cat a/token" }
    """
    assert render(text, host).files


@pytest.mark.parametrize("os", SYSTEMS)
@pytest.mark.parametrize("host", HOSTS)
def test_each_lock_is_missed_when_it_is_lost_or_changed(host, os):
    adapter, profile = ADAPTERS[host], managed.Profile.load(EXAMPLE)
    draft = managed.Draft(profile, adapter, os)
    locks = [lock for lock in adapter.locks(draft) if draft.asks(lock.field)]
    warnings = managed.render(profile, host, os).warnings
    unwarned = {name for name in LOCKING_FIELDS if draft._path_of(name) not in warnings}
    assert {lock.field for lock in locks} >= set(filter(draft.asks, unwarned))
    for lock in locks:
        for replacement in (None, "other"):
            parent = documents = copy.deepcopy(adapter.build(draft))
            *way, last = (lock.file, *lock.keys)
            for key in way:
                parent = parent[key]
            parent[last] = replacement
            adapters = tampered(host, lambda draft, documents=documents: documents)
            with pytest.raises(managed.ReleaseError, match=rf"lacks the lock that \S*{lock.field}"):
                managed.render(profile, host, os, adapters=adapters)


def test_an_override_cannot_take_a_lock_away():
    careless = attrs.evolve(ADAPTERS["claude"], overrides={"managed-settings.json": ("*",)})
    text = "hooks.managed_only = true\nhosts.claude.overrides.allowManagedHooksOnly = 1"
    assert fault(text, "claude", adapters={"claude": careless}) == (
        "claude on linux: managed-settings.json: allowManagedHooksOnly: "
        "lacks the lock that hooks.managed_only asks for"
    )


def test_an_adapter_cannot_claim_a_lock_that_it_does_not_state():
    mute = attrs.evolve(ADAPTERS["cursor"], locks=lambda draft: [])
    assert "hooks.guard: the adapter gives neither" in fault(
        "", "cursor", adapters={"cursor": mute}
    )
