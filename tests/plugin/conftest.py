import pytest


@pytest.fixture
def run(pytester):
    """Write a policy and a test module, and run pytest on them."""

    def run(tests="", *options, policy=""):
        pytester.makefile(".toml", harness=policy)
        pytester.makepyfile(test_it=f"import pytest, harness_kernel as hk\n{tests}")
        return pytester.runpytest("--strict-markers", *options)

    return run
