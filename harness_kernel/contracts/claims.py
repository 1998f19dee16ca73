"""The built-in gates. They read fields by name, so they judge users' own types too."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from attrs import evolve

from ..model.policy import Policy
from ..ports.plugins import load_plugins
from .gates import Gate, GateCheck
from .snapshot import Snapshot

Checks = Iterator[GateCheck]

_OUTSIDE = "the path leads outside the project"
_NO_EVIDENCE = "no file is claimed; list what you changed, or show why no change is needed"


@Gate
def artifacts_exist(report: Any, before: Snapshot) -> Checks:
    """Each artifact is a file in the project that was written during the attempt."""

    def judge(name: str) -> tuple[bool, str]:
        if not before.was_written(name):
            return False, "it was there before and was not written; list only what you wrote"
        return True, f"written, {(before.root / name).stat().st_size} bytes"

    return _each_artifact(report, before, judge)


@Gate
def files_non_empty(report: Any, before: Snapshot) -> Checks:
    """Each artifact holds more than white space."""

    def judge(name: str) -> tuple[bool, str]:
        path = before.root / name
        return (False, "it is blank") if _is_blank(path) else (True, f"{path.stat().st_size} bytes")

    return _each_artifact(report, before, judge)


@Gate
def diff_matches_claims(report: Any, before: Snapshot) -> Checks:
    """Every claimed file changed, and every changed file is claimed, or is an artifact."""
    changes = before.changes()
    unclaimed = _except_artifacts(changes, report, before)
    namesakes = {PurePosixPath(name).name: name for name in changes}
    for claim in map(str, report.changed_files):
        name = claim if claim in changes else before.locate(claim, follow=False)
        if name is not None and not (name in changes or before.change(name)):
            name = before.locate(claim)  # it may have been edited through a link
        if name is None:
            yield GateCheck(claim, False, _OUTSIDE)
        elif how := changes.get(name) or before.change(name):
            unclaimed.pop(name, None)
            yield GateCheck(claim, True, how if name in changes else f"{how}; git ignores it")
        elif (before.root / name).is_dir():
            yield GateCheck(claim, False, "it is a folder; list each file")
        else:
            near = namesakes.get(PurePosixPath(claim.replace("\\", "/")).name)
            hint = f"; did you mean {near!r}?" if near else ""
            yield GateCheck(claim, False, f"claimed, but it did not change{hint}")
    for name, how in unclaimed.items():
        yield GateCheck(name, False, f"{how}, but not in changed_files; list it or undo it")
    if not report.changed_files and not unclaimed:
        shown = bool(_no_op_evidence(report))
        yield GateCheck("changed_files", shown, "nothing changed" if shown else _NO_EVIDENCE)


@Gate
def no_op_has_evidence(report: Any, before: Snapshot) -> Checks:
    """A report of no change shows why none is needed, and indeed nothing changed."""
    if report.changed_files:
        yield GateCheck("no_op_evidence", True, "changes are claimed, so none is needed")
        return
    evidence = _no_op_evidence(report)
    yield GateCheck("no_op_evidence", bool(evidence), evidence or _NO_EVIDENCE)
    yield from only_artifacts_changed.judge(report, before)


@Gate
def only_artifacts_changed(report: Any, before: Snapshot) -> Checks:
    """For a seat that should leave the project as it is, such as a scout or a reviewer."""
    others = _except_artifacts(before.changes(), report, before)
    for name, how in others.items():
        yield GateCheck(name, False, f"{how}, but the report claims no such change")
    if not others:
        yield GateCheck("work tree", True, "nothing changed, artifacts aside")


@Gate
def verdict_consistent(report: Any, before: Snapshot) -> Checks:
    """An approval rests on findings that are all met, with evidence. A rejection has a reason."""
    blocking = [entry for entry in report.blocking if str(entry).strip()]
    if not report.approved:
        unmet = [f.requirement for f in report.findings if not f.met and f.requirement.strip()]
        reasons = "; ".join(map(str, blocking + unmet))
        lack = "rejected, but with nothing blocking and no unmet finding"
        yield GateCheck("approved", bool(reasons), f"rejected for: {reasons}" if reasons else lack)
        return
    if not report.findings:
        yield GateCheck("findings", False, "approved, but with no finding; list what you checked")
    for entry in blocking:
        yield GateCheck("blocking", False, f"approved, but this blocks it: {entry}")
    for n, finding in enumerate(report.findings):
        item = finding.requirement.strip() or f"findings[{n}]"
        if not finding.met:
            yield GateCheck(item, False, "approved, but this is not met")
        elif not (finding.requirement.strip() and finding.evidence.strip()):
            yield GateCheck(item, False, "approved, but the requirement or its evidence is blank")
        else:
            yield GateCheck(item, True, finding.evidence)


def load_gates(policy: Policy) -> tuple[Gate, ...]:
    """The built-in gates, each for the reports that make its claim, then the plugins' gates."""

    def lists_artifacts(report: object) -> object:
        return getattr(report, "artifacts", None)

    def builds(report: object) -> bool:
        return hasattr(report, "changed_files")

    return (
        evolve(artifacts_exist, when=lists_artifacts),
        evolve(files_non_empty, when=lists_artifacts),
        evolve(diff_matches_claims, when=builds),
        evolve(no_op_has_evidence, when=lambda report: builds(report) and not report.changed_files),
        evolve(only_artifacts_changed, when=lambda report: not builds(report)),
        evolve(verdict_consistent, when=lambda report: hasattr(report, "approved")),
        *(gate for p in load_plugins(policy) for gate in p.results("harness_gates", Gate)),
    )


def _each_artifact(
    report: Any, before: Snapshot, judge: Callable[[str], tuple[bool, str]]
) -> Checks:
    if not report.artifacts:
        yield GateCheck("artifacts", False, "none is listed; write the file and list it")
    for claim in map(str, report.artifacts):
        if (name := before.locate(claim)) is None:
            yield GateCheck(claim, False, _OUTSIDE)
        elif (before.root / name).is_dir():
            yield GateCheck(claim, False, "it is a folder; list each file")
        elif not (before.root / name).is_file():
            yield GateCheck(claim, False, "there is no such file")
        else:
            yield GateCheck(claim, *judge(name))


def _except_artifacts(changes: dict[str, str], report: object, before: Snapshot) -> dict[str, str]:
    artifacts = {before.locate(str(path)) for path in getattr(report, "artifacts", ())}
    return {name: how for name, how in changes.items() if name not in artifacts or how == "deleted"}


def _no_op_evidence(report: object) -> str:
    return str(getattr(report, "no_op_evidence", None) or "").strip()


def _is_blank(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return not any(chunk.strip() for chunk in iter(partial(file.read, 65536), ""))
