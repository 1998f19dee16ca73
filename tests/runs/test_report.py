import json
import shutil
from contextlib import suppress

import pytest

from harness_kernel import contracts
from harness_kernel.runs import Run, ToolSpan
from harness_kernel.runs.report import MAX_SHOWN
from pytest_harness.agents import ScriptedAgent
from support.runs import HOSTILE, fill_journal


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="needs the `browser` extra")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with api.sync_playwright() as playwright:
        # No name resolves, so the browser reaches nothing.
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture
def report(repo, harness):
    def write():
        assert harness("runs", "report")[0] == 0
        return repo / ".harness/runs.html"

    return write


def hostile_run():
    """Markup in every place that an agent or a caller can fill."""

    def gate(report, before):
        yield contracts.GateCheck(HOSTILE, False, HOSTILE)

    names = dict.fromkeys(("host", "model", "session", "system_prompt"), HOSTILE)
    envelope = json.dumps({"status": "success", "summary": HOSTILE})
    calls = (ToolSpan(HOSTILE, {HOSTILE: HOSTILE}),)
    agent = ScriptedAgent(f"\n{HOSTILE}", envelope, envelope, **names, tool_calls=calls)
    with suppress(contracts.ReplyError), Run(HOSTILE, HOSTILE) as run:  # noqa: SIM117
        with run.phase(HOSTILE, f"More {HOSTILE}", seat=HOSTILE) as phase:
            phase.note(HOSTILE, HOSTILE)
            phase.call(agent, HOSTILE, output_type=contracts.Envelope, gates=[gate])


def test_anyone_can_open_a_failed_run(repo, report, browser):
    ids = fill_journal(repo)
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url := report().as_uri())
    run = page.locator(f"#run-{ids['lied']}")
    build = run.locator(".phase").last
    assert not build.is_visible()
    run.locator("summary").first.click()
    seen = build.inner_text()  # only what is on show
    for fact in (
        "builder on claude, opus",
        "Your reply holds no usable report",
        '"changed_files": ["settings.py"]',
        "diff_matches_claims",
        "$0.50",
        "19,540",
    ):
        assert fact in seen
    assert "I renamed it" not in seen
    build.get_by_text("Attempt 1").click()
    build.get_by_text("What it returned").first.click()
    assert "I renamed it" in build.inner_text()
    assert "not reported" in page.locator(f"#run-{ids['silent']} > summary").inner_text()
    assert requests == [url]


def test_agents_text_stays_text_in_the_browser(report, browser):
    hostile_run()
    hostile_run()  # a repeat offender too
    page = browser.new_page(viewport={"width": 400, "height": 800})
    page.goto(report().as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.title() == "Runs in project"
    assert page.locator("script, img").count() == 0
    assert {HOSTILE, f"\n{HOSTILE}"} <= set(page.locator("pre").all_text_contents())
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_and_in_the_source(report):
    hostile_run()
    source = report().read_text("utf-8")
    assert "&lt;script&gt;" in source
    for markup in ("<script", "<img", "<!--"):
        assert markup not in source


def test_of_a_huge_text_the_page_shows_both_ends(repo, report):
    with Run("r") as run:
        with run.phase("test", "Print far too much") as phase:
            phase.note("log", f"START\ud800{'x' * 20 * MAX_SHOWN}END")
        run.finish(accepted=True)
    source = report().read_text("utf-8")
    assert len(source) < 2 * MAX_SHOWN
    for part in (r"START\ud800x", "characters left out", "xEND"):
        assert part in source
