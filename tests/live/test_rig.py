"""The rig on the real CLIs, with no guard: what the other live tests see blocked does run here."""

from pytest_harness.live import Edit, Read, Say, Shell, Write


def test_without_a_hook_every_step_happens(live_host):
    (live_host.repo / "it's here.txt").write_text("one\ntwo\n")
    outcome = live_host.run(
        Shell("echo $((6 * 7)) | tee answer.txt"),
        Read("it's here.txt"),
        Edit("it's here.txt", "two", "$três"),
        Write("new.txt", "A=1\nB=2\n"),
        Say("All four are done."),
        prompt="--Begin",
    )
    assert outcome.status == 0, outcome
    assert "42" in outcome.results[0]
    assert "two" in outcome.results[1]
    assert (live_host.repo / "answer.txt").read_text() == "42\n"
    assert (live_host.repo / "it's here.txt").read_text("utf-8") == "one\n$três\n"
    assert (live_host.repo / "new.txt").read_text() == "A=1\nB=2\n"
    assert "All four are done." in outcome.stdout
    assert len(outcome.requests) == 5
    assert outcome.requests[0].tools
    assert any("--Begin" in prompt for prompt in outcome.requests[0].prompts)


def test_a_resumed_session_remembers(live_host):
    live_host.run(Say("The word is quince."), prompt="Pick a word.")
    outcome = live_host.run(Shell("echo $((6 * 7))"), prompt="Again.", resume=True)
    assert "The word is quince." in outcome.requests[0].text
    assert "42" in outcome.results[0]


def test_without_approval_the_cli_refuses_by_itself(live_host):
    outcome = live_host.run(Shell("touch made.txt"), approve=False)
    assert outcome.requests
    assert not (live_host.repo / "made.txt").exists()
