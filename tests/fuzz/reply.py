"""A reply gives a report or a `ReplyError`, and a report that is sent again reads the same."""

import json

import attrs
from engine import fuzz, instrument, literals

instrument("contracts")

from harness_kernel import contracts  # noqa: E402

TYPES = (contracts.BuildOutput, contracts.ReviewOutput, contracts.ScoutOutput)
WORDS = [
    *(f'"{field.name}": ' for kind in TYPES for field in attrs.fields(kind)),
    *"""{ } [ ] , : " ' \\" \\\\ \\n \\ud800 \\u0000 ```json ``` <think> </think> `<think>` <x> //
    </reasoning> true false null NaN -Infinity 1e999 "success" "fail" \u201c \ufeff""".split(),
]


def target(text):
    for kind in TYPES:
        try:
            report = contracts.parse_reply(text, kind, prompt=text[:200])
        except contracts.ReplyError as error:
            str(error).encode()  # it goes back to the agent
        else:
            assert contracts.parse_reply(json.dumps(attrs.asdict(report)), kind) == report


def seeds():
    texts = literals("contracts/test_*.py")
    final = '{"status": "success", "summary": "final", "changed_files": ["a.py"]}'
    examples = [contracts.report_section(kind) for kind in TYPES]
    filled = [example.replace("<", "").replace(">", "") for example in examples]
    return [*texts, *(text + final for text in texts), *examples, *filled]


fuzz(target, seeds(), WORDS)
