import pytest

from harness_kernel.model.text import one_line, visible


@pytest.mark.parametrize("show", [one_line, visible])
def test_what_could_steer_a_terminal_is_escaped_and_ordinary_text_stays(show):
    assert show("a\x1b[2J\r\u202e\x9b\ud800") == r"a\x1b[2J\r\u202e\x9b\ud800"
    ordinary = "計画\u3000を 👩\u200d💻 prüfen"
    assert show(ordinary) == ordinary


def test_only_one_line_escapes_breaks_and_tabs():
    assert one_line("a\r\nb\tc") == r"a\r\nb\tc"
    assert visible("a\r\nb\tc") == "a\nb\tc"
