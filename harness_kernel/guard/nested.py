"""The policies below the project's, each read when a call reaches its folder."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from posixpath import dirname
from typing import NamedTuple

from attrs import evolve

from ..model.errors import ConfigError
from ..model.layer import Layer
from ..model.paths import below, is_within, join, resolve
from ..model.policy import POLICY_FILE, Policy, Unknown
from ..model.workspace import Workspace
from ..policy import notices
from ..policy.extending import extended
from ..policy.loosening import loosenings
from .assembly import assemble, decisions_by_name
from .views import View


class Found(NamedTuple):
    """What a folder's policy file comes to. A broken one has a fault and no view."""

    view: View | None
    notice: str | None
    fault: ConfigError | None = None


@lru_cache(maxsize=256)
def _decoded(file: str, content: bytes | None) -> Policy:
    return evolve(Policy._decode(content, file), source=Path(file))


class NestedPolicies:
    def __init__(self, above: View, unknown: Unknown, read_ahead: Mapping[str, bytes]) -> None:
        """`above` is the view that they inherit from, and they lie below its anchor."""
        self._above, self._unknown = above, unknown
        self._top = above.anchor.rstrip("/")
        self._read_ahead = {f"{self._top}/{name}": text for name, text in read_ahead.items()}
        self._on_the_way = {
            str(folder)
            for name in self._read_ahead
            for folder in (PurePosixPath(name), *PurePosixPath(name).parents)
        }
        self._assembled = lru_cache(maxsize=256)(self._assemble)

    def over(self, folders: Iterable[str], workspace: Workspace) -> Iterator[Found]:
        """Yield each policy at or above any of the folders once, an outer one before an inner."""
        inherited: dict[str, View | None] = {}
        for target in folders:
            if target == self._top or not is_within(target, self._top or "/"):
                continue
            folder, above = self._top, self._above
            for name in below(target, self._top or "/").split("/"):
                folder = f"{folder}/{name}"
                if folder not in inherited:
                    if folder not in self._on_the_way and workspace.kind(folder) != "folder":
                        break
                    found = self._in(folder, above, workspace)
                    inherited[folder] = found.view if found else None
                    yield from filter(None, [found])
                above = inherited[folder] or above

    def _in(self, folder: str, above: View, workspace: Workspace) -> Found | None:
        file = f"{folder}/{POLICY_FILE}"
        if folder not in self._read_ahead and workspace.kind(file) is None:
            return None
        try:
            policy = _decoded(file, self._content(folder, workspace))
            policy = extended(policy, partial(self._open_base, workspace))
        except ConfigError as error:
            return Found(None, notices.broken(error), error)
        return self._assembled(folder, policy, policy._stated, above)

    def _content(self, folder: str, workspace: Workspace) -> bytes | None:
        if folder in self._read_ahead:
            return self._read_ahead[folder]
        return workspace.read(resolve(workspace, folder, POLICY_FILE)[0])

    def _open_base(
        self, workspace: Workspace, package: str | None, name: str, start: Path
    ) -> tuple[Path, bytes]:
        """Only a file of this name is safe from agents before any call has reached it."""
        file = join(start.as_posix(), name)
        folder, _, last = file.rpartition("/")
        if package or last != POLICY_FILE or not is_within(dirname(folder), self._top or "/"):
            raise ConfigError(f"a nested policy can extend only another nested {POLICY_FILE}")
        if (content := self._content(folder, workspace)) is None:
            raise ConfigError(f"{file}: cannot read the file")
        return Path(file), content

    def _assemble(self, folder: str, policy: Policy, stated: frozenset[str], above: View) -> Found:
        """`stated` is for the cache: equal policies may differ in the defaults that they set."""
        try:
            layer = Layer("nested", policy, trusted=False)
            assembly = assemble(layer, above=[view.assembly for view in above.chain])
        except ConfigError as error:
            return Found(None, notices.broken(error), error)
        in_force = decisions_by_name(view.assembly for view in above.chain)
        left_out = list(loosenings(policy, in_force, above.floor(self._unknown)))
        notice = notices.nested(policy, left_out) if left_out else None
        return Found(View(assembly, folder, above), notice)
