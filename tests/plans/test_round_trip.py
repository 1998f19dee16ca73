"""Generated plans, written in every layout and saved in many ways, read back as generated."""

import random
import unicodedata

import pytest

from harness_kernel import Policy, plans

MARKERS = {
    "requested": ["pm:requested", "pm:依頼中"],
    "todo": ["cc:todo", "cc:TODO"],
    "wip": ["cc:wip", "cc:WIP"],
    "done": ["cc:done", "cc:完了"],
    "approved": ["pm:approved", "cursor:確認済"],
    "blocked": ["blocked", "cc:blocked"],
    "withdrawn": ["cc:withdrawn"],
    "unknown": ["cc:不要"],
}
NOTES = ["", " [a1b2c3d]", " (was cc:todo)", " — 2026-01-02"]
WORDS = ["add", "cache", "ページ", "`a | b`", "**bold**", "[guide](a.md)", "status", "Phase"]
NOISE = ["", "Prose on `cc:wip`.", "```\n- [ ] no\n```", "<!--\n- [x] no\n-->", "---"]
COLUMNS = {"id": "Task", "text": "内容", "dod": "DoD", "depends": "Depends", "cell": "Status"}


def generate(rng):
    """The text, and each task's id, status, dependencies, description and line."""
    lines, expected = ["# Plans"], []
    for phase in range(1, rng.randint(2, 4)):
        lines += "", rng.choice(["## Phase {}: A", "## フェーズ{}: B `cc:完了`"]).format(phase)
        lines += ["", *rng.choice(NOISE).split("\n"), ""]
        layout = rng.choice(["table", "checklist", "headings"])
        columns = ["id", *rng.sample(list(COLUMNS)[1:], 4)]
        if layout == "table":
            lines += f"| {' | '.join(map(COLUMNS.get, columns))} |", "|---" * 5 + "|"
        for number in range(1, rng.randint(2, 5)):
            id, status = f"{phase}.{number}", rng.choice(list(MARKERS))
            on = [task[0] for task in expected if rng.random() < 0.2]
            text = " ".join(["Build", *rng.choices(WORDS, k=3)])
            cell = f"`{rng.choice(MARKERS[status])}`{rng.choice(NOTES)}"
            expected.append((id, status, on, text, len(lines) + 1))
            depends = ", ".join(on) or "-"
            if layout == "table":
                cells = dict(zip(COLUMNS, (id, text, "runs", depends, cell), strict=True))
                lines.append(
                    "| " + " | ".join(cells[c].replace("|", r"\|") for c in columns) + " |"
                )
            elif layout == "checklist":
                lines += f"- [ ] {id}: {text} {cell}", f"  - Depends: {depends}"
            else:
                lines += f"### {id} {text}", f"- マーカー: {cell}", f"- 依存: {depends}"
    return "\n".join(lines) + "\n", expected


def read_back(plan):
    return [
        (t.id, t.status, [d.id for d in plan.dependencies(t)], t.description, t.line)
        for t in plan.tasks
    ]


def test_generated_plans_round_trip():
    for seed in range(150):
        text, expected = generate(random.Random(seed))
        plan = plans.parse(text)
        assert read_back(plan) == expected, text
        assert {problem.kind for problem in plan.problems} <= {"unknown-status"}
        assert sum(phase.tally().total for phase in plan.phases) == plan.tally().total


def widened(characters):
    return lambda text: text.translate({ord(c): ord(c) + 0xFEE0 for c in characters})


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "CRLF converted twice": lambda text: text.replace("\n", "\r\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "upper case": str.upper,
    "lower case": str.lower,
    "full-width punctuation": widened(":,()[]|"),
    "full-width throughout": widened(map(chr, range(0x21, 0x7F))),
    "ideographic spaces": lambda text: text.replace(" ", "\u3000"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "padded": lambda text: text.replace(" |", " \t  |").replace("\n", "  \n"),
    "tight": lambda text: text.replace(" |", "|").replace("| ", "|"),
    "indented": lambda text: text.replace("\n", "\n  "),
    "a space after the colon": lambda text: text.replace("cc:t", "cc: t").replace("pm:", "pm: "),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_is_saved_the_tally_is_the_same(way, tmp_path):
    for seed in range(12):
        text, _ = generate(random.Random(seed))
        (tmp_path / "Plans.md").write_bytes(SAVED[way](text).encode())
        plan, clean = plans.load(tmp_path), plans.parse(text)
        assert [p.tally() for p in plan.phases] == [p.tally() for p in clean.phases], text
        assert [task[:3] for task in read_back(plan)] == [task[:3] for task in read_back(clean)]
        assert len(plan.problems) == len(clean.problems)


def test_marking_any_task_changes_it_alone(tmp_path):
    file = tmp_path / "Plans.md"
    for seed in range(40):
        rng = random.Random(seed)
        text, expected = generate(rng)
        file.write_text(text, "utf-8")
        at, status = rng.randrange(len(expected)), rng.choice(list(MARKERS)[:-1])
        plans.mark(file, expected[at][0], status)
        expected[at] = (expected[at][0], status, *expected[at][2:])
        assert read_back(plans.load(file)) == expected


def test_mangled_plans_never_crash():
    policy = Policy.parse("checks.planning_contract = true")
    pieces = [*"|`\n#-:[]*( \\", "||", "<!--", "cc:done", "Spec delta:", "|-|\n", "Security"]
    for seed in range(300):
        rng = random.Random(seed)
        text, _ = generate(rng)
        for _ in range(12):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 0, 1, 9, 30]) :]
        plan = plans.parse(text)
        lines = [problem.line for problem in plans.check(plan, policy).problems]
        assert all(1 <= line <= text.count("\n") + 1 for line in lines)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "shift_jis"])
def test_a_file_that_is_not_utf_8_is_refused(encoding, tmp_path):
    text = "- [ ] a" if encoding == "utf-16-le" else "- [x] a `cc:完了`"
    (tmp_path / "Plans.md").write_text(text, encoding)
    with pytest.raises(plans.PlanError, match=r"Plans\.md: the file is not UTF-8"):
        plans.load(tmp_path)


def test_a_file_over_20_mb_is_refused(tmp_path):
    (tmp_path / "Plans.md").write_bytes(b"x" * 20_000_001)
    with pytest.raises(plans.PlanError, match="over 20 MB"):
        plans.load(tmp_path)


@pytest.mark.parametrize("name", ["Plans.md", "plans.md", "PLANS.md", "PLANS.MD"])
def test_a_folder_means_its_plan(name, tmp_path):
    with pytest.raises(plans.PlanError, match="cannot read the file: No such file"):
        plans.load(tmp_path)
    (tmp_path / name).write_text("")
    assert plans.load(tmp_path).tally() == plans.Tally()
