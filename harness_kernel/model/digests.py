"""SHA-256 for the hook, in which `hashlib` would take longer to load OpenSSL than to use it."""

import sys
from importlib import import_module

#: Beyond this many bytes, OpenSSL makes up for its loading.
_SHORT = 256 * 1024
#: Python's own implementation, which `random` prefers for the same reason.
_BUILT_IN = "_sha2" if sys.version_info >= (3, 12) else "_sha256"


def sha256(data: bytes) -> bytes:
    try:
        module = import_module(_BUILT_IN if len(data) <= _SHORT else "hashlib")
    except ImportError:  # a build of Python may leave it out
        module = import_module("hashlib")
    digest: bytes = module.sha256(data).digest()
    return digest
