import random
from graphlib import CycleError, TopologicalSorter

import pytest

from harness_kernel import UsageError, plans
from support.plans import found, row, table

PHASES = {
    "Phase 3": "3.1 3.2",
    "フェーズ4": "4.1 4.2",
    "Phase 5": "5.1 5.2 5.2a 5.2b 5.3",
    "§125": "M13 M14 M15",
    "Phase MKT-7": "7.3",
    "Other": "156-001 156-002 156-003 OPT-01 OPT-02 OPT-03 S115-001 S115-002",
}
EARLIER = "".join(f"## {name}\n{table(*map(row, ids.split()))}" for name, ids in PHASES.items())


def ids(tasks):
    return " ".join(task.id for task in tasks)


def depending_on(cell):
    plan = plans.parse(
        f"{EARLIER}## Phase 9\n" + table(row("9.1"), row("9.2", depends=cell), row("9.3"))
    )
    return ids(plan.dependencies(plan.task("9.2"))), plan.problems


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *((nothing, "") for nothing in ("-", "—", "", "none", "なし", "(archived: 1.1)")),
        ("3.1", "3.1"),
        ("`3.1`, **4.2**", "3.1 4.2"),
        ("3.1 / 3.2 / 4.1", "3.1 3.2 4.1"),
        ("3.1、3.2\uff0c4.1", "3.1 3.2 4.1"),
        ("3.1 3.2 and Task 4.1", "3.1 3.2 4.1"),
        ("5.2a or 5.2b", "5.2a 5.2b"),
        ("Phase 3", "3.1 3.2"),
        ("3.1, PHASE 4", "3.1 4.1 4.2"),
        ("Phase 3, フェーズ4", "3.1 3.2 4.1 4.2"),
        ("Phase 3-4", "3.1 3.2 4.1 4.2"),
        ("Phase 3 完了", "3.1 3.2"),
        ("§125", "M13 M14 M15"),
        ("Phase 9", "9.1"),
        ("5.1-5.3", "5.1 5.2 5.2a 5.2b 5.3"),
        ("m13-m15", "M13 M14 M15"),
        ("3.2〜4.2", "3.2 4.1 4.2"),
        ("156-002", "156-002"),
        ("156-001〜156-003", "156-001 156-002 156-003"),
        ("156-001-156-002", "156-001 156-002"),
        ("OPT-01〜03", "OPT-01 OPT-02 OPT-03"),
        ("S115-001..002", "S115-001 S115-002"),
        ("4.*", "4.1 4.2"),
        ("`4.*`, 9.*", "4.1 4.2 9.1"),
        ("all above", f"{' '.join(PHASES.values())} 9.1"),
        ("5.2 (but not 5.3, yet)", "5.2"),
        ("9.2依存→ 3.1, 4.1", "3.1 4.1"),
        ("MKT-7.3", "7.3"),
        ("9.3", "9.3"),
    ],
)
def test_every_form_of_depends(cell, expected):
    assert depending_on(cell) == (expected, ())


@pytest.mark.parametrize("cell", ["other-repo §125", "10", "MKT-3.1", "Phase 8", "5.3-5.1", "8.*"])
def test_what_names_no_task_is_reported(cell):
    known, (problem,) = depending_on(f"3.1, {cell}")
    assert (known, problem.kind) == ("3.1", "unresolved-dependency")
    assert repr(cell) in problem.message


def test_a_repeated_id_means_the_nearest_above():
    plan = plans.parse(table(row("1"), row("1"), row("2", depends="1"), row("1")))
    assert [task.line for task in plan.dependencies(plan.task("2"))] == [4]
    with pytest.raises(UsageError, match="by its line: L3, L4, L6"):
        plan.task("1")


def test_a_task_of_another_plan_is_refused():
    plan, other = (plans.parse(table(row(id))) for id in ("1.1", "2.1"))
    with pytest.raises(UsageError, match=r"2\.1 is from another plan"):
        plan.dependencies(other.tasks[0])


