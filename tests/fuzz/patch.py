"""Any patch gets a verdict, and none that deletes the policy is let through."""

from engine import fuzz, guards, instrument, judged, literals

instrument("model", "effects", "rules", "guard")

POSIX, WINDOWS = guards()
HEADERS = [f"\n*** {verb}: " for verb in ("Add File", "Delete File", "Update File", "Move to")]
PATHS = r"""src/a.py .env up/x loop/x keys/id_rsa ../.. ~/.bashrc /etc/hosts /dev/null .git/config
    C:\Windows\x \\server\share\x \\?\C:\x C:x a.txt:stream NUL PROGRA~1 %TEMP% [a-z]* é""".split()
WORDS = [*HEADERS, *PATHS, "*** Begin Patch", "\n*** End Patch", "\n@@ ", "\n+", "\n-", "\r\n"]


def target(text):
    judged(POSIX.check("apply_patch", text, host="codex"))
    judged(WINDOWS.check("apply_patch", text, host="codex"))
    worse = f"{text}\n*** Delete File: harness.toml\n"
    assert POSIX.check("apply_patch", worse, host="codex").decision.value == "deny"


def seeds():
    written = [text for text in literals("dialects/*.py", "live/*.py") if "*** " in text]
    bodies = (f"{header}{path}\n@@\n-old\n+new" for header in HEADERS for path in PATHS)
    return [*written, *(f"*** Begin Patch{body}\n*** End Patch" for body in bodies)]


fuzz(target, seeds(), WORDS)
