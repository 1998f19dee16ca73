import json

import attrs
import jsonschema
import pytest

from harness_kernel.decisions import DecisionError, Option, Request, ask_user_schema
from harness_kernel.decisions.request import WireQuestion, WireRequest
from support.decisions import DATABASE

AB = ["a", "b"]


def questionnaire(*questions, **keys):
    return {"question": "Setup", "questions": list(questions), **keys}


def lone(**keys):
    return {"question": "Which?", **keys}


def numbered(count):
    return [{"title": f"q{number}"} for number in range(count)]


VALID = [
    lone(),
    lone(options=list("abcd"), allowMultiple=True, allowFreeform=False, default=AB),
    lone(options=["a", {"title": "b", "description": "d", "recommended": True}], default="a"),
    lone(context="c", contextFormat="html", allowComment=True, displayMode="inline", timeout=1.5),
    lone(id="r", options=["Low", "Medium"], target="risk_level"),
    questionnaire(*numbered(8), allowSkip=True, allowFreeform=False),
    questionnaire({"title": "t", "description": "d", "options": AB, "allowMultiple": True}),
]
WRONG_SHAPE = [
    ({}, "question: this key is required"),
    ([], "expected a table"),
    (lone(options=["a"]), "options: give 2 to 4 options or none, not 1"),
    (lone(options=list("abcde")), "not 5"),
    (lone(options="ab"), "options: expected a list"),
    (lone(options=["a", 2]), r"options\[1\]: expected"),
    (lone(options=["a", {"label": "b"}]), r"options\[1\].label: unknown key"),
    (lone(allow_multiple=True), "did you mean 'allowMultiple'"),
    (lone(allowFreeform="false"), "allowFreeform: expected true or false"),
    (lone(contextFormat="rtf"), "contextFormat: 'rtf' is not allowed"),
    (lone(target="scope"), "did you mean 'in_scope'"),
    *((lone(timeout=bad), "timeout: give milliseconds") for bad in (0, True, "5", 1e999, 10**400)),
    (questionnaire(*numbered(9)), "at most 8 at a time, not 9"),
    (questionnaire({"title": "t", "options": ["a"]}), r"questions\[0\].options: give 2 to 4"),
]
WRONG_MEANING = [
    ({"question": " "}, "question: this is blank"),
    (lone(timeout=float("nan")), "timeout"),
    (lone(options=["a", " "]), "not 1"),
    (lone(options=["a", "A "]), "'a' is there twice"),
    (lone(allowFreeform=False), "nobody could answer"),
    (lone(options=["Postgres", "b"], default="postgress"), "did you mean 'Postgres'"),
    (lone(options=AB, default=AB), "default: choose one option only"),
    (lone(default=" "), "default: the answer is empty"),
    (lone(default=[]), "default: the answer is empty"),
    (lone(options=["high, not low", "low"], target="risk_level"), "titles are low, med or high"),
    (lone(id="risk_level"), "titles are low, med or high"),
    (lone(options=AB, allowMultiple=True, target="success_definition"), "takes one value"),
    (questionnaire(*numbered(2), options=AB), "not both"),
    (questionnaire(*numbered(2), default="a"), "belongs to each of `questions`"),
    (questionnaire({"title": ""}), r"questions\[0\].title: this is blank"),
    (questionnaire({"title": "t"}, {"title": "u", "id": "t"}), "two have the id 't'"),
    (
        questionnaire({"title": "t", "id": "in_scope"}, {"title": "u", "target": "in_scope"}),
        "two have the target",
    ),
]


@pytest.mark.parametrize("data", VALID)
def test_the_reader_and_the_schema_both_accept(data):
    assert Request.from_data(data).title == data["question"]
    jsonschema.validate(data, ask_user_schema())


@pytest.mark.parametrize(("data", "message"), WRONG_SHAPE + WRONG_MEANING)
def test_a_bad_request_is_refused_with_its_key(data, message):
    with pytest.raises(DecisionError, match=message):
        Request.from_data(data)


@pytest.mark.parametrize(("data", "_"), WRONG_SHAPE)
def test_the_schema_refuses_a_wrong_shape_too(data, _):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data, ask_user_schema())


def test_the_schema_has_the_keys_and_flags_of_the_reader():
    root = ask_user_schema()
    question = root["properties"]["questions"]["items"]
    option = root["properties"]["options"]["items"]["anyOf"][1]
    for schema, cls in (root, WireRequest), (question, WireQuestion), (option, Option):
        fields = attrs.fields(cls)
        assert set(schema["properties"]) == {field.name for field in fields}
        assert schema["required"] == [f.name for f in fields if f.default is attrs.NOTHING]
        flags = {key: it["default"] for key, it in schema["properties"].items() if "default" in it}
        assert flags == {f.name: f.default for f in fields if isinstance(f.default, bool)}


def test_text_is_trimmed_and_blanks_and_nulls_are_dropped():
    untidy = {
        "id": "db ",
        "question": " Which database?\n",
        "context": " ",
        "questions": None,
        "options": [" Postgres", "", {"title": "SQLite", "description": "", "recommended": None}],
    }
    assert Request.from_data(untidy) == Request.from_data(DATABASE)


def test_questions_inherit_free_text_unless_they_have_no_options():
    data = questionnaire({"title": "t", "options": AB}, {"title": "u"}, allowFreeform=False)
    assert [(q.id, q.allow_freeform) for q in Request.from_data(data).questions] == [
        ("t", False),
        ("u", True),
    ]


def test_every_fault_is_listed():
    with pytest.raises(DecisionError) as caught:
        Request.from_data({"question": "", "options": ["a"], "timeout": 0})
    assert [line.split(": ")[1] for line in str(caught.value).splitlines()] == [
        "question",
        "timeout",
        "options",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.json", "\ufeff" + json.dumps(lone(options=["yes", "no", "1.10"]), indent="\t")),
        ("q.YML", "\ufeffquestion: Which?\noptions: [yes, no, 1.10]\ncontext:\n"),
    ],
)
def test_a_file_as_people_save_it(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8", newline="\r\n")
    assert Request.load(tmp_path / name) == Request.from_data(lone(options=["yes", "no", "1.10"]))


BAD_FILES = {
    "utf16.json": ('{"question": "x"}'.encode("utf-16"), "not UTF-8"),
    "comma.json": (b'{"question": "x",}', "not valid JSON.*line 1"),
    "twice.json": (b'{"question": "x", "question": "y"}', "'question' is there twice"),
    "twice.yaml": (b"question: x\nquestion: y", "'question' is there twice"),
    "deep.json": (b"[" * 500_000, "not valid JSON"),
    "deep.yaml": (b"[" * 500_000, "more than 32 levels"),
    "alias.yaml": (b"question: &a x\ncontext: *a", "aliases are not read"),
    "tagged.yaml": (b"question: !!bool x", "tags are not read"),
    "key.yaml": (b"question: x\n1: y\nz: 2", "1: unknown key"),
    "empty.yaml": (b"", "expected a table"),
    "big.json": (b" " * (2**20 + 1), "over 1 MiB"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, name):
    content, message = BAD_FILES[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DecisionError, match=f"{name}: .*{message}"):
        Request.load(tmp_path / name)
