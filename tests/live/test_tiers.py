"""Evidence for a tier that no other live test gives."""

from harness_kernel import prompts
from support.live import install, on


@on("opencode")
def test_a_skill_runs_as_a_command(live_host):
    install(live_host)
    outcome = live_host.run(arguments=["--command", "harness-plan"])
    assert prompts.contract("plan").strip() in outcome.requests[0].text
