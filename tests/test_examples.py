import shutil

import pytest

from support import ROOT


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
