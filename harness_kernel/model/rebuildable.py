"""What tools make, and can make again: dependencies, caches and build output."""

import re

#: Folders that hold nothing else, wherever they are.
_ALWAYS = frozenset(
    """
    node_modules bower_components .venv .tox .nox site-packages __pycache__ .pytest_cache
    .mypy_cache .ruff_cache .hypothesis .next .nuxt .turbo .svelte-kit .parcel-cache .angular
    .dart_tool .nyc_output .eggs .DS_Store Thumbs.db .coverage .eslintcache _npx _cacache
    """.split()
)
_ALWAYS_ENDING = re.compile(r"\.(?:pyc|pyo|egg-info|tsbuildinfo)(?![^/])")
#: Names that a project may also give to a folder of its own.
_USUALLY = frozenset("venv .cache .gradle .terraform build dist target".split())
_ALSO_USUALLY = frozenset(
    "_build .build htmlcov DerivedData Pods CMakeFiles .stack-work .zig-cache zig-out".split()
)
#: Names that are only telling when git ignores the folder.
_IF_IGNORED = frozenset(
    """
    out bin obj coverage vendor deps cache .output .vite .expo .docusaurus _site storybook-static
    test-results playwright-report cmake-build-debug cmake-build-release
    """.split()
)
_COMPILED = (".o", ".class", ".gcda", ".gcno", ".rlib")
_COMPILED_IF_IGNORED = (
    *".so .a .dylib .dll .exe .pyd .jar .war .whl .wasm .map .min.js .min.css".split(),
    *("coverage.xml", "lcov.info", "next-env.d.ts"),
)

#: The folders that no search for a protected path enters.
REBUILDABLE_FOLDERS = _USUALLY | frozenset(
    """
    node_modules bower_components .venv .tox .nox site-packages __pycache__ .pytest_cache
    .mypy_cache .ruff_cache .next .nuxt .turbo
    """.split()
)
#: A folder that holds one of these is a virtualenv, a cache or a build, whatever its name.
MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG")
#: No build makes these again, wherever they lie.
DATABASES = (".db", ".sqlite", ".sqlite3", ".duckdb")
#: The files that are committed only to keep an output folder in git.
KEEPERS = ("/.gitkeep", "/.keep", "/.gitignore")
#: What the hook keeps in every project, and makes afresh. A session's role is not among it.
_BOOKKEEPING = r"\.harness[\w-]*/(?:\.gitignore|state\.db[\w-]*|[^/]*\.lock)"


def is_always_output(path: str) -> bool:
    """Whether the names in a relative path settle it, with no word from git."""
    if path.startswith(".harness") and re.fullmatch(_BOOKKEEPING, path):
        return True
    return not _ALWAYS.isdisjoint(path.split("/")) or _ALWAYS_ENDING.search(path) is not None


def is_output_folder(name: str, *, ignored: bool) -> bool:
    """Whether a folder of this name is output, given that git tracks nothing in it."""
    return name in _USUALLY or name in _ALSO_USUALLY or (ignored and name in _IF_IGNORED)


def is_output_file(name: str, *, ignored: bool) -> bool:
    """Whether an untracked file of this name is output."""
    return name.endswith(_COMPILED) or (ignored and name.endswith(_COMPILED_IF_IGNORED))
