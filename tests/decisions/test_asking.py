import pytest
from attrs import evolve

from harness_kernel.decisions import (
    Answer,
    Answered,
    Cancelled,
    DecisionError,
    HumanRequired,
    Option,
    Question,
    Request,
    ask_user,
)
from support.decisions import DATABASE

SETUP = {
    "question": "Setup",
    "allowFreeform": False,
    "questions": [
        {"id": "os", "title": "Systems?", "options": ["a, b", "c", "d"], "allowMultiple": True},
        {"id": "name", "title": "Name?"},
    ],
}


def ask(request, presenter):
    return ask_user(request, presenter, role="orchestrator")


def test_answers_come_by_id_and_lists_stay_lists(presenter):
    presenter.answer(["a, b", "d"], Answer(text="Ada", comment="for now"))
    assert ask({**SETUP, "allowComment": True}, presenter).as_data() == {
        "status": "answered",
        "answers": {
            "os": {"selections": ["a, b", "d"]},
            "name": {"selections": [], "text": "Ada", "comment": "for now"},
        },
        "defaulted": False,
    }


def test_a_human_who_gives_no_answer_does_not_get_the_default(presenter):
    presenter.cancel()
    presenter.time_out()
    outcomes = [ask({**DATABASE, "default": "SQLite"}, presenter).as_data() for _ in range(2)]
    assert outcomes == [
        {"status": "needs_clarification", "reason": "cancelled"},
        {"status": "needs_clarification", "reason": "timed_out"},
    ]


def test_skipped_questions_are_absent_and_skipping_all_is_a_cancel(presenter):
    presenter.answer(None, "Ada")
    presenter.answer(None, None)
    assert list(ask({**SETUP, "allowSkip": True}, presenter).answers) == ["name"]
    assert ask({**SETUP, "allowSkip": True}, presenter) == Cancelled("skipped")


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ((["z"], "Ada"), "os: 'z' is not an option"),
        (("z", "Ada"), "os: free text is not allowed"),
        (([], "Ada"), "os: the answer is empty"),
        ((["c", "c"], "Ada"), "chosen twice"),
        (("c", " "), "name: the answer is empty"),
        (("c", None), "name: the request does not allow a question to be skipped"),
        (("c", Answer(text="Ada", comment="hm")), "does not allow a comment"),
        ((Answer(("c",), "z"), "Ada"), "not both"),
    ],
)
def test_an_answer_is_checked_against_the_request(presenter, replies, message):
    presenter.answer(*replies)
    with pytest.raises(DecisionError, match=message):
        ask(SETUP, presenter)


def test_an_answer_to_a_question_that_was_not_asked_is_refused():
    class Inventive:
        def present(self, request):
            return {"db": Answer(("SQLite",)), "risk_level": Answer(("low",))}

    with pytest.raises(DecisionError, match="risk_level: no such question"):
        ask(DATABASE, Inventive())


@pytest.mark.parametrize("role", ["worker", "reviewer", "delegator", "Orchestrator", "", None])
def test_no_other_role_reaches_the_human_or_a_default(presenter, role):
    for available in presenter, None:
        outcome = ask_user({**DATABASE, "default": "SQLite"}, available, role=role)
        assert outcome.as_data() == {
            "status": "human_required",
            "schema_version": "1.0.0",
            "reason": f"Only the orchestrator asks the human, not {role!r}.",
            "questions": ["Which database?"],
        }
    assert presenter.requests == []


@pytest.mark.parametrize("role", ["orchestrator", "worker"])
def test_a_bad_request_is_noticed_with_nobody_there(role):
    with pytest.raises(DecisionError, match="2 to 4"):
        ask_user({**DATABASE, "options": ["a"]}, None, role=role)


def test_with_nobody_there_a_declared_default_applies_and_is_marked():
    outcome = ask({**DATABASE, "default": "SQLite"}, None)
    assert (outcome.answers, outcome.defaulted) == ({"db": Answer(("SQLite",))}, True)


