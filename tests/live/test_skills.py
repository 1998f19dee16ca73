"""The real CLIs load the skills that `harness gen` wrote."""

from harness_kernel import prompts
from pytest_harness.live import Call
from support.live import install, on

#: How a model opens a skill. Codex has no tool for it: the user names the skill with a `$`.
#: OpenCode's tool would first download ripgrep.
OPEN = {
    "claude": [Call("Skill", {"skill": "harness-plan"})],
    "codex": [],
    "gemini": [Call("activate_skill", {"name": "harness-plan"})],
    "copilot": [Call("skill", {"skill": "harness-plan"})],
}


def test_the_generated_skills_are_loaded(live_host):
    install(live_host)
    listing = live_host.run().requests[0].text
    assert len(prompts.skills()) == 4
    assert [name for name in prompts.skills() if name not in listing] == []
    assert prompts.contract("plan").strip() not in listing


@on(*OPEN)
def test_an_opened_skill_gives_the_model_its_contract(live_host):
    install(live_host)
    outcome = live_host.run(*OPEN[live_host.name], prompt="Use $harness-plan")
    assert prompts.contract("plan").strip() in outcome.requests[-1].text
