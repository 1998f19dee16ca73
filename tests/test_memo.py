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
