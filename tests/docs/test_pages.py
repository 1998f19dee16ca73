"""The manual's examples run, and its links lead somewhere."""

import re
import textwrap
import tomllib

import pytest

import harness_kernel as hk
from harness_kernel.cli import _COMMANDS
from support import ROOT, git

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(language, pages=PAGES):
    for page in pages:
        found = re.findall(rf"(?ms)^ *```{language}\n(.*?)^ *```$", page.read_text("utf-8"))
        for number, block in enumerate(found, 1):
            yield pytest.param(textwrap.dedent(block), id=f"{page.stem}-{number}")


@pytest.mark.parametrize("code", list(blocks("python")))
def test_a_python_example_runs(pytester, code):
    git(pytester.path, "init", "-q")
    pytester.makepyfile(test_example=f"{code}\n\ndef test_it_was_imported(): pass")
    assert pytester.runpytest("--strict-markers").ret == pytest.ExitCode.OK


@pytest.mark.parametrize("text", list(blocks("toml")))
def test_a_toml_example_is_toml(text):
    assert tomllib.loads(text)


@pytest.mark.parametrize("text", list(blocks("toml", [ROOT / "docs/policy.md"])))
def test_a_policy_example_loads(text):
    assert hk.floor_coverage(hk.Guard.in_memory(hk.Policy.parse(text)), ["claude"]) == []


def test_the_readmes_test_has_the_output_that_it_shows(pytester):
    readme = [ROOT / "README.md"]
    [code], [policy], [output] = (
        next(blocks(kind, readme)).values for kind in ("python", "toml", "text")
    )
    pytester.makepyfile(test_guard=code)
    pytester.makefile(".toml", harness=policy)
    shown = pytester.runpytest().stdout.lines
    assert [line for line in output.splitlines() if line not in map(str.rstrip, shown)] == []


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_every_page_and_every_command_is_listed():
    readme, commands = (ROOT / name for name in ("README.md", "docs/command-line.md"))
    assert [
        page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme.read_text("utf-8")
    ] == []
    assert [
        name for name in _COMMANDS if f"`harness {name}" not in commands.read_text("utf-8")
    ] == []
