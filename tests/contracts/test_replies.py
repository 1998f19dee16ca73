import json
import random

import pytest

from harness_kernel import HarnessError
from harness_kernel.contracts import (
    BuildOutput,
    ReplyError,
    ReviewOutput,
    parse_reply,
    report_section,
)

FINAL = '{"status": "success", "summary": "final", "changed_files": ["a.py"]}'
DRAFT = '{"status": "success", "summary": "draft"}'
FAILED = '{"status": "fail", "summary": "draft"}'

ACCEPTED = {
    "bare": FINAL,
    "fenced": f"```json\n{FINAL}\n```",
    "upper-case tag": f"```JSON\r\n{FINAL}\r\n```",
    "unclosed fence": f"```json\n{FINAL}",
    "four backticks": f"````json\n{FINAL}\n````",
    "prose and a BOM": f"\ufeffHere's the 5\" report:\n{FINAL}\nThat's all.",
    "braces in prose": f"Fill {{x}} and {{}} and ${{HOME}} and {{ here. {FINAL} Then {{y}} }}",
    "code in prose": f"```js\nf({{ a: 'x', b: \"}}\" }});\nif (x) {{\n```\n{FINAL}",
    "a fragment in prose": f'I changed `{{"debug": true` and `{{"` there.\n{FINAL}',
    "links and boxes": f"- [x] see [1] and [[wiki]]\n{FINAL}\n[",
    "draft first": f"{DRAFT}\nCorrected:\n{FINAL}",
    "fenced draft first": f"```json\n{DRAFT}\n```\n```json\n{FINAL}\n```",
    "broken draft first": f'{{"status": "success",}}\nSorry:\n{FINAL}',
    "other JSON around": f'{{"name": "x"}} {FINAL} {{"version": 1}} [{{"id": 1}}]',
    "another status before": f'It gave {{"status": 404}}. {FINAL}',
    "a nested status after": f'{FINAL} It gave {{"job": {{"status": "queued"}}}}',
    "think": f"<think>```json\n{FAILED}\n```</think>{FINAL}",
    "think after": f"{FINAL}<THINKING>{FAILED}</THINKING>",
    "a broken draft in think": f'<think>{{"status": "fa</think>\n{FINAL}',
    "a tag in a string in think": f'<think>{{"summary": "</think>"}} {FAILED}</think>{FINAL}',
    "only the closing tag": f"{FAILED}</think>{FINAL}",
    "a broken draft, then the closing tag": f'{{"status": "fa\n</think>\n{FINAL}',
    "a tag named in prose": f"I strip `<think>` now. {FINAL} And `</think>`.",
}

REFUSED = {
    "verdicts conflict": (f"{FAILED} {FINAL}", "conflict", "$.status"),
    "a broken draft conflicts": (f'{{"status": "fail",}} {FINAL}', "conflict", "$.status"),
    "only in think": (f"<think>{DRAFT}</think>", "no_json", "no JSON"),
    "only before the closing tag": (f"{DRAFT}</think>Done.", "no_json", "no JSON"),
    "unclosed think": (f"<think>{DRAFT}", "no_json", "inside <think>"),
    "another tag closes nothing": (f"<think></reasoning>{DRAFT}", "no_json", "inside <think>"),
    "cut in a string": ('{"status": "success", "summary": "ab', "truncated", "shorter"),
    "cut after an inner object": (f'{{"status": "fail", "x": [{DRAFT}', "truncated", "shorter"),
    "cut in a fence": ('```json\n{"status": "success",\n```', "truncated", "shorter"),
    "trailing comma": ('Hi\n{"status": "success",}', "syntax", "line 2, column 2"),
    "comment": ('{\n// done\n"status": "success"}', "syntax", "line 2, column 1"),
    "repr": ("{'status': 'success'}", "syntax", "double quotes"),
    "repr around JSON": (f"{{'status': 'fail', 'x': {DRAFT}}}", "syntax", "double quotes"),
    "curly quotes": ("{\u201cstatus\u201d: \u201csuccess\u201d}", "syntax", "double quotes"),
    "bare keys": ('{status: "success"}', "syntax", "double quotes"),
    "no colon": ('{"status" "success"}', "syntax", "column"),
    "no opening brace": ('\n"status": "fail"}', "syntax", "outside any object"),
    "unescaped quotes": ('{"status": "success", "summary": "a "b" c"}', "syntax", "column"),
    "one unescaped quote": ('{"status": "success", "summary": "5" nail"}', "syntax", "column"),
    "a quote frees an inner object": (
        f'{{"status": "success", "summary": "a "}}" b", "x": {DRAFT}}}',
        "syntax",
        "column",
    ),
    "closed too early": ('{"status": "success"}, "summary": "x"}', "syntax", "closes nothing"),
    "backslash-n path": (
        r'{"status": "success", "changed_files": ["src\new.py"]}',
        "invalid",
        "$.changed_files[0]: the path",
    ),
    "bad escape": (r'{"status": "success", "artifacts": ["C:\docs"]}', "syntax", "escape"),
    "duplicate key": ('{"status": "fail", "status": "success"}', "invalid", "more than once"),
    "in a list": (f"[{FINAL}]", "wrapped", "a list"),
    "under a key": (f'{{"report": {FINAL}}}', "wrapped", "the key 'report'"),
    "in a string": (json.dumps(FINAL), "wrapped", "a string"),
    "indented in a string": (json.dumps('{\n  "status": "fail"\n}'), "wrapped", "a string"),
    "in a key's string": (json.dumps({"result": FINAL}), "wrapped", "a string"),
    "misnamed key": (
        '{"status": "success", "changedFiles": []}',
        "invalid",
        "$.changedFiles: unknown key; did you mean 'changed_files'?",
    ),
    "misnamed status": ('{"Status": "fail"}', "invalid", "did you mean 'status'?"),
    "another word for status": ('{"state": "fail", "summary": "x"}', "invalid", "$.state"),
    "no status": ('{"summary": "x"}', "invalid", "$.status: this key is required"),
    "capital": ('{"status": "Success"}', "invalid", '$.status: expected "success" or "fail"'),
    "the example": (report_section(BuildOutput), "placeholder", "$.changed_files[0]"),
    "a placeholder": ('{"status": "success", "summary": "<one line>"}', "placeholder", "$.summary"),
    "empty": ("\ufeff \n", "empty", "empty"),
    "a question": ("Which {file} do you mean?", "no_json", "no JSON"),
    "NaN": ('{"status": "success", "summary": NaN}', "invalid", "$.summary: the number"),
    "1e999": ('{"status": "success", "summary": 1e999}', "invalid", "$.summary: the number"),
    "5000 digits": (f'{{"status": {"9" * 5000}}}', "invalid", "$.status: the number"),
    "lone surrogate": (r'{"status": "success", "summary": "\ud800"}', "invalid", "surrogate"),
    "lone surrogate key": (r'{"status": "success", "\ud800": 1}', "invalid", "surrogate"),
    "deep": ('{"status":' + "[" * 100 + "]" * 100 + "}", "oversize", "100 levels"),
    "a megabyte of braces": ("{" * 2**20, "oversize", "100 levels"),
    "over 5 MB": (FINAL + "\u00e9" * 2_500_000, "oversize", "5 MB"),
}