def test_ready():
    closed = row("a", "cc:done"), row("b", "pm:approved"), row("c", "cc:withdrawn")
    plan = plans.parse(
        table(
            *closed,
            row("d", "cc:wip"),
            row("e", "blocked"),
            row("all-closed", depends="a, b, c"),
            row("either", "pm:requested", "d or a"),
            row("neither", depends="d or e"),
            row("one-open", depends="a, d"),
            row("unresolved", depends="z"),
        )
    )
    assert ids(plan.ready()) == "all-closed either"


def test_waves_and_cycles_agree_with_graphlib():
    for seed in range(200):
        rng = random.Random(seed)
        size = rng.randint(1, 12)
        graph, rows = {}, []
        for n in range(size):
            first, last = sorted(rng.choices(range(size if seed % 2 else n + 1), k=2))
            graph[n] = [] if first <= n <= last or rng.random() < 0.4 else range(first, last + 1)
            rows.append(row(f"T{n}", depends=f"T{first}..T{last}" if graph[n] else "-"))
        plan = plans.parse(table(*rows))
        sorter, cyclic, waves = TopologicalSorter(graph), False, []
        try:
            sorter.prepare()
        except CycleError:
            cyclic = True
        while ready := sorter.get_ready():
            waves.append(" ".join(f"T{n}" for n in sorted(ready)))
            sorter.done(*ready)
        assert list(map(ids, plan.waves())) == waves, seed
        assert {p.kind for p in plans.check(plan).problems} == ({"cycle"} if cyclic else set())


def test_each_cycle_is_named_once():
    edges = {"a": "b", "b": "a, c", "c": "d", "d": "c", "e": "e", "f": "a"}
    plan = plans.parse(table(*(row(id, depends=on) for id, on in edges.items())))
    cycles = [problem.message.split(": ")[1] for problem in plans.check(plan).problems]
    assert cycles == [f"{c}; drop one dependency" for c in ("a -> b -> a", "c -> d -> c", "e -> e")]


def test_a_long_chain_needs_no_recursion():
    plan = plans.parse(table(*(row(n, depends=n + 1) for n in range(1500)), row(1500)))
    assert len(plan.waves()) == 1501


@pytest.mark.parametrize(
    ("status", "faults"),
    [("cc:wip", 2), ("将来", 2), ("cc:done", 0), ("pm:approved", 0), ("cc:withdrawn", 0)],
)
def test_done_before_a_dependency_in_the_middle_of_a_range(status, faults):
    rows = row("A-1", "cc:done"), row("A-2", status), row("A-3", "cc:done")
    later = row("B", "cc:done", "A-1〜3"), row("C", "pm:approved", "A-2"), row("D", "cc:wip", "A-2")
    problems = plans.check(plans.parse(table(*rows, *later))).problems
    expected = [(6, "done-before-dependency"), (7, "done-before-dependency")]
    assert [p for p in found(problems) if p[1] != "unknown-status"] == expected[:faults]


def out_of_order(text):
    problems = plans.check(plans.parse(text)).problems
    return " ".join(p.message.split()[0] for p in problems if p.kind == "wave-order")


def test_a_dependency_must_be_in_an_earlier_wave():
    first = table(row("a"), row("same", depends="a"), row("later", depends="b"))
    second = table(row("b", depends="a"), row("c", depends="Wave 1"), row("d", depends="a or b"))
    assert out_of_order(f"## Wave 1\n{first}## Wave 2\n{second}") == "same later"


def test_phases_may_each_number_their_waves():
    def phase(n, depends):
        waves = table(row(f"{n}.1", depends=depends)), table(row(f"{n}.2", depends="Wave 1"))
        return f"## Phase {n}\n### Wave 1\n{waves[0]}### Wave 2\n{waves[1]}"

    assert out_of_order(phase(1, "-") + phase(2, "1.2")) == ""
    assert out_of_order(phase(1, "2.1") + phase(2, "-")) == "1.1"


def test_a_column_may_declare_the_wave():
    rows = "| a | 2 | - | cc:todo |\n| b | 2 | a | cc:todo |\n| c | 3 | a | cc:todo |"
    assert out_of_order(f"| Task | Wave | Depends | Status |\n|-|-|-|-|\n{rows}") == "b"
