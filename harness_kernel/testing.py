"""All that `pytest_harness` imports besides the public names.

The two packages ship together, so none of this is a promise to anyone else.
"""

from collections.abc import Sequence
from pathlib import Path

from .auditing.annotations import annotations_for, rule_annotation
from .auditing.blame import lines_involved
from .auditing.comparison import compare
from .auditing.examples import example_faults
from .auditing.expectation import Expectation
from .auditing.floor import SHELL_PROBES, hosts_in_use, probes
from .auditing.replay import call_of, trace_faults
from .auditing.survey import Survey
from .dialects.calls import call_for, calls_for
from .dialects.payloads import payload_of
from .dialects.recordings.trace import Step, read_trace
from .dialects.replies import outcome_of
from .dialects.table import protocol, protocols
from .dialects.translation import command_in, translate
from .guard.assembly import names_of
from .guard.core import in_memory, judge_call
from .guard.report import describe_exception, explain
from .hosts import gen
from .model.documents import parse_toml, structure
from .model.errors import OversizeError, suggest
from .model.host import tool_named
from .model.scene import HOME, PROJECT
from .model.scene_workspace import SceneWorkspace
from .model.text import one_line, visible
from .ports.files import read_text
from .ports.git import git
from .ports.harness_mem import NOT_OBSERVED
from .ports.plan_files import find as find_plan
from .ports.plan_files import locate as locate_plan
from .ports.plan_files import matching
from .ports.projects import find_root
from .runtime.loading import project_in_memory
from .shell import bash, syntax

__all__ = [
    "HOME",
    "NOT_OBSERVED",
    "PROJECT",
    "SHELL_PROBES",
    "Expectation",
    "OversizeError",
    "SceneWorkspace",
    "Step",
    "Survey",
    "annotations_for",
    "bash",
    "call_for",
    "call_of",
    "calls_for",
    "command_in",
    "compare",
    "describe_exception",
    "example_faults",
    "explain",
    "find_plan",
    "find_root",
    "gen",
    "git",
    "hosts_in_use",
    "in_memory",
    "judge_call",
    "lines_involved",
    "locate_plan",
    "matching",
    "names_of",
    "one_line",
    "outcome_of",
    "overclaims",
    "parse_toml",
    "payload_of",
    "probes",
    "project_in_memory",
    "protocol",
    "protocols",
    "read_text",
    "read_trace",
    "rule_annotation",
    "structure",
    "suggest",
    "syntax",
    "tool_named",
    "trace_faults",
    "translate",
    "visible",
]


def overclaims(file: Path, name: str) -> Sequence[object]:
    from .hosts import support_claims  # it loads `plans`, which the tests of a guard do without

    return support_claims.overclaims(file, name)
