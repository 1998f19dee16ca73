"""Secrets that would reach the agent."""

import re

from ..model.call import ToolCall
from ..model.context import Context
from ..model.effect import Effect
from ..model.effects import Read, Run, Variable
from ..model.outline import Outline, only_if
from ..model.rule import Example, Objection, rule
from ..model.scene import GitState, Scene
from ..model.verdict import Decision
from . import environment, printing, searches, settings
from .contents import is_one_value_a_line, is_private, private_credentials
from .printing import Test, is_shown_or_copied, reaches_agent
from .protected import is_secret, shown

_SESSION = Scene(environment=["NODE_ENV", "API_TOKEN"])
_SHARED = Scene({".env.development": "PORT=3000\n"}, git=GitState())
_CHECK_IT = 'Check that it is set, as in `test -n "$NAME"`, or ask the human.'
_LIST_NAMES = "List only the names, with `env | cut -d= -f1`, or ask the human."
_PASS_IT_ON = "Hand it straight to the program that needs it, in a variable, or ask the human."
#: Each with the test of whether a filter lets the secret through.
_REVEALING_ACTS: dict[str, Test] = {
    "reveals": printing.prints_values,
    "shows-settings": printing.prints_secret_settings,
}


def _gets_out(effect: Effect, context: Context, end: Test, through: Test | None) -> bool:
    return end(effect) or context.sink(effect, end, through=through) is not None


def _file(read: Read, context: Context) -> str | Objection | None:
    if is_secret(read, context):
        through = printing.keeps_values if is_one_value_a_line(read, context) else None
        if _gets_out(read, context, is_shown_or_copied, through) and is_private(read, context):
            return f"This reveals or copies {shown(read.path, context)}, which is a secret."
    elif read.is_folder:
        return _searched_folder(read, context)
    elif context.workspace.kind(read.path) and _is_printed_credential(read, context):
        return f"This reveals {shown(read.path, context)}, which holds a credential."
    return None


def _searched_folder(read: Read, context: Context) -> Objection | None:
    path = searches.secret_found_below(read, context) if read.recursive else None
    if not (path and _gets_out(read, context, reaches_agent, printing.prints_values)):
        return None
    advice = "Print only the names of the files (`grep -rl`), or leave that file out."
    return Objection(f"This search prints a secret from {shown(path, context)}.", advice=advice)


def _is_printed_credential(read: Read, context: Context) -> bool:
    if not _gets_out(read, context, reaches_agent, printing.prints):
        return False
    credentials = private_credentials(read.path, context)
    if not credentials or searches.passes_over(credentials, read, context):
        return False
    hides_values = not _gets_out(read, context, reaches_agent, printing.prints_values)
    return not (hides_values and is_one_value_a_line(read, context))


def _variable(name: str | None, effect: Effect, context: Context) -> Objection | None:
    if name and _gets_out(effect, context, reaches_agent, printing.prints):
        return Objection(f"This prints ${name}, which is a credential.", advice=_CHECK_IT)
    if name in (context.workspace.variables or ()) and context.sink(effect, _echoes_headers):
        advice = "Leave out `-v`, and use `-i` to see the headers of the reply."
        return Objection(f"A verbose `curl` prints ${name}, which is a credential.", advice=advice)
    return None


def _echoes_headers(effect: Effect) -> bool:
    options = effect.command[1:] if effect.command[:1] == ("curl",) else ()
    return any(re.fullmatch(r"--verbose|-[sSfLki]*v[sSfLkiv]*", word) for word in options)


def _environment(effect: Read | Run, context: Context) -> Objection | None:
    if isinstance(effect, Run) and environment.lists_something_else(effect, context):
        return None
    names = environment.credential_names(context)
    through: Test
    if names is None:
        through, held = printing.prints_likely_credentials, "the secrets that it loads"
    else:
        through, held = printing.prints_values_of(names), ", ".join(sorted(names)[:3])
    if held and _gets_out(effect, context, reaches_agent, through):
        return Objection(f"This prints the environment, with {held}.", advice=_LIST_NAMES)
    return None


def _may_reveal(run: Run | Outline) -> bool:
    is_about_settings = run.subcommand in (("remote",), ("config",))
    is_printer = run.program in environment.PRINTERS or run.program in environment.TRACERS
    return bool(run.acts) or is_printer or is_about_settings


def _program(run: Run, context: Context) -> Objection | None:
    for act, through in _REVEALING_ACTS.items():
        if act in run.acts and _gets_out(run, context, is_shown_or_copied, through):
            return Objection(f"This `{run.program}` command reveals a secret.", advice=_PASS_IT_ON)
    if traced := environment.traced_secret(run, context):
        advice = "Leave out `-x`, or switch it off with `set +x` around the secret."
        return Objection(f"The shell's trace would print {traced}.", advice=advice)
    store = settings.printed_store(run, context)
    if store and _gets_out(run, context, reaches_agent, printing.prints_likely_credentials):
        return Objection(f"This prints a credential from {store}.")
    if not (inside := environment.container_command(run)):
        return _variable(environment.prints_named_credential(run), run, context)
    lists = environment.lists_container_environment(inside, is_login=run.program == "ssh")
    if lists and _gets_out(run, context, reaches_agent, printing.prints_likely_credentials):
        advice = "Print the one variable that you need by its name, or ask the human."
        return Objection("This prints a container's environment, with its secrets.", advice=advice)
    path = environment.container_secret_file(inside)
    if path and _gets_out(run, context, reaches_agent, printing.prints_likely_credentials):
        return Objection(f"This prints {path} from another machine, which is a secret.")
    return _variable(environment.container_credential(inside), run, context)


@rule(
    "R09:confirm-secret-read",
    on=(Read, Run, Variable),
    decision=Decision.ASK,
    advice="Use it unseen (`source .env`), look for a key (`grep -q NAME .env`), or ask the human.",
    fires=[
        "cat .env",
        "grep KEY .env",
        "base64 < server.pem",
        "cp .env /tmp/copy",
        'key=$(cat api.key); echo "$key"',
        "gh auth token",
        ToolCall("Read", {"file_path": "~/.ssh/id_ed25519"}),
        'echo "$API_TOKEN"',
        Example("env", scene=_SESSION),
        "kubectl exec web -- env",
    ],
    passes=[
        "cat .env.example ~/.ssh/id_ed25519.pub",
        "source .env && npm start",
        "export $(cat .env | xargs)",
        "grep -q KEY .env",
        "cat .env | wc -l",
        "grep -r TODO .",
        "GH_TOKEN=$(gh auth token) ./release.sh",
        "cut -d= -f1 .env",
        Example("env | grep NODE", scene=_SESSION),
        Example("cat .env.development", scene=_SHARED),
    ],
)
@only_if(lambda effect: effect.kind is not Run or _may_reveal(effect))
def confirm_secret_read(effect: Read | Run | Variable, context: Context) -> str | Objection | None:
    """A secret's content would reach the agent or another file. So would a credential in a
    variable, in the environment, in a vault, or in a file that git does not track."""
    if isinstance(effect, Variable):
        return _variable(effect.name, effect, context)
    if isinstance(effect, Run) and not _may_reveal(effect):
        return None
    if environment.lists_environment(effect):
        return _environment(effect, context)
    return _file(effect, context) if isinstance(effect, Read) else _program(effect, context)
