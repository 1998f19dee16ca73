"""What the fuzz targets share. They need `pip install atheris`.

    python tests/fuzz/bash.py -max_total_time=600     # any of libFuzzer's flags
    python tests/fuzz/bash.py FILE                    # one input again

A run goes on after a fault, and keeps the shortest input for each place that raised. Those and
the corpus go to `$FUZZ_FOLDER/TARGET`, by default below the temp folder. It exits with 1 if
there is a fault; a hang or a leak ends it at once.
"""

import ast
import hashlib
import importlib
import json
import os
import pkgutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import atheris

TESTS = Path(__file__).parent.parent
#: Without `-len_control=0`, no input grows past the longest seed within ten minutes.
FLAGS = "-max_len=1024 -len_control=0 -max_total_time=600 -timeout=20 -rss_limit_mb=1024".split()


def instrument(*packages):
    """Imports all of these packages now, as a lazy import would go unwatched."""
    with atheris.instrument_imports(include=["harness_kernel"]):
        for package in packages:
            root = importlib.import_module(f"harness_kernel.{package}")
            for module in pkgutil.walk_packages(root.__path__, f"{root.__name__}."):
                importlib.import_module(module.name)


def literals(*patterns):
    """Every string that is written out in these test files."""
    files = (file for pattern in patterns for file in sorted(TESTS.glob(pattern)))
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    return [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]


def commands(*names):
    lines = (line for name in names for line in (TESTS / "data" / name).read_bytes().splitlines())
    return [case["command"] for case in map(json.loads, lines) if "command" in case]


def guards():
    """A guard for each system, over a project with a secret, links and a protected branch."""
    from harness_kernel import Guard

    files = [".env", "src/a.py", "src/b.py", "build/out.js", "~/.ssh/id_rsa", "harness.toml"]
    links = {"up": "..", "loop": "loop", "keys": "~/.ssh"}
    return [Guard.in_memory(None, files, links, "main", os=name) for name in ("posix", "windows")]


def judged(verdict):
    """The guard turns a crash into a denial, so this turns it back."""
    for outcome in (verdict, *verdict.findings):  # a rule's crash may lose to another denial
        assert outcome.code != "INTERNAL", outcome.reason
    assert verdict.decision.value == "allow" or verdict.reason, "an objection gives no reason"
    for effect in verdict.effects:
        assert str(effect), "an effect cannot be shown"


def fuzz(target, seeds, words):
    folder = Path(os.environ.get("FUZZ_FOLDER") or Path(tempfile.gettempdir(), "harness-fuzz"))
    folder /= Path(sys.argv[0]).stem
    arguments = sys.argv[1:]
    if files := [Path(argument) for argument in arguments if not argument.startswith("-")]:
        for file in files:
            target(_text(file.read_bytes()))
    elif "FUZZ_CHILD" in os.environ:
        paths = [f"-dict={folder}/words", f"-artifact_prefix={folder}/", str(folder / "corpus")]
        atheris.Setup([sys.argv[0], *FLAGS, *arguments, *paths], _keeping_faults(target, folder))
        atheris.Fuzz()
    else:  # libFuzzer ends its process itself, so only a parent can count the faults
        _prepare(folder, seeds, words)
        child = subprocess.run([sys.executable, *sys.argv], env={**os.environ, "FUZZ_CHILD": "1"})
        faults = _faults(folder)
        print(f"{len(faults)} faults", *faults, sep="\n")
        sys.exit(1 if faults or child.returncode else 0)


def _faults(folder):
    """Ours, and libFuzzer's `timeout-*` and `oom-*`."""
    return sorted(folder.glob("*-*"))


def _prepare(folder, seeds, words):
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for old in _faults(folder):  # if it still fails, it will be found first
        old.replace(folder / "corpus" / _name(old.read_bytes()))
    for seed in seeds:
        content = seed.encode(errors="surrogatepass")
        (folder / "corpus" / _name(content)).write_bytes(content)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))


def _keeping_faults(target, folder):
    def run(content):
        try:
            target(_text(content))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            kind = f"{place.filename}:{place.lineno} {type(error).__name__}"
            if isinstance(error, AssertionError):  # one line asserts for every crash of the guard
                kind += "".join(filter(str.isalpha, str(error)))[:60]
            file = folder / f"fault-{_name(kind.encode())}"
            if not file.exists():
                print(f"{file.name}: {error!r:.300}", file=sys.stderr)
            if not file.exists() or len(content) < file.stat().st_size:
                file.write_bytes(content)

    return run


def _text(content):
    """Bytes that are not UTF-8 become lone surrogates, which a JSON payload can hold too."""
    return content.decode(errors="surrogateescape")


def _name(content):
    return hashlib.sha256(content).hexdigest()[:12]
