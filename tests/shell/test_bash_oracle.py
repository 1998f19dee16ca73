"""Real bash is the oracle: whatever it runs, the guard must have reported."""

import random
import shlex

import pytest

import harness_kernel as hk
from support.markers import MARKERS, MarkerShell

TEXTS = [
    "a",
    "b c",
    "",
    "-f",
    "it's",
    'say "x"',
    "$x",
    "`y`",
    "a;b",
    "#",
    "*",
    "\\",
    "é",
    "1\n2",
    ")",
]
#: Each has one meaning, which the guard must work out.
EXPANSIONS = [
    "$v", '"$v"', "${v}x", "${v:-d}", "${e:-d e}", "${v#o}", "${v/one/1}", "${v^^}", "${v:1:2}",
    '"${a[@]}"', "${a[1]}", '"${a[*]}"', "x{1,2}", "{1..3}", "{a,b}{c,d}", "$e", '"$e"', "a\\\nb",
    "$(echo hi)", '"$(printf %s-%s a b)"', "`echo hi`", "$'\\x41\\t'", "@(no|such)", "a#b",
]  # fmt: skip
PRELUDE = "v='one two'; e=; a=(p 'q r'); export v e\n"
WRAPPERS = [
    "env",
    "env A=1",
    "command",
    "nice -n 1",
    "timeout 30",
    "nohup",
    "A=1",
    "!",
    "stdbuf -oL",
]
#: `@` is a command, and `%` a list that ends in a new line.
COMPOUNDS = [
    "( %)", "{ %}", "@ && @", "@ || @", "@ | @", "@ |\n@", "if %then %else %fi",
    "if ! { %}; then %elif %then %fi", "while %do %break; done", "until %do %break; done",
    "for i in 1 2; do %done", "for ((n=0; n<1; n++)); do %done", "{ @ & wait; }",
    "case k in j) %;; (k|l) %;& *) %;; esac", "{ fN() { %}; fN; }", "{ function fN { %}; fN; }",
    "{ %} 2>&1 >/dev/null", "{ # @\n%}", "[[ -z $( %) && a =~ ^(a|b)$ ]]", "(( 1 $( %) ))",
    "x=$( %)", "x=(1 $( %))", ": ${u:-$( %)}", ': "a $( %) b"', ": $(( 1 + 0$( m1 N ) ))",
    "cat <( %)", "{ cat <<EN | cat\n$( %)\nEN\n}", "{ cat <<-EN && @\n\t$( %)\n\tEN\n}",
    ": <<< $( %)", "case $( %) in *) ;; esac",
]  # fmt: skip
AS_TEXT = ["bash -c {}", "eval {}", "echo {} | bash", "bash <<< {}", "( trap {} EXIT )"]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def word(self, expansions):
        if self.random.random() < 0.4:
            return self.random.choice([e for e in EXPANSIONS if expansions or "a[" not in e])
        text = self.random.choice(TEXTS)
        double = "".join(f"\\{c}" if c in '"$`\\' else c for c in text)
        ansi = "".join(f"\\{byte:03o}" if byte < 128 else "" for byte in text.encode())
        bare = "".join("$'\\n'" if c == "\n" else f"\\{c}" for c in text) or "''"
        return self.random.choice([shlex.quote(text), f'"{double}"', f"$'{ansi}'", bare])

    def simple(self, arrays=True):
        self.count += 1
        name = self.random.choice(MARKERS)
        name = self.random.choice([name, f"'{name}'", f"\\{name}", f'{name[0]}""{name[1]}'])
        words = [self.word(arrays) for _ in range(self.random.randrange(4))]
        wrapper = self.random.choice(WRAPPERS) if self.random.random() < 0.3 else ""
        tail = self.random.choice(["", "", " 2>&1", " </dev/null"])
        command = f"{wrapper} {name} {self.count} {' '.join(words)}{tail}"
        return f"{{ {command}; }}" if wrapper == "!" else command

    def command(self, depth):
        roll = self.random.random()
        if depth == 0 or roll < 0.2:
            return self.simple()
        if roll < 0.3:  # a new shell does not inherit arrays
            return self.random.choice(AS_TEXT).format(shlex.quote(self.simple(arrays=False)))
        self.count += 1
        form = self.random.choice(COMPOUNDS).replace("N", str(self.count))
        parts = {
            "@": lambda: "m0 not-run" if "# @" in form else self.simple().replace("\n", " "),
            "%": lambda: self.script(depth - 1),
        }
        return "".join(parts[c]() if c in parts else c for c in form)

    def script(self, depth):
        commands = [self.command(depth) for _ in range(self.random.randint(1, 2))]
        # Inside `$(...)`, bash 5.2 itself loses a `;` that follows a heredoc.
        separator = "\n" if "<<" in commands[0] else self.random.choice(["; ", "\n"])
        return separator.join(commands) + "\n"


@pytest.mark.parametrize("seed", range(20))
def test_every_program_and_argv_that_bash_runs_is_reported(seed, tmp_path):
    shell, guard, seen = MarkerShell(tmp_path), hk.Guard.in_memory(), 0
    for case in range(10):
        command = PRELUDE + Generator(f"{seed}.{case}").script(depth=2)
        ran, verdict = shell.run(command), guard.check_command(command)
        reported = {(e.program, *e.args) for e in verdict.effects if isinstance(e, hk.Run)}
        assert set(ran) <= reported, command
        assert ("m0", "not-run") not in reported, command
        assert verdict.decision is hk.Decision.ALLOW, command
        seen += len(ran)
    assert seen >= 10
