"""What must never reach a fleet: a permissive mode, or a credential."""

import re
from fnmatch import fnmatchcase
from urllib.parse import unquote

from ...dialects.table import built_in_hosts
from .trees import Keys

#: Words that mean one thing wherever they stand. The lock on Claude Code's mode holds its name.
_MODES = re.compile(
    r"(?i)(?<!disable)bypassPermissions|bypassPermissions(?!Mode)|danger-full-access"
    r"|dangerously-(?:skip|bypass)[a-z-]{0,30}|--yolo|--allow-all|--always-approve"
    r"|approval-mode[= ]+yolo|COPILOT_ALLOW_ALL"
)
_ESCAPE = re.compile(r"\\(?:U0000|u|x)((?<=x)[0-9a-fA-F]{2}|[0-9a-fA-F]{4})")
_QUOTING = re.compile(r"""['"\\]""")

_NO_APPROVAL = "lets everything run without approval"
_NO_HOOKS = "switches hooks off"
#: The end of a key's path, without list positions; the value that is refused, or any; and why.
_SETTINGS = (
    (r"approval_policy|allowed_approval_policies", "never", _NO_APPROVAL),
    (r"defaultApprovalMode", "yolo", _NO_APPROVAL),
    (r"permission(\.\*){0,2}", "allow", _NO_APPROVAL),
    (r"trust_level", "trusted", "trusts a project's own settings"),
    (r"sandbox_workspace_write\.(writable_roots|network_access)", ..., "widens the sandbox"),
    (r"disableAllHooks", True, _NO_HOOKS),
    (r"features\.hooks|hooksConfig\.enabled", False, _NO_HOOKS),
    (r"^(notify|statusLine\.command|fileSuggestion\.command)", ..., "runs an unguarded command"),
    (r"^disableBypassPermissionsMode", ..., "is ignored outside of permissions"),
)

_TOKENS = re.compile(
    r"""(?x)
    (?<![\w-])(?:
        sk-[\w-]{20} | [sr]k_live_\w{16} | xai-\w{20} | AIza[\w-]{35} | ya29\.[\w-]{20}
      | gh[pousr]_\w{30} | github_pat_\w{30} | glpat-[\w-]{20} | npm_[A-Za-z0-9]{36}
      | hf_[A-Za-z0-9]{30} | xox[abeprs]-[\w-]{10} | A[KS]IA[A-Z0-9]{16}
      | eyJ[\w-]{8,}\.[\w-]{8,}\.
    )
    | PRIVATE\ KEY(?:\ BLOCK)?-----
    | ://[^\s/:@]{0,200}:[^\s/@$]{1,200}@
    """
)
_SECRET_NAME = (
    r"(?:authorization|cookie|token|secret|password|passwd|credentials?|(?<=[_-])auth"
    r"|(?:api|access|secret|private|subscription)[_-]?key)"
)
#: A value that is written out, and is no path, `$VARIABLE`, `{env:VARIABLE}` or `<placeholder>`.
_WRITTEN_OUT = r"(?!(?:bearer |basic |token )?[$/~{<])"
_SECRET_KEY = re.compile(rf"(?i)(?:{_SECRET_NAME}|-key)$")
_SECRET_VALUE = re.compile(rf"(?i){_WRITTEN_OUT}\S")
_HEADER_LINE = re.compile(rf"(?i)(?:{_SECRET_NAME}|-key): {_WRITTEN_OUT}\S")
#: In prose and commands a name proves little, so the value must look like no word.
_ASSIGNMENT = re.compile(
    rf"(?i)(?:{_SECRET_NAME}(?:=|: ?)|-{_SECRET_NAME} |\bbearer |[?&](?:key|sig)=)"
    rf"{_WRITTEN_OUT}(?=[a-z_.+/-]{{0,64}}\d)[\w.+/-]{{8}}"
)


def permissive_text(text: str) -> str | None:
    """The permissive mode that a text names, if it does."""
    for form in _readings(text):
        if found := _MODES.search(form):
            return found[0]
        if start := _unguarded_start(form):
            return start
    return None


def permissive_setting(keys: Keys, value: object) -> str | None:
    """What is wrong with a setting, if anything is."""
    path = ".".join(key for key in keys if isinstance(key, str))
    for key, refused, why in _SETTINGS:
        if refused in (..., value) and re.search(rf"(?:^|\.)(?:{key})$", path):
            return why
    return None


def holds_credential(keys: Keys, value: object) -> bool:
    texts = [text for text in (*keys, value) if isinstance(text, str)]
    forms = (form for text in texts for form in _readings(text))
    if any(_TOKENS.search(form) or _ASSIGNMENT.search(form) for form in forms):
        return True
    if not (keys and isinstance(keys[-1], str) and isinstance(value, str)):
        return False
    if keys[-1].endswith("_HEADERS"):
        return bool(_HEADER_LINE.search(value))
    is_a_rule = keys[0] == "permission"  # whose keys are patterns
    return bool(_SECRET_KEY.search(keys[-1]) and _SECRET_VALUE.match(value) and not is_a_rule)


def _readings(text: str) -> list[str]:
    """The text, and what a shell, a URL or a second JSON parser would make of it."""
    unescaped = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), unquote(text))
    return list(dict.fromkeys((text, _QUOTING.sub("", unescaped.replace("\\\n", "")))))


def _unguarded_start(text: str) -> str | None:
    """Flags such as `--force` mean many things, so they count only after a host's program."""
    for command in re.split(r"[\n;&|`()]", text):
        names = [word.rpartition("/")[2] for word in command.split()]
        for host in built_in_hosts().values():
            for program in filter(names.__contains__, host.programs):
                arguments = " ".join(names[names.index(program) :]).replace("=", " ")
                for flag in host.unguarded:
                    if fnmatchcase(f"{arguments} ", f"* {flag.replace('=', ' ')} *"):
                        return f"{program} {flag}"
    return None
