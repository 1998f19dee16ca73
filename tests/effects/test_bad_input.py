import pytest

import harness_kernel as hk
from support import outcome

MIB = 1024 * 1024


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("Bash", None),
        ("Bash", "ls"),
        ("Bash", {}),
        ("Bash", {"command": 1}),
        ("Bash", {"command": {"a": "ls"}}),
        ("Bash", {"command": "ls\0"}),
        ("Write", {"content": "x"}),
        ("Write", {"file_path": ""}),
        ("Read", {"file_path": ["a"]}),
        ("", {}),
        (None, {}),
    ],
)
def test_wrong_types_and_missing_keys_are_malformed(tool, args):
    assert outcome(hk.Guard.in_memory().check(tool, args)) == "deny MALFORMED"


OVERSIZE = {
    "bytes": "#" + "x" * MIB,
    "wide characters": "#" + "é" * (MIB // 2),
    "substitutions": "echo " + "$(echo " * 65 + ")" * 65,
    "open brackets": "(" * 100_000,
    "groups": "{ " * 65 + "ls" + "; }" * 65,
    "parameters": "echo " + "${x:-" * 5000,
    "wrappers": "env " * 100 + "ls",
    "evals": "eval " * 100 + "ls",
    "words": "echo" + " x" * 10_000,
    "braces": "echo " + "{a,b}" * 60,
    "variables in one word": "echo " + "$a" * 500_000,
    "open braces": "echo " + "{" * 1_000_000,
    "a sequence": "echo {1..999999999}",
    "a doubled variable": "x=ab;" + "x=$x$x;" * 60,
    "a doubled array": "x=(a);" + 'x+=("${x[@]}");' * 60,
    "a doubled file": "echo a > f;" + "cat f f >> f;" * 60,
    "mutual recursion": "a() { b; }; b() { a; }; a",
    "a tree of calls": "f0() { :; };"
    + "".join(f"f{n + 1}() {{ f{n}; f{n}; }};" for n in range(40))
    + "f40",
    "many words of many parts": "echo {1..5000}" + "$$" * 100,
    "nested loops": "for a in {1..50}; do " * 6 + "ls" + "; done" * 6,
    "inline brackets": "python3 -c 'import os; os.remove" + "(" * 1000 + "'",
}
WITHIN = {
    "bytes": "#" + "x" * (MIB - 1),
    "a heredoc": "cat > notes <<'E'\n" + "line\n" * 200_000 + "E",
    "substitutions": "echo " + "$(echo " * 64 + ")" * 64,
    "words": "echo" + " x" * 9_999,
    "branches": "".join(f"if t; then x{n}=1; fi;" for n in range(100)),
    "recursion that can end": 'f() { if [ -d "$1" ]; then f "$1/x"; fi; }; f .',
    "a long count": "for n in {1..100000}; do echo $n; done",
    "a long header": "curl https://example.com -H " + "auth" * 200_000,
    "a lone surrogate": "touch \ud800",
}


@pytest.mark.parametrize("name", OVERSIZE)
def test_past_a_limit_is_oversize(name):
    assert outcome(hk.Guard.in_memory().check_command(OVERSIZE[name])) == "deny OVERSIZE"


@pytest.mark.parametrize("name", WITHIN)
def test_within_the_limits_is_judged(name):
    assert outcome(hk.Guard.in_memory().check_command(WITHIN[name])) == "allow"


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("Bash", 'for f in data/*; do n=$(basename "$f" .json); echo "$n" a b c d; rm "$f"; done'),
        ("PowerShell", "foreach ($f in gci data/*) { echo $f a b c d e f g h; rm $f }"),
        ("PowerShell", "gci data -Filter *.* | % { echo $_ a b c d e f g h; rm $_ }"),
    ],
)
def test_a_loop_over_a_thousand_files_is_judged_for_each(tool, command):
    files = [f"data/{n}.json" for n in range(1000)]
    assert hk.Guard.in_memory(files=files).check(tool, {"command": command}).code is None
    verdict = hk.Guard.in_memory(files=[*files, "data/z.pem"]).check(tool, {"command": command})
    assert (verdict.decision, "data/z.pem" in verdict.reason) == (hk.Decision.DENY, True)
