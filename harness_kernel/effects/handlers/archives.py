"""The files that unpacking an archive overwrites."""

import io
import posixpath
from collections.abc import Iterator
from itertools import islice

from ...model.words import UNKNOWN, Stream, Word, derived
from ...programs.arguments import Arguments
from ..machine.invocation import Invocation

#: An archive with more files than this, or that unpacks to more bytes, counts as unreadable.
_MAX_FILES, _MAX_BYTES = 2_000, 20_000_000
_KEEPS_OLD_FILES = "k keep-old-files skip-old-files n"


def unpack(call: Invocation, arguments: Arguments, tree: Word, output: Stream) -> None:
    """Record that the folder is filled, and a write of each file that is in the way."""
    recorder = call.recorder
    is_whole = "member" not in arguments.roles  # named members have writes of their own
    overwrites = is_whole and not arguments.given(_KEEPS_OLD_FILES)
    names = _names(call, arguments) if overwrites else []
    recorder.make_folder(tree, filled_from=output, replaces=names is None)
    for name in names or ():
        place = derived(tree, posixpath.join(tree, name))
        if name and recorder.resolve(place)[1] == "file":
            recorder.write(place, Stream(UNKNOWN, output.sources))


def _names(call: Invocation, arguments: Arguments) -> list[str] | None:
    """The paths that its files would have below the folder. None if they cannot be known."""
    path = call.recorder.resolve(next(iter(arguments.roles.get("read", ())), UNKNOWN))[0]
    content = None if path in call.ledger.contents else call.ledger.read(path)
    stripped = "".join(arguments.options.get("strip-components", ())[-1:]) or "0"
    if content is None or not stripped.isdecimal() or arguments.given("transform exclude x"):
        return None
    try:
        names = list(islice(_files_in(content), _MAX_FILES + 1))
    except Exception:  # each format and compression has errors of its own
        return None
    call.ledger.budget.spend_characters(len(content) // 10)
    if len(names) > _MAX_FILES:
        return None
    return ["/".join(name.lstrip("/").split("/")[int(stripped[:4]) :]) for name in names]


def _files_in(content: bytes) -> Iterator[str]:
    import tarfile  # both are slow to load, and many an archive is yet to be made
    import zipfile

    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as bundle:
            yield from (entry.filename for entry in bundle.infolist() if not entry.is_dir())
        return
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        for member in archive:
            if member.offset_data + member.size > _MAX_BYTES:
                raise tarfile.ReadError("it unpacks to too much")
            if not member.isdir():
                yield member.name
