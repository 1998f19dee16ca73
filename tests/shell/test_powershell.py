import attrs
import pytest

from harness_kernel.shell import cmd
from harness_kernel.shell.powershell import parse, syntax


def commands(node):
    """Each command in the tree, as the literal text of its words."""
    if isinstance(node, syntax.Command):
        texts = (word for word in node.words if isinstance(word, syntax.Text))
        yield ["".join(part for part in text.parts if isinstance(part, str)) for text in texts]
    if attrs.has(type(node)):
        node = attrs.astuple(node, recurse=False)
    for child in node if isinstance(node, tuple) else ():
        yield from commands(child)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a 'b''c' \"d\"\"`te\" f` g", [["a", "b'c", 'd"\te', "f g"]]),
        ("a \u2018b c\u2019 \u201cd e\u201d", [["a", "b c", "d e"]]),
        ("a b#c # d\re <# ; f #> g", [["a", "b#c"], ["e", "g"]]),
        ("a `\r\n b\r\n | c", [["a", "b"], ["c"]]),
        ("\ufeffa b>c", [["a", "b>c"]]),
        ("a @'\r\n'b' $(c)\r\n'@; d", [["a", "'b' $(c)"], ["d"]]),
        ('"$(a ")")" + \'$(b)\'', [["a", ")"]]),
        ("a --% b; 'c' | d", [["a", "b;", "'c'"], ["d"]]),
        ("a --%b; c", [["a", "--%b"], ["c"]]),
        ("a { b }.\nc", [["a", "."], ["b"], ["c"]]),
        ('@"\n$(a @"\nb\n"@) $(c)\n"@', [["a", "b"], ["c"]]),
        ("7z x; 7; if-else", [["7z", "x"], ["if-else"]]),
        ("a | foreach { b } & c", [["a"], ["foreach"], ["b"], ["c"]]),
        ("$x = [int[]](a)[(b)].c((d))", [["a"], ["b"], ["d"]]),
    ],
)
def test_the_commands_and_their_words(text, expected):
    script = parse(text).body
    assert (list(commands(script)), script.error) == (expected, None)


@pytest.mark.parametrize(
    ("rest", "problem"),
    [
        ("b 'c", "a quote is not closed"),
        ("@'\nb\n '@", "a here-string is not closed"),
        ("if ($b) { c", "`}` is missing"),
        ("b < c", "PowerShell has no `<`"),
        ("$b c", "unexpected `c`"),
        ("b |", "it ends too soon"),
    ],
)
def test_what_comes_before_an_error_is_kept(rest, problem):
    script = parse(f"a; {rest}").body
    assert (list(commands(script)), script.error[0]) == ([["a"]], problem)


def test_cmds_quotes_and_carets():
    tokens = cmd.tokens('a^&b "c & d"2>&1&&e>>f')
    assert [token.text for token in tokens] == ["a&b", "c & d2", "&&", "e", ">>", "f"]
    assert cmd.split(r'-c "a \"b\" c" "C:\"') == ["-c", 'a "b" c', "C:\\"]