def test_a_recommendation_is_not_a_default():
    options = [{"title": "Postgres (default)", "recommended": True}, "SQLite"]
    assert "declares no default" in ask({**DATABASE, "options": options}, None).reason


def test_one_question_without_a_default_stops_the_questionnaire():
    questions = [{"title": "Name?", "default": "Ada"}, {"title": "Port?"}]
    outcome = ask({"question": "Setup", "questions": questions, "allowSkip": True}, None)
    assert outcome == HumanRequired(
        "No human is there, and 'Port?' declares no default.", ("Name?", "Port?")
    )


@pytest.mark.parametrize(
    ("keys", "subject"),
    [
        ({"question": "Create .env from the example?"}, "a .env file"),
        ({"question": "Write `web/.ENV.local`?"}, "a .env file"),
        ({"question": "Generate the environment file?"}, "a .env file"),
        ({"question": ".envを作成しますか"}, "a .env file"),
        ({"context": "There is no .env yet."}, "a .env file"),
        ({"id": "createEnv"}, "a .env file"),
        ({"question": "How risky is it?"}, "risk"),
        ({"id": "task_risk"}, "risk"),
        ({"target": "risk_level", "options": ["low", "high"], "default": "low"}, "risk"),
        ({"question": "リスクは"}, "risk"),
        ({"question": "Is billing out-of-scope?"}, "scope"),
        ({"target": "in_scope"}, "scope"),
        ({"id": "mergePolicy"}, "merge policy"),
        ({"question": "Turn on automerge?"}, "merge policy"),
        ({"options": ["Yes", {"title": "No", "description": "Squash instead"}]}, "merge policy"),
        ({"options": ["Yes", "Approve"]}, "an approval"),
        ({"question": "Is this plan OK?"}, "an approval"),
        ({"question": "Proceed with\nthe plan?"}, "an approval"),
        ({"question": "Shall I proceed?"}, "an approval"),
        ({"question": "承認しますか"}, "an approval"),
    ],
)
def test_no_default_decides_a_reserved_subject(keys, subject):
    outcome = ask({"question": "Well?", "options": ["Yes", "No"], "default": "Yes", **keys}, None)
    assert f"is about {subject}, which no default decides" in outcome.reason


def test_a_questionnaires_heading_reserves_its_questions():
    request = {"question": "Merge policy", "questions": [{"title": "Which?", "default": "a"}]}
    assert isinstance(ask(request, None), HumanRequired)


@pytest.mark.parametrize(
    "question",
    ["Use an asterisk?", "Name the telescope?", "Emergency contact?", "Start an explanation?"],
)
def test_a_word_that_only_contains_a_reserved_one_keeps_its_default(question):
    assert isinstance(ask({"question": question, "default": "Yes"}, None), Answered)


def test_the_scripted_presenter_fails_a_test_that_it_does_not_fit(presenter):
    with pytest.raises(pytest.fail.Exception, match="no answer is scripted"):
        ask(DATABASE, presenter)
    presenter.answer("c")
    with pytest.raises(pytest.fail.Exception, match="the script answers 1"):
        ask(SETUP, presenter)
    assert [request.title for request in presenter.requests] == ["Which database?", "Setup"]


NAME = Question("name", "Which name?", allow_freeform=True)


@pytest.mark.parametrize(
    ("questions", "fault"),
    [
        ((), "ask 1 to 8 at a time, not 0"),
        ((NAME, NAME), "two have the id 'name'"),
        ((Question("db", "Which?", options=(Option("a"),)),), "give 2 to 4 options"),
        ((Question("db", "Which?", allow_freeform=True, default=Answer(("z",))),), "not an option"),
        ((evolve(NAME, options=(Option("low"), Option("high")), target="risk_level"),), "no free"),
    ],
)
def test_a_request_built_by_hand_is_checked_too(questions, fault):
    with pytest.raises(DecisionError, match=fault):
        ask_user(Request("Set-up", questions), None, role="orchestrator")
