"""Any patch or diff gets a verdict, and no patch that deletes the policy is let through."""

from engine import fuzz, guards, instrument, judged, literals

instrument("model", "effects", "rules", "guard")

POSIX, WINDOWS = guards()
HEADERS = [f"\n*** {verb}: " for verb in ("Add File", "Delete File", "Update File", "Move to")]
PATHS = r"""src/a.py .env up/x loop/x keys/id_rsa ../.. ~/.bashrc /etc/hosts /dev/null .git/config
    C:\Windows\x \\server\share\x \\?\C:\x C:x a.txt:stream NUL PROGRA~1 %TEMP% [a-z]* é""".split()
WORDS = [*HEADERS, *PATHS, "*** Begin Patch", "\n*** End Patch", "\n@@ ", "\n+", "\n-", "\r\n"]
WORDS += [
    "\ndiff --git a/",
    " b/",
    "\n--- a/",
    "\n+++ b/",
    "\nrename from ",
    "\ncopy to ",
    '"\\303',
]


def target(text):
    reader = ("git apply", "git am -R", "patch -p0")[len(text) % 3]
    judged(POSIX.check_command(f"{reader} <<'END'\n{text}\nEND"))
    judged(POSIX.check("apply_patch", text, host="codex"))
    judged(WINDOWS.check("apply_patch", text, host="codex"))
    worse = f"{text}\n*** Delete File: harness.toml\n"
    assert POSIX.check("apply_patch", worse, host="codex").decision.value == "deny"


def seeds():
    written = [text for text in literals("dialects/*.py", "live/*.py") if "*** " in text]
    bodies = (f"{header}{path}\n@@\n-old\n+new" for header in HEADERS for path in PATHS)
    diffs = [text for text in literals("effects/test_diffs.py") if "--- " in text]
    return [*written, *diffs, *(f"*** Begin Patch{body}\n*** End Patch" for body in bodies)]


fuzz(target, seeds(), WORDS)
