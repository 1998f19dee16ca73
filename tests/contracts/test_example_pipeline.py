import shutil

import pytest

from support import ROOT


@pytest.fixture
def pipeline(pytester):
    shutil.copytree(ROOT / "examples/pipeline", pytester.path, dirs_exist_ok=True)
    return pytester


def rename(pipeline, *files):
    for file in map(pipeline.path.joinpath, files):
        file.write_text(file.read_text().replace("suspects", "culprits"))


def test_it_passes_and_the_floor_shows_what_was_not_checked(pipeline):
    result = pipeline.runpytest_subprocess("--harness-floor", "-v", "-rs")
    result.stdout.fnmatch_lines(
        [
            "tests/test_pipeline.py::* PASSED*",
            "tests/test_triad.py::* PASSED*",
            "*::triad PASSED*",
            "*pipeline.py:*: warning: cannot tell the fields of `output_type`*",
        ]
    )
    assert result.ret == pytest.ExitCode.OK


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("outputs.py", "*triager.md:18: error: TriageOutput $.suspects: unknown key*"),
        ("prompts/triager.md", "*triager.md:18: error: TriageOutput $.culprits: unknown key*"),
        ("pipeline.py", "*pipeline.py:*: error: TriageOutput has no 'culprits'*"),
    ],
)
def test_a_rename_in_one_place_fails_the_triad_test_and_the_floor(pipeline, place, expected):
    rename(pipeline, place)
    result = pipeline.runpytest_inprocess("--harness-floor", "-k", "triad", "tests/test_triad.py")
    assert result.parseoutcomes()["failed"] == 2
    result.stdout.fnmatch_lines([expected, expected])


def test_a_rename_in_all_three_places_passes(pipeline):
    rename(pipeline, "outputs.py", "prompts/triager.md", "pipeline.py")
    pipeline.runpytest_inprocess("tests/test_triad.py").assert_outcomes(passed=1)


def test_a_glob_that_matches_nothing_fails(pipeline):
    shutil.rmtree(pipeline.path / "prompts")
    result = pipeline.runpytest_inprocess("--harness-floor", "-k", "triad", "tests/test_triad.py")
    result.stdout.fnmatch_lines(["*'prompts' matches nothing*"])
    assert "passed" not in result.parseoutcomes()
