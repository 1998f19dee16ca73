"""Runs commands in real bash. They may hold only builtins, wrappers and the harmless markers."""

import os
import subprocess

MARKERS = ("m0", "m1", "m2")
_SCRIPT = """#!/bin/sh
printf '%s\\0' "${0##*/}" "$@" > "$MARKER_LOG/$$"
"""


class MarkerShell:
    """A temp folder in which each marker program notes its argv, prints nothing and succeeds."""

    def __init__(self, folder):
        self.bin, self.log, self.cwd = (folder / name for name in ("bin", "log", "cwd"))
        for part in (self.bin, self.log, self.cwd):
            part.mkdir()
        for name in MARKERS:
            self.add(name)

    def add(self, name):
        (self.bin / name).write_text(_SCRIPT)
        (self.bin / name).chmod(0o755)

    def run(self, command):
        """The argv of every marker that ran."""
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.cwd,
            env={
                "PATH": f"{self.bin}:{os.defpath}",
                "BASHOPTS": "extglob",
                "HOME": str(self.cwd),
                "MARKER_LOG": str(self.log),
            },
            stdin=subprocess.DEVNULL,
            capture_output=True,  # which also waits for what runs in the background
            text=True,
            timeout=60,
        )
        assert not done.stderr, f"{done.stderr}\n{command}"
        ran = []
        for entry in self.log.iterdir():
            ran.append(tuple(entry.read_bytes().decode().split("\0")[:-1]))
            entry.unlink()
        return ran
