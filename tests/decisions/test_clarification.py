import random

import attrs
import pytest
import yaml

from harness_kernel.decisions import Answer, Clarification, DecisionError, ask_user
from support.decisions import CLARIFICATION, DATABASE

DATA = yaml.safe_load(CLARIFICATION)
TASK = Clarification.from_data(DATA)


@pytest.fixture
def merge(presenter):
    def merged(request, *replies, into=TASK):
        presenter.answer(*replies)
        return into.merged(ask_user(request, presenter, role="orchestrator"))

    return merged


def test_an_answer_settles_its_own_question_and_nothing_else(merge):
    assert merge(DATABASE, "SQLite") == attrs.evolve(
        TASK,
        status="needs_user",
        assumptions=("db: it has to be managed", "[db] Which database? -> SQLite"),
        unresolved_questions=("Who owns the service?",),
        clarification_rounds=1,
    )


def test_the_same_id_replaces_the_earlier_answer_however_it_is_worded(merge):
    task = merge({**DATABASE, "question": "Sure?"}, "Postgres", into=merge(DATABASE, "SQLite"))
    assert task.assumptions == ("db: it has to be managed", "[db] Sure? -> Postgres")
    assert task.clarification_rounds == 2


@pytest.mark.parametrize("line", ["db", "[db] Where does data go?", "WHICH DATABASE\uff1f "])
def test_an_open_question_is_found_by_id_or_title_and_a_merge_never_sets_ready(merge, line):
    task = merge(DATABASE, "SQLite", into=attrs.evolve(TASK, unresolved_questions=(line,)))
    assert (task.unresolved_questions, task.status) == ((), "draft")


def test_the_target_decides_the_field_and_the_wording_does_not(merge):
    questions = [
        {"title": "Out of scope", "target": "out_of_scope", "options": ["a, b", "c"]},
        {"title": "How bad?", "id": "risk_level", "options": ["Low", "High"]},
        {"title": "Goal", "target": "success_definition"},
        {"title": "Is the risky scope abandoned?"},
    ]
    questions[0]["allowMultiple"] = True
    task = merge({"question": "Task", "questions": questions}, ["a, b", "c"], "High", "Fast", "No")
    assert (task.in_scope, task.out_of_scope) == (("login",), ("a, b", "c"))
    assert (task.risk_level, task.success_definition) == ("high", "Fast")
    assert task.assumptions[1:] == ("[Is the risky scope abandoned?] No",)


def test_descriptions_and_comments_are_kept(merge):
    options = [{"title": "Medium", "description": "Touches login"}, "Low"]
    request = {"id": "risk_level", "question": "Risk?", "options": options, "allowComment": True}
    task = merge(request, Answer(("Medium",), comment="Ask QA"))
    assert task.risk_level == "med"
    assert task.assumptions[1:] == (
        "[risk_level] Risk? -> Medium (Touches login)",
        "[risk_level] Comment: Ask QA",
    )


def test_a_skipped_question_stays_open(merge):
    questions = [{"title": title} for title in TASK.unresolved_questions]
    task = merge({"question": "Task", "questions": questions, "allowSkip": True}, None, "Ops")
    assert task.unresolved_questions == ("Which database?",)


def test_a_default_is_recorded_until_a_human_answers(merge):
    task = TASK.merged(ask_user({**DATABASE, "default": "SQLite"}, None, role="orchestrator"))
    assert task.assumptions[-1] == "[db] No human answered; this is the request's default."
    assert merge(DATABASE, "SQLite", into=task).assumptions == merge(DATABASE, "SQLite").assumptions


def test_no_answer_changes_nothing(presenter):
    presenter.cancel()
    for available in presenter, None:
        assert TASK.merged(ask_user(DATABASE, available, role="orchestrator")) == TASK


def test_a_file_keeps_its_optional_keys_and_text_that_looks_like_something_else(tmp_path):
    path = tmp_path / "task.yaml"
    path.write_text(
        CLARIFICATION.replace("0a1b2c3d4e5f6071", "1234567890123456")
        + "constraints: {hard: [no]}\nevidence_refs: []\ngrounding: {summary: 12:30}\n"
        + "user_engagement: {source: ask_user, recorded_at: 2026-01-02T03:04:05Z}\n"
    )
    Clarification.load(path).save(path)
    assert yaml.safe_load(path.read_text()) == {
        **DATA,
        "task_input_hash": "1234567890123456",
        "constraints": {"hard": ["no"]},
        "evidence_refs": [],
        "grounding": {"summary": "12:30"},
        "user_engagement": {"source": "ask_user", "recorded_at": "2026-01-02T03:04:05Z"},
    }


def test_any_text_comes_back_from_a_file_as_it_was(tmp_path):
    pieces = [*" \n\r\t'\"\\#:-[{*&!|\x00\x1b\x85\u2028\ufeff\ud800日😀", "null", "true", "07", "1"]
    chance = random.Random(5)
    texts = tuple("".join(chance.choices(pieces, k=chance.randint(0, 6))) for _ in range(500))
    task = attrs.evolve(TASK, assumptions=texts)
    for path in tmp_path / "task.yaml", tmp_path / "task.json":
        task.save(path)
        assert Clarification.load(path) == task


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("status", "done"),
        ("source_task", ""),
        ("in_scope", "login"),
        ("acceptance_checks_draft", []),
        ("clarification_rounds", -1),
        ("notes", "x"),
    ],
)
def test_a_bad_clarification_names_the_key(key, value):
    with pytest.raises(DecisionError, match=f"clarification: {key}: "):
        Clarification.from_data({**DATA, key: value})
