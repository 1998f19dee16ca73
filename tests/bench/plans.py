"""Time parsing and checking 10,000 tasks against 1,000. The ratio must be at most 12.

python tests/bench/plans.py
"""

import sys
import time

from harness_kernel import Policy, plans

LIMIT = 12
POLICY = Policy.parse("checks.planning_contract = true")
HEADER = "| Task | 内容 | DoD | Depends | Status |\n|---|---|---|---|---|"
STATEMENTS = "Spec skip reason: none of it shows\nteam_validation_mode: subagent\n"


def in_phases(size):
    for phase in range(size // 20):
        yield f"## Phase {phase}: Part\n{STATEMENTS}\n{HEADER}"
        for n in range(20):
            forms = f"Phase {max(phase - 1, 0)}", f"{phase}.{n - 1}", f"{phase}.0-{phase}.{n - 1}"
            status = "cc:完了 [a1b2c3d]" if n % 2 else "cc:TODO"
            yield f"| {phase}.{n} | `[lane:fast]` Build it | It runs | {forms[n % 3]} | {status} |"


def all_above(size):
    """Spelled out, these dependencies would grow with the square of the size."""
    yield HEADER
    for n in range(size):
        yield f"| T{n} | Build it | It runs | {'all above' if n % 2 else f'T0..T{n}'} | cc:done |"


def checklist(size):
    for n in range(size):
        yield f"- [ ] T{n}: Build it `cc:todo` depends:T{n + 1}\n  - DoD: it runs"


def seconds(text, size, times):
    start = time.process_time()
    for _ in range(times):
        plan = plans.parse(text)
        plans.check(plan, POLICY)
        assert plan.tally().total == size
    return (time.process_time() - start) / times


def main():
    ratios = []
    for shape in (in_phases, all_above, checklist):
        texts = {size: "\n".join(shape(size)) for size in (1_000, 10_000)}
        # Each sample does the same amount of work, so that noise falls on both alike.
        rounds = [[seconds(texts[n], n, 10_000 // n) for n in texts] for _ in range(5)]
        small, large = map(min, zip(*rounds, strict=True))
        ratios.append(large / small)
        print(f"{shape.__name__:10} {small:.3f} s, {large:.3f} s: {ratios[-1]:.1f} times")
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
