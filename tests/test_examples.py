import re
import shutil

import pytest

import harness_kernel as hk
from support import ROOT
from support.generated import assert_current


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("quickstart", "*rule?shop:no-prod-deploy? PASSED*"),
        ("plugin-rule", "*rule?acme:no-pip? PASSED*"),
    ],
)
def test_an_example_passes_its_own_suite(pytester, name, expected):
    shutil.copytree(ROOT / "examples" / name, pytester.path, dirs_exist_ok=True)
    result = pytester.runpytest_subprocess("--harness-floor", "-v")
    result.stdout.fnmatch_lines(["tests/test_guard.py::* PASSED*", expected])
    assert result.ret == pytest.ExitCode.OK


def test_the_quickstarts_lock_is_current(tmp_path):
    folder = ROOT / "examples/quickstart"
    hk.Baseline.of(hk.Guard.load(folder)).save(tmp_path / "lock")
    assert_current(folder / "harness.lock", (tmp_path / "lock").read_text("utf-8"))


def test_the_quickstarts_story(pytester, harness):
    shutil.copytree(ROOT / "examples/quickstart", pytester.path, dirs_exist_ok=True)
    story, policy = (pytester.path / "README.md").read_text(), pytester.path / "harness.toml"
    exception = story.split("```")[1].removeprefix("toml")
    message = re.search("`` (.*) ``", story)[1]
    assert pytester.runpytest("--harness-floor").ret == pytest.ExitCode.OK

    policy.write_text(policy.read_text() + exception)
    red = pytester.runpytest("--harness-floor")
    assert (red.parseoutcomes()["failed"], message in red.stdout.str()) == (1, True)

    assert harness("audit", "--update", "--reason", "Tests need it.")[0] == 0
    assert "Tests need it." in (pytester.path / "harness.lock").read_text()
    assert pytester.runpytest("--harness-floor").ret == pytest.ExitCode.OK
