"""The plan packet: what the human approves."""

from __future__ import annotations

import hashlib
import json
from typing import Literal

from attrs import frozen

from . import documents
from .documents import FilePath, as_data, blanks, refuse
from .questions import Risk


@frozen
class RollbackArtifacts:
    revert_command: str
    revert_branch: str
    patch_bundle: str


@frozen
class RollbackPlan:
    revert_commit_ready: bool
    rollback_artifacts: RollbackArtifacts


@frozen(kw_only=True)
class PlanPacket:
    schema_version: Literal["1.0.0"]
    contract_version: Literal["1.0.0"]
    plan_id: str
    task_id: str
    scope: str
    assumptions: tuple[str, ...]
    risk_level: Risk
    acceptance_checks: tuple[str, ...]
    rollback_plan: RollbackPlan

    @classmethod
    def load(cls, path: FilePath) -> PlanPacket:
        """Read a YAML or JSON file, or raise `DecisionError`."""
        return cls.from_data(documents.load(path), name=str(path))

    @classmethod
    def from_data(cls, data: object, *, name: str = "plan packet") -> PlanPacket:
        """Check a packet, or raise `DecisionError`."""
        packet = documents.typed(as_data(data) if isinstance(data, cls) else data, cls, name)
        faults = list(blanks(as_data(packet)))
        if not packet.acceptance_checks:
            faults.append("acceptance_checks: give at least one")
        if not packet.rollback_plan.revert_commit_ready:
            faults.append("rollback_plan.revert_commit_ready: must be true; prepare the way back")
        refuse(name, faults)
        return packet

    @property
    def digest(self) -> str:
        """A hash of the content. The file's format, layout and order of keys play no part."""
        content = json.dumps(as_data(self), sort_keys=True, separators=(",", ":"))
        return f"sha256:{hashlib.sha256(content.encode()).hexdigest()}"
