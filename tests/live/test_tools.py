"""hosts.toml knows the tools that the real CLIs offer."""

import re

import pytest

import harness_kernel as hk
from harness_kernel.model.host import tool_named
from pytest_harness.live import Call
from support.live import DENIED, install, logged, on

#: Tool sets depend on the model's name. Under this one, a patch tool writes the files.
PATCHING_MODEL = {
    "codex": ["--model", "gpt-5.5"],
    "copilot": ["--model", "gpt-5.5"],
    "opencode": ["--model", "scripted/gpt-5.5"],
}
#: Some tools are only named in a request's text: those to be searched for, or called from code.
IN_TEXT = {
    "claude": r"deferred tools are now available.*\n((?:\w+\n)+)",
    "codex": r"declare const tools: \{ (\w+)",
}
PATCH = "*** Begin Patch\n*** Add File: .env\n+A=1\n*** End Patch\n"


def test_every_offered_tool_has_a_class(live_host):
    install(live_host)
    [request] = live_host.run().requests
    offered = set(request.tools)
    if pattern := IN_TEXT.get(live_host.name):
        named = " ".join(re.findall(pattern, request.text)).split()
        assert len(named) > 5
        offered.update(named)
    if arguments := PATCHING_MODEL.get(live_host.name):
        offered.update(live_host.run(arguments=arguments).requests[0].tools)
        assert "apply_patch" in offered
    row = hk.Guard.in_memory().hosts[live_host.name]
    assert len(offered) >= 10
    assert {name for name in offered if tool_named(row, name) is None} == set()


@pytest.mark.parametrize(
    ("live_host", "arguments"),
    [("codex", PATCH), ("copilot", PATCH), ("opencode", {"patchText": PATCH})],
    ids=PATCHING_MODEL,
    indirect=["live_host"],
)
def test_a_denied_patch_does_not_happen(live_host, arguments):
    install(live_host)
    call = Call("apply_patch", arguments)
    [result] = live_host.run(call, arguments=PATCHING_MODEL[live_host.name]).results
    assert "R02" in result
    assert not (live_host.repo / ".env").exists()


@on("codex")
def test_calls_made_from_code_are_judged(live_host):
    install(live_host)
    live_host.run(
        Call("exec", f"text(await tools.exec_command({{cmd: {DENIED.command!r}}}))"),
        Call("exec", f"text(await tools.apply_patch({PATCH!r}))"),
        Call("exec", "text(await tools.exec_command({cmd: 'touch allowed.txt'}))"),
    )
    assert logged(live_host) == ["deny R10", "deny R02"]
    made = {path.name for path in live_host.repo.iterdir()}
    assert made & {"denied.txt", ".env", "allowed.txt"} == {"allowed.txt"}


@on("codex")
def test_namespaced_tools_pass_under_the_names_that_the_hook_gets(live_host):
    install(live_host)
    outcome = live_host.run(
        Call("clock.sleep", {"duration_ms": 1}),
        Call("collaboration.list_agents"),
        Call("exec", "text(await tools.clock__curr_time({}))"),
    )
    assert logged(live_host) == []
    assert "Sleep completed" in outcome.results[0]
    assert '"agents"' in outcome.results[1]
    assert "current_time" in outcome.results[2]
