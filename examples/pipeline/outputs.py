"""The types. The fixer's is `BuildOutput`, from the library."""

from typing import Literal

from attrs import frozen

from harness_kernel.contracts import Envelope


@frozen(kw_only=True)
class TriageOutput(Envelope):
    severity: Literal["low", "high"]
    suspects: tuple[str, ...] = ()
