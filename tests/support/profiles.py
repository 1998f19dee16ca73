"""Fleet profiles for the tests of managed settings."""

import json
import tomllib

from harness_kernel import managed
from support import ROOT

EXAMPLE = ROOT / "examples/fleet/profile.toml"
HOSTS = ("claude", "codex", "gemini", "copilot", "cursor", "opencode")
SYSTEMS = ("linux", "macos", "windows")


def render(text, host, os="linux", **keywords):
    return managed.render(managed.Profile.parse(text), host, os, **keywords)


def documents(rendered):
    """Each file by its name, parsed if it is JSON or TOML."""
    parsers = {".json": json.loads, ".toml": tomllib.loads}
    return {
        path.name: parsers.get(path.suffix, str)(content.decode())
        for path, content in rendered.files.items()
    }


def tree(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
