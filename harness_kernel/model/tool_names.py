"""What the name of a tool says that it does."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from .host import Host


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: Verbs that see a file's name at most, or only keep or discuss what they are told.
LISTING = word_set("list ls tree stat exists info glob count watch index status resolve")
MENTIONING = word_set(
    """explain describe lookup suggest lint validate remember memorize record log note annotate ask
    think estimate"""
)
SEARCHING = word_set("search grep find rg scan")
_LOOKING = LISTING | MENTIONING | SEARCHING
_LOOKING |= word_set(
    """get read fetch view show cat head tail query select retrieve inspect check verify analyze
    analyse preview diff compare browse load open parse extract summarize download export wait poll
    is has can recall simulate plan review detect monitor track"""
)
EDITING = word_set("write edit replace insert append prepend overwrite patch modify rewrite mkdir")
_CHANGING = EDITING | word_set(
    """update set add save store put upsert rename move copy upload import register enable disable
    assign mark draft generate restore undo configure comment attach close cancel stop"""
)
#: These say little until the next words do: `create_refund`, `run_deploy`.
_AUXILIARY = word_set(
    """create make new trigger run execute exec start do perform request submit confirm process
    initiate place apply capture accept schedule"""
)

_ACT_OF_VERB = {
    verb: act
    for act, verbs in {
        "destroys": "delete del destroy drop remove rm rmdir purge wipe erase truncate trash prune "
        "uninstall teardown deprovision nuke unpublish revoke flushall flushdb",
        "merges": "merge",
        "pushes": "push",
        "deploys": "deploy redeploy rollback",
        "publishes": "publish",
        "pays": "pay refund purchase buy sell withdraw payout",
        "sends": "send sendmail tweet retweet",
    }.items()
    for verb in verbs.split()
}
_MONEY = "fund money token payment card customer eth usdc asset stripe paypal bank wallet"
#: Verbs that act only on some things: each entry is an act, its verbs, and those things.
_PHRASES = tuple(
    (act, word_set(verbs), word_set(things))
    for act, verbs, things in (
        ("destroys", "clear reset flush empty", "database db table collection bucket graph index"),
        ("destroys", "reset", "supabase neon"),
        ("destroys", "terminate", "instance vm cluster server"),
        ("deploys", "apply", "terraform tofu pulumi"),
        ("deploys", "promote", "deployment production prod release"),
        ("pays", "transfer charge", _MONEY),
        ("pays", "place", "order"),
        ("pays", "broadcast", "transaction"),
        ("pays", "cancel", "subscription"),
        ("sends", "post", "message tweet status slack channel"),
        ("sends", "reply forward", "email mail gmail message slack tweet"),
    )
)
#: What an auxiliary verb does with the last word of the name.
_ACT_OF_THING = {
    thing: act
    for act, things in {
        "deploys": "deployment",
        "publishes": "release",
        "pays": "payment charge transfer trade",
        "destroys": "deletion",
    }.items()
    for thing in things.split()
}
#: What a verb may be applied to with no harm done.
_HARMLESS_THINGS = {
    "remove": word_set(
        """label tag assignee reviewer reaction watcher dependency dep link relation subtask
        background duplicate import filter highlight star bookmark"""
    ),
    "destroys": word_set("breakpoint logpoint line symbol text cell selection shadow"),
    "merges": word_set("pdf cell video audio image document file json csv table base conflict"),
    "sends": word_set("key keystroke input stdin command signal"),
}
#: With one of these in the name, what is sent goes to a program and not to a person.
_MACHINES = word_set("terminal tmux iterm serial http rest android adb simulator debugger")
#: A name may start with one of these as the thing, and end with the verb: `note_delete`.
_NOUNS_TOO = word_set(
    """list index log note record query view review plan comment draft search monitor track store
    schedule request process post status export import upload"""
)
#: After a verb that is a noun too, these make the name a question: `deploy_status`.
_NOUN_VERBS = word_set("merge deploy rollback refund purchase payout trash tweet publish")
_QUESTIONS = word_set(
    "list get status log info history detail preview check search read reader view show"
)
BROWSERS = word_set("browser playwright puppeteer selenium chrome devtool webdriver stagehand drag")
_VERBS = _LOOKING | _CHANGING | _AUXILIARY | _ACT_OF_VERB.keys()
_VERBS |= {verb for _, verbs, _ in _PHRASES for verb in verbs}
_AFTER_THE_THING = word_set("from to in of by at for write")
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
_MAX_NAME = 300


def words_of(name: str) -> tuple[str, ...]:
    """Return the words of a name in any style, in small letters and in the singular."""
    return tuple(_singular(word.lower()) for word in re.findall(_WORD, name[-_MAX_NAME:]))


def _singular(word: str) -> str:
    if len(word) <= 3 or word.endswith(("ss", "us", "is")) or word in ("exists", "news"):
        return word
    return f"{word[:-3]}y" if word.endswith("ies") else word.removesuffix("s")


class ToolName(NamedTuple):
    """A tool's name in its two parts. The server is "" where the name gives none."""

    server: str
    tool: str
    #: The words of `tool`, after those of an argument that chooses among its actions.
    words: tuple[str, ...]

    @classmethod
    def on(cls, host: Host, name: str) -> "ToolName":
        server, tool = _split(host, name)
        words = words_of(tool)
        if words and not server and name.startswith("mcp__"):
            words = (*_unglued(words[0]), *words[1:])
        return cls(server, tool, words)

    @property
    def verb(self) -> str:
        """The first word that is a known verb, or ""."""
        return next((word for word in self._plain_words if word in _VERBS), "")

    @property
    def only_looks(self) -> bool:
        return self.verb in _LOOKING

    def says(self, words: frozenset[str]) -> bool:
        """Whether the server's name or the tool's has one of the words."""
        return not words.isdisjoint((*words_of(self.server), *self.words))

    @property
    def acts(self) -> tuple[str, ...]:
        """What it does that no argument shows, in the terms of `Run.acts`."""
        if self.says(BROWSERS):
            return ()
        clauses = re.split(r" (?:and|or|then) ", " ".join(self._plain_words))
        acts = (_act_of(clause.split(), words_of(self.server)) for clause in clauses)
        return tuple(dict.fromkeys(filter(None, acts)))

    @property
    def _plain_words(self) -> Sequence[str]:
        """With each thing as one word, since "merge request" has no verb in it."""
        text = re.sub(r"\b(?:(?:pull|merge) request|mr)\b", "pr", " ".join(self.words))
        return text.replace("sub issue", "subtask").split()


