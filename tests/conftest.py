import os
import pkgutil
import signal
import subprocess
from importlib import import_module

import pytest

import harness_kernel
import pytest_harness
from harness_kernel.cli import main
from support import git

#: It takes a second to import, and no test uses it through pytester.
NEED_THE_MCP_SDK = ("harness_kernel.decisions.elicitation", "harness_kernel.decisions.server")

# pytester forgets the modules that a run imported, which would leave two copies of a lazy one.
for package in (harness_kernel, pytest_harness):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        if module.name not in NEED_THE_MCP_SDK:
            import_module(module.name)


@pytest.fixture(scope="session", autouse=True)
def _interruptible():
    """A background job, as in CI, starts with Ctrl-C ignored, and its children inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(scope="session", autouse=True)
def _throwaway_home(tmp_path_factory):
    """No test may read the developer's own policy, or write to their state."""
    with pytest.MonkeyPatch.context() as patch:
        cache = os.environ.get("HARNESS_TEST_CACHE") or "~/.cache/harness-kernel"
        patch.setenv("HARNESS_TEST_CACHE", os.path.expanduser(cache))
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("HARNESS_SERVER", "0")  # a test that wants one ends it too
        for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "GITHUB_ACTIONS"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """A real git project on the branch `feature`, in a throwaway HOME, as the working folder."""
    project = tmp_path.resolve() / "home/project"
    project.mkdir(parents=True)
    monkeypatch.setenv("HOME", str(project.parent))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.chdir(project)
    git(project, "init", "-q", "-b", "feature")
    return project


@pytest.fixture
def started(monkeypatch):
    """The argv of each process that is started."""
    calls, start = [], subprocess.Popen

    def recording(argv, **keywords):
        calls.append(argv)
        return start(argv, **keywords)

    monkeypatch.setattr(subprocess, "Popen", recording)
    return calls


@pytest.fixture
def harness(capsys):
    """Run the command line in this process: `status, out, err = harness("rules")`."""

    def run(*argv):
        try:
            status = main([str(argument) for argument in argv])
        except SystemExit as exit:
            status = exit.code
        return (status, *capsys.readouterr())

    return run
