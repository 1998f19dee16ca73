import dataclasses
import datetime
import json
import random
from pathlib import Path
from typing import Literal

import pytest
from jsonschema import Draft202012Validator

from harness_kernel import UsageError, contracts
from harness_kernel.contracts import ReplyError, json_schema, parse_reply, report_section
from support.output_types import Size, Step, WithAttrs, WithDataclasses, WithPydantic

OWN = [WithAttrs, WithDataclasses, WithPydantic]
BUILT_IN = [getattr(contracts, n) for n in contracts.__all__ if n.endswith(("Output", "Envelope"))]


def example_of(cls):
    return json.loads(report_section(cls).split("```")[1].removeprefix("json"))


def parses(document, cls):
    try:
        parse_reply(json.dumps(document), cls)
    except ReplyError:
        return False
    return True


@pytest.mark.parametrize("cls", OWN)
def test_users_own_types(cls):
    steps = [{"title": "a", "steps": [{"title": "b"}]}]
    reply = {"status": "success", "cost": 1, "size": "l", "log": "a.log", "steps": steps}
    report = parse_reply(json.dumps(reply), cls)
    assert (type(report), type(report.cost)) == (cls, float)
    assert (report.size, report.log) == (Size.LARGE, Path("a.log"))
    assert report.steps == [Step("a", [Step("b")])]
    assert '- `size` is "s" or "l".' in report_section(cls)
    assert json_schema(cls)["required"] == ["status", "cost"]


@pytest.mark.parametrize("cls", [WithAttrs, WithPydantic])
def test_a_validators_own_words_reach_the_agent(cls):
    with pytest.raises(ReplyError, match=r"must be >= 0|greater than or equal to 0"):
        parse_reply('{"status": "success", "cost": -1}', cls)


VALUES = [None, True, 1, 1.5, "x", "fail", "l", [], ["x"], [1], {}, {"x": 1}, [{"file": "x"}]]
VALUES += [[{"title": "x", "steps": [{"title": title}]}] for title in ("x", 1)]


@pytest.mark.parametrize("cls", BUILT_IN + OWN)
def test_the_schema_accepts_just_what_the_parser_does(cls):
    Draft202012Validator.check_schema(schema := json_schema(cls))
    validator, chance = Draft202012Validator(schema), random.Random(3)
    assert validator.is_valid(example_of(cls))
    assert not parses(example_of(cls), cls)

    filled = json.loads(json.dumps(example_of(cls)).replace("<", ""))
    assert parses(filled, cls)
    for key in [*filled, "other"]:
        documents = [filled | {key: value} for value in VALUES]
        documents.append({k: v for k, v in filled.items() if k != key and chance.random() < 0.9})
        for document in documents:
            assert parses(document, cls) == validator.is_valid(document), document


@dataclasses.dataclass
class Left:
    side: Literal["left"]
    next: "Left | Right | None"


@dataclasses.dataclass
class Right:
    side: Literal["right"]
    next: "Left | Right | None"


def test_a_deep_union_of_classes_and_a_type_with_no_status():
    chain = None
    for _ in range(99):
        chain = {"side": "right", "next": chain}
    report = parse_reply(json.dumps({"side": "left", "next": chain}) + ' {"id": 1}', Left)
    assert isinstance(report.next.next, Right)


def test_a_type_with_no_json_form_is_the_callers_mistake():
    dated = dataclasses.make_dataclass("Dated", [("when", datetime.date)])
    with pytest.raises(UsageError, match=r"Dated\.when: .* has no JSON form"):
        json_schema(dated)
