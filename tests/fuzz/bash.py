"""Any text gets a verdict as a bash command. No command is run."""

from engine import commands, fuzz, guards, instrument, judged, literals

instrument("model", "shell", "effects", "rules", "guard")

GUARDS = guards()
WORDS = [
    *(
        "if ",
        "; then ",
        "; else ",
        "; fi",
        "for x in ",
        "while ",
        "; do ",
        "; done",
        "case ",
        " in ",
    ),
    *(" esac", "f() { ", "; }", "<<E\n", "<<-'E'\n", "\nE\n", "\\\n", "bash -c ", "python3 -c "),
    *("node -e ", "cmd /c ", "pwsh -c ", "find . -exec ", "printf -v x ", "declare -a ", "set -- "),
    *r"""$( ) $(( )) ${ } ${x:- ${x// ${x: ${#x} ${!x} ${x[@]} "$@" $1 $' \x \u \U \0 ` <( >( <<< >&
    2>&1 &> >| |& && || ;; ;& [[ ]] =~ x=( += {a,b} {1..3} .. ** [!a] [[:alpha:]] @( ~ %s %*d --
    -1 99999999999999999999 ² ٣ eval xargs env sudo cd pushd read shift source alias trap local
    unset exec coproc git curl sed awk tar base64 tee rm .env IFS= http://[ /dev/tcp/""".split(),
]


def target(text):
    judged(GUARDS[len(text) % 8 == 0].check_command(text))  # one in eight as Git Bash


def seeds():
    written = literals("shell/test_bash*.py", "effects/test_state.py", "effects/test_programs.py")
    examples = [e for rule in GUARDS[0].rules for e in (*rule.fires, *rule.passes)]
    cases = commands("cases.jsonl", "more-cases.jsonl")
    return [*written, *cases, *(e for e in examples if isinstance(e, str))]


fuzz(target, seeds(), WORDS)