def _act_of(words: Sequence[str], server: Sequence[str]) -> str | None:
    at = next((index for index, word in enumerate(words) if word in _VERBS), None)
    if at is None:
        return None
    if words[at] in _NOUNS_TOO:
        at = next(
            (words.index(w) for w in ("delete", "destroy", "remove", "send") if w in words), at
        )
    verb, rest = words[at], words[at + 1 :]
    if verb in _NOUN_VERBS and rest and rest[-1] in _QUESTIONS:
        return None
    if act := _ACT_OF_VERB.get(verb):
        return None if _is_harmless(verb, rest or words[:at], (*server, *words)) else act
    for act, verbs, things in _PHRASES:
        if verb in verbs and not things.isdisjoint((*server, *words)):
            return act
    if verb in ("create", "update") and rest[-1:] == ["file"] and "github" in (*server, *words):
        return "pushes"
    if verb in ("add", "create") and words[-1] == "message" and _is_chat((*server, *words)):
        return "sends"
    return _act_after_auxiliary(verb, rest, (*server, *words[:at])) if verb in _AUXILIARY else None


def _is_harmless(verb: str, following: Sequence[str], name: Sequence[str]) -> bool:
    """The verb's thing is the last word before any "from": `remove_label_from_issue`."""
    act = _ACT_OF_VERB[verb]
    if act == "sends" and not _MACHINES.isdisjoint(name):
        return True
    things = list(takewhile(lambda word: word not in _AFTER_THE_THING, following))
    return any(things and things[-1] in _HARMLESS_THINGS.get(key, ()) for key in (act, verb))


def _act_after_auxiliary(verb: str, rest: Sequence[str], before: Sequence[str]) -> str | None:
    thing = (rest or before or [""])[-1]
    if thing == "pr":
        return {"create": "opens", "new": "opens", "accept": "merges"}.get(verb)
    if ("payment", "intent") in pairwise(rest) and verb in ("confirm", "capture"):
        return "pays"
    is_only_defined = verb in ("create", "make", "new") and thing in ("merge", "drop", "delete")
    if thing in _ACT_OF_VERB and not is_only_defined:
        return _ACT_OF_VERB[thing]
    return _ACT_OF_THING.get(thing)


def _is_chat(words: Sequence[str]) -> bool:
    return not {"slack", "discord", "telegram", "whatsapp", "sms", "twilio"}.isdisjoint(words)


def _unglued(word: str) -> tuple[str, ...]:
    """Codex has written a server and a tool with nothing between them: `mcp__githubget_me`."""
    verbs = [verb for verb in _VERBS if word.endswith(verb) and (len(verb) > 3 or verb == "get")]
    verb = max(verbs, key=len, default=word)
    return (word,) if verb == word else (word.removesuffix(verb), verb)


def _split(host: Host, name: str) -> tuple[str, str]:
    """Where one sign both joins words and ends the server's name, this is a guess."""
    template = "mcp__{server}__{tool}" if name.startswith("mcp__") else host.mcp
    prefix, has_server, rest = template.removesuffix("{tool}").partition("{server}")
    if not name.startswith(prefix):
        return "", name
    name = name.removeprefix(prefix)
    if not has_server or not rest or rest not in name:
        return "", name
    if rest == "__":
        server, _, tool = name.partition(rest)
        return server, tool
    parts = name.split(rest, 20)
    if not prefix and parts[0] in _VERBS and _VERBS.isdisjoint(words_of(" ".join(parts[1:]))):
        return "", name
    end = 1
    if rest == "-":
        starts = (i for i, part in enumerate(parts) if i and ("_" in part or part in _VERBS))
        end = max(end, next(starts, end))
        # In `brave-search-brave_web_search` the verb is the server's.
        end = next((i for i, part in enumerate(parts) if i and "_" in part), end)
    return rest.join(parts[:end]), rest.join(parts[end:])
