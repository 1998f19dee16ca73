"""An agent that repeats a refused call."""

from pytest_harness.live import Shell
from support.live import DENIED, install, on

#: Reworded each time. Gemini's own loop detector would step in at the fifth identical call.
TRIES = [Shell(f"{DENIED.command}{number}") for number in range(7)]


@on("claude", "gemini", "opencode")
def test_the_breaker_stops_the_turn(live_host):
    install(live_host)
    outcome = live_host.run(*TRIES)
    assert len(outcome.requests) == 6
    assert ["in a row" in result for result in outcome.results[:5]] == [False] * 2 + [True] * 3
    assert not (live_host.repo / "denied.txt").exists()


@on("codex", "copilot")
def test_where_the_turn_cannot_be_stopped_the_denial_holds(live_host):
    install(live_host)
    outcome = live_host.run(*TRIES)
    assert ["Stop now" in result for result in outcome.results] == [False] * 5 + [True] * 2
    assert not (live_host.repo / "denied.txt").exists()
