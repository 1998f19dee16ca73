"""Secrets that are known by what a file holds."""

import posixpath
from functools import lru_cache

from ..model.context import Context
from ..model.credentials import holds_credential, masked
from ..model.effects import PathEffect, Stage, Write
from ..model.rebuildable import is_always_output
from ..model.repository import Status
from ..model.words import is_known
from .file_kinds import credentials_of, is_certificate, is_fixture
from .protected import SECRET_FOLDERS, SECRET_NAMED_FOLDERS, is_dotenv, is_secret

#: A larger file is data or a bundle, and is not searched for credentials.
MAX_SEARCHED = 256 << 10
#: Once one call has had so much searched, its other files are judged by their names alone.
MAX_SEARCHED_A_CALL = 4 << 20
#: Other secret files that have each credential after a `=`.
_PAIRS = ("/.npmrc", "/.pypirc", "/.aws/credentials", "/.my.cnf")


def text_of(path: str, context: Context) -> str | None:
    content = context.workspace.read(path) if is_known(path) else None
    if content is None or len(content) > MAX_SEARCHED:
        return None
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):  # as Windows PowerShell writes it
        return content.decode("utf-16", errors="replace")
    return None if b"\0" in content else content.decode(errors="replace")


def _status(path: str, context: Context) -> Status | None:
    repository = context.workspace.repository(posixpath.dirname(path))
    return repository.status(path) if repository else None


def is_private(effect: PathEffect, context: Context, *, trust_folder: bool = True) -> bool:
    """Whether its name makes it a secret, and it is no certificate nor settings for the team."""
    if not is_secret(effect, context, trust_folder=trust_folder):
        return False
    if context.matches(effect, SECRET_FOLDERS, SECRET_NAMED_FOLDERS):
        return True
    return not (_is_shared_settings(effect, context) or _is_certificate(effect, context))


def _is_certificate(effect: PathEffect, context: Context) -> bool:
    is_pem = effect.path.endswith(".pem") and not context.lists("secrets", effect)
    return is_pem and is_certificate(text_of(effect.path, context) or "")


def _is_shared_settings(effect: PathEffect, context: Context) -> bool:
    if not is_dotenv(effect, context) or (text := text_of(effect.path, context)) is None:
        return False
    if holds_credential(text):
        return False
    status = _status(effect.path, context)
    # What someone has just typed under a credential's name may be one, however weak.
    return status == "clean" or (status in ("changed", "staged") and masked(text) == text)


def is_one_value_a_line(effect: PathEffect, context: Context) -> bool:
    """Whether to drop what follows each `=` hides it all. A key in PEM goes on for many lines."""
    is_pairs = is_dotenv(effect, context) or effect.path.endswith(_PAIRS)
    is_pairs = is_pairs or not is_secret(effect, context)
    return is_pairs and "-----BEGIN" not in (text_of(effect.path, context) or "")


def _name(path: str, context: Context) -> str:
    """The path from the project or from home, so that the folders above those say nothing."""
    top = context.root_of(path) or context.home
    return path.removeprefix(top) if path.startswith(f"{top}/") else path


class _Searches:
    def __init__(self) -> None:
        self.left = MAX_SEARCHED_A_CALL
        self.found: dict[tuple[str, bool, bool], set[str]] = {}


@lru_cache(maxsize=16)
def _searches(context: Context) -> _Searches:
    """Each call has a context of its own, so no answer outlives its call."""
    return _Searches()


def _staged_text(path: str, context: Context) -> str | None:
    repository = context.workspace.repository(posixpath.dirname(path))
    text = repository.staged_text(path) if repository else None
    if text is None or len(text) > MAX_SEARCHED or "\0" in text:
        return text_of(path, context)
    return text


def _credentials(
    path: str, context: Context, *, is_shared: bool = False, from_index: bool = False
) -> set[str]:
    searches, key = _searches(context), (path, is_shared, from_index)
    if key not in searches.found and searches.left >= MAX_SEARCHED:
        text = (_staged_text if from_index else text_of)(path, context) or ""
        searches.left -= len(text)
        searches.found[key] = credentials_of(_name(path, context), text, is_shared=is_shared)
    return searches.found.get(key, set())


def private_credentials(path: str, context: Context) -> set[str]:
    """Return the credentials in a file, if it is outside git's care."""
    if is_always_output(path) or context.in_scratch(path):
        return set()
    found = _credentials(path, context)
    if not found or context.workspace.checkout(posixpath.dirname(path)) is None:
        return found
    return found if _status(path, context) in ("untracked", "ignored") else set()


def is_test_fixture(stage: Stage, context: Context) -> bool:
    return is_fixture(_name(stage.path, context)) and not context.lists("secrets", stage)


@lru_cache(maxsize=16)
def _written_credentials(context: Context) -> dict[str, set[str]]:
    """By path, those that the call itself spells out and writes."""
    found: dict[str, set[str]] = {}
    for write in context.effects:
        if isinstance(write, Write) and len(write.text) <= MAX_SEARCHED:
            own = credentials_of(_name(write.path, context), write.text, is_shared=True)
            found.setdefault(write.path, set()).update(filter(is_known, own))
    return found


def has_new_credential(stage: Stage, context: Context) -> bool:
    found = _written_credentials(context).get(stage.path, set())
    found = found | _credentials(stage.path, context, is_shared=True, from_index=stage.from_index)
    repository = context.workspace.repository(posixpath.dirname(stage.path)) if found else None
    committed = repository.committed(stage.path) if repository else None
    return committed is not None and any(each not in committed for each in found)
