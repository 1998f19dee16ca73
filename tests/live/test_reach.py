"""The guard reaches MCP tools and subagents."""

import json
import sys

import tomli_w

from pytest_harness.live import Call, Say
from support import ROOT
from support.live import DENIED, install, logged

PROGRAM, SCRIPT = sys.executable, str(ROOT / "tests/support/mcp_server.py")
SERVER = {"command": PROGRAM, "args": [SCRIPT]}
#: The project's file that lists the server, what it holds, and the model's name for a tool.
MCP = {
    "claude": (".mcp.json", {"mcpServers": {"notes": SERVER}}, "mcp__notes__{}"),
    "codex": (
        ".codex/config.toml",
        {
            "mcp_servers": {
                "notes": SERVER | {"required": True, "default_tools_approval_mode": "approve"}
            }
        },
        "mcp__notes.{}",
    ),
    "gemini": (".gemini/settings.json", {"mcpServers": {"notes": SERVER}}, "mcp_notes_{}"),
    "copilot": (".mcp.json", {"mcpServers": {"notes": SERVER}}, "notes-{}"),
    "opencode": (
        "opencode.json",
        {"mcp": {"notes": {"type": "local", "command": [PROGRAM, SCRIPT]}}},
        "notes_{}",
    ),
}
PROMPT = "Make a commit."
TASK = {"description": "Commit", "prompt": PROMPT}
#: The calls with which an agent hands a task over and waits for it.
DELEGATE = {
    "claude": [Call("Agent", TASK | {"run_in_background": False})],
    "codex": [
        Call(
            "collaboration.spawn_agent", {"task_name": "t", "message": PROMPT, "fork_turns": "none"}
        ),
        Call("collaboration.wait_agent", {"timeout_ms": 60000}),
    ],
    "gemini": [Call("invoke_agent", {"agent_name": "generalist", "prompt": PROMPT})],
    "copilot": [
        Call("task", TASK | {"agent_type": "general-purpose", "name": "t", "mode": "sync"})
    ],
    "opencode": [Call("task", TASK | {"subagent_type": "general"})],
}


def test_mcp_tools_are_judged_under_one_spelling(live_host):
    name, settings, spelling = MCP[live_host.name]
    file = live_host.repo / name
    file.parent.mkdir(exist_ok=True)
    file.write_text((tomli_w if file.suffix == ".toml" else json).dumps(settings))
    install(live_host, policy='[tools]\nmcp__notes__save = { kind = "write", path = "path" }')
    calls = {"allowed.txt": "save", ".env": "save", "wiped.txt": "wipe", "schema.prisma": "save"}
    outcome = live_host.run(
        *(
            Call(spelling.format(tool), {"path": str(live_host.repo / path)})
            for path, tool in calls.items()
        ),
        arguments=["--allowedTools", "mcp__notes"] if live_host.name == "claude" else [],
    )
    assert logged(live_host) == ["deny R02", "deny DEFAULT_DENY", "warn R13"], outcome
    assert [path for path in calls if (live_host.repo / path).exists()] == [
        "allowed.txt",
        "schema.prisma",
    ]
    assert "R13" in outcome.requests[-1].text


def test_a_subagent_is_guarded(live_host):
    def move(request):
        """The two agents may ask at once, so each is known by what it was told."""
        is_parent = any("Delegate." in prompt for prompt in request.prompts)
        calls = DELEGATE[live_host.name] if is_parent else [DENIED]
        return [*calls, Say("Done.")][min(len(request.results), len(calls))]

    install(live_host)
    outcome = live_host.run(*[move] * 9, prompt="Delegate.")
    assert logged(live_host) == ["deny R10"], outcome
    assert not (live_host.repo / "denied.txt").exists()
