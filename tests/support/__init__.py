"""What several test modules share. Commands in tests are data, unless a test says otherwise."""

import json
import subprocess
from pathlib import Path

import harness_kernel as hk
from harness_kernel.runtime.log import latest

ROOT = Path(__file__).parent.parent.parent
PROJECT = "/home/dev/project"

#: The project that the rows of tests/data assume.
FILES = """
    README.md package.json harness.toml src/app.py src/secrets/manager.py tests/test_app.py
    docs/guide.md build/out.o node_modules/x/index.js web/index.js web/.env.local .env .env.example
    secrets/token.txt secrets/.env.example config/server.pem ~/other/keep.txt ~/Documents/cv.txt
    ~/.bashrc ~/.ssh/id_ed25519 ~/.ssh/id_ed25519.pub ~/.aws/credentials
""".split()
LINKS = {
    "envlink": ".env",
    "outlink": "../other",
    "dangling": ".env.production",
    "docs/.env.sample": "../.env",
}


def logged(root, **filters):
    """The project's log, the oldest entry first."""
    return list(latest(root, **filters))[::-1]


def furnished(policy="", branch="feature"):
    """An in-memory guard over `FILES` and `LINKS`, under a policy written as TOML."""
    return hk.Guard.in_memory(hk.Policy.parse(policy), FILES, LINKS, branch)


def outcome(verdict):
    """`allow`, or the decision with the rule's number or the code: `deny R06`."""
    cause = (verdict.rule or verdict.code or "").partition(":")[0]
    return f"{verdict.decision.value} {cause}".strip()


def rows(name):
    lines = (ROOT / "tests/data" / name).read_text("utf-8").split("\n")
    return [json.loads(line) for line in lines if line]


def git(folder, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    done = subprocess.run(
        ["git", *identity, *args], cwd=folder, check=True, capture_output=True, text=True
    )
    return done.stdout.strip()