def refusal(text, output_type=BuildOutput, **keywords):
    with pytest.raises(ReplyError) as caught:
        parse_reply(text, output_type, **keywords)
    return caught.value


@pytest.mark.parametrize("case", ACCEPTED)
def test_the_final_report_is_found(case):
    expected = BuildOutput(status="success", summary="final", changed_files=("a.py",))
    assert parse_reply(ACCEPTED[case], BuildOutput) == expected


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_reply_is_refused_with_its_class_and_cause(case):
    text, failure_class, cause = REFUSED[case]
    error = refusal(text)
    assert error.failure_class == failure_class
    assert cause.encode() in str(error).encode()


@pytest.mark.parametrize(
    "case", [case for case, row in REFUSED.items() if row[1] not in ("empty", "no_json")]
)
def test_a_draft_never_stands_in_for_a_bad_final_report(case):
    text, failure_class, _ = REFUSED[case]
    assert refusal(f"```json\n{DRAFT}\n```\nRather:\n{text}").failure_class == failure_class


def test_no_cut_of_the_final_report_lets_a_draft_or_an_inner_object_through():
    final = json.dumps(
        {"summary": "\u00e9 }", "n": [-1.5e-9, True, None], "x": json.loads(DRAFT), "status": "x"},
        indent=1,
    )
    for end in range(1, len(final)):
        assert refusal(f"{DRAFT}\n{final[:end]}").failure_class == "truncated", final[:end]


def test_every_error_is_listed_with_its_path():
    reply = {
        "status": "success",
        "summary": None,
        "approved": "yes",
        "blocking": "none",
        "findings": [{"requirement": "a", "met": 1}, {"met": True, "proof": ""}],
    }
    assert [
        line.partition(":")[0] for line in refusal(json.dumps(reply), ReviewOutput).problems
    ] == [
        "$.summary",
        "$.approved",
        "$.blocking",
        "$.findings[0].met",
        "$.findings[1].proof",
        "$.findings[1].requirement",
    ]


def test_reviews_that_disagree_conflict():
    reviews = '{"status": "success", "approved": false} {"status": "success", "approved": true}'
    assert refusal(reviews, ReviewOutput).failure_class == "conflict"


def test_a_raw_line_break_in_a_string_is_kept():
    assert parse_reply('{"status": "fail", "summary": "a\nb"}', BuildOutput).summary == "a\nb"


def test_the_prompts_own_placeholders_are_refused():
    reply = '{"status": "success", "artifacts": ["specs/<name>.md"]}'
    assert parse_reply(reply, BuildOutput).artifacts == ("specs/<name>.md",)
    assert refusal(reply, prompt=f"## Report\n```json\n{reply}\n```").failure_class == "placeholder"


def test_the_limits_themselves_are_allowed():
    deepest = '{"a":' + "[" * 99 + "]" * 99 + "}"
    assert parse_reply(f"{deepest}{FINAL}".ljust(5_000_000), BuildOutput).summary == "final"


PIECES = [
    *"{}[]\"'\\`:, \n",
    *("```", "<think>", "</think>", '"status"', '"fail"', "x", "\ud800", DRAFT, FAILED),
]


def test_any_text_in_a_string_comes_back_as_it_was():
    chance = random.Random(1)
    for _ in range(1000):
        text = "x" + "".join(chance.choices(PIECES, k=8)).replace("\ud800", "")
        reply = json.dumps({"status": "success", "summary": text})
        assert parse_reply(f"<think>{DRAFT}</think>```\n{reply}\n```", BuildOutput).summary == text


def test_noise_gives_a_report_that_it_holds_or_a_reply_error():
    chance = random.Random(2)
    for _ in range(5000):
        text = "".join(chance.choices(PIECES, k=chance.randrange(12)))
        try:
            report = parse_reply(text, BuildOutput)
        except ReplyError:
            continue
        assert f'"{report.status}"' in text


def test_none_is_an_empty_reply_and_another_type_is_the_callers_mistake():
    with pytest.raises(ReplyError, match="the reply is empty"):
        parse_reply(None, BuildOutput)
    for given in (FINAL.encode(), json.loads(FINAL)):
        with pytest.raises(HarnessError, match="the reply must be a str"):
            parse_reply(given, BuildOutput)
