import gc
import weakref

import harness_kernel as hk
from harness_kernel.model.memo import MAX_ANSWERS, MAX_KEY_LENGTH, Memo


def test_an_answer_is_worked_out_once():
    asked = []
    memo = Memo(lambda key: asked.append(key) or key.upper())
    assert [memo["a"], memo["b"], memo["a"]] == ["A", "B", "A"]
    assert asked == ["a", "b"]


def test_it_stays_small_whatever_it_is_asked():
    memo = Memo(len)
    keys = [
        *map(str, range(3 * MAX_ANSWERS + 9)),
        "x" * (MAX_KEY_LENGTH + 1),
        ("x" * MAX_KEY_LENGTH,),
    ]
    assert [memo[key] for key in keys] == [*map(len, keys)]
    assert len(memo) <= MAX_ANSWERS
    assert max(len(str(key)) for key in memo) <= MAX_KEY_LENGTH


def test_a_word_in_a_key_keeps_no_effect_of_its_call():
    guard = hk.Guard.in_memory()
    effects = list(map(weakref.ref, guard.check_command("git $(echo frobnicate | cat)").effects))
    for number in range(50):  # until each cache of the latest calls has let go
        guard.check_command(f"git status {number}")
    gc.collect()
    assert [effect() for effect in effects] == [None] * 3
