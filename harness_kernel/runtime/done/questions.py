"""Whether an agent ended its turn with a question to the human."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...dialects.payloads import has_marks, text_at
from ...dialects.protocol import Protocol
from ...model.call import values_at
from ...ports.processes import tail

_TRANSCRIPT_BYTES = 256 * 1024
_ENDING = 4_000
#: How the lines of hosts' transcripts mark the agent's messages, and where their text is.
_BY_THE_AGENT = "type=assistant|type=assistant.message|role=assistant"
_TEXT = "data.content|message.content[].text"

_CODE = r"(?s)```.*?```|`[^`\n]*`|\w{2,9}://\S*[\w/]"
_LIST_ITEM = r"\s*(?:[-*+\u2022|]|\**\(?(?:\d+|[A-Za-z])[.)]|\**(?i:option) \w+\b)|\s+\S"
#: A mark that ends a sentence, which that of `a?.b`, `x ? y : z` or a quoted question does not.
_QUESTION_MARK = r"(?<![\s(?])\?[?!]*(?=[*_)\]]*(?:\s|\Z))|\s\?\s*\Z|[\uff1f\u061f]"
#: Words by which a text leaves the next step to its reader.
_WAITS = (
    r"(?i)\b(?:let me know|tell me|please|you|your|if (?:so|not|yes)|otherwise|wait(?:ing)?"
    r"|I(?:'d|'ll|\u2019d|\u2019ll| can| could| will| would| need| recommend| suggest))\b"
)
_ASKS_OUTRIGHT = (
    r"(?i)\bplease (?:confirm|choose|clarify|advise|decide|pick)\b"
    r"|\b(?:let me know|tell me) (?:which|whether)\b|(?:ますか|ですか|でしょうか)。"
)
#: A closing courtesy says that the work is done, and waits for nothing.
_COURTESY = (
    r"(?im)(?:^|(?<=[.!?] ))[*_]*"
    r"(?:(?:is there|do you (?:need|have)|need|would you like|can I help(?: you)? with) )?"
    r"(?:anything else|any (?:other |further |more )?questions)"
    r"(?: (?:I can|you(?:'d|\u2019d| would) like|you need|you want)[\w ]{0,40})?\?[*_]*"
)


def last_message(payload: Mapping[str, Any], host: Protocol) -> str:
    """Return the agent's last words, from the payload or else from the transcript that it names."""
    if text := text_at(payload, host.payload.last_message):
        return text
    transcript = Path(text_at(payload, host.payload.transcript) or "")
    with suppress(OSError, ValueError):
        lines = tail(transcript, _TRANSCRIPT_BYTES).split("\n") if transcript.is_file() else []
        return next(filter(None, map(_agents_words, reversed(lines))), "")
    return ""


def _agents_words(line: str) -> str:
    with suppress(ValueError, RecursionError):
        if has_marks(entry := json.loads(line), _BY_THE_AGENT):
            return "\n".join(text for text, _ in values_at(entry, _TEXT) if isinstance(text, str))
    return ""


def asks_the_human(message: str) -> bool:
    """Tell whether the text ends with a question. Choices, or an offer to go on, may follow it."""
    ending = re.sub(_CODE, "code", message)[-_ENDING:]
    lines = re.sub(_COURTESY, "", ending).splitlines()
    lines = [line for line in lines if line.strip() and not line.startswith("#")]
    for line in reversed(lines):
        *questions, rest = re.split(_QUESTION_MARK, line)
        if questions:
            return not re.search(r"\w", rest) or _leaves_it_open(rest)
        if re.search(_ASKS_OUTRIGHT, line):
            return True
        if not (re.match(_LIST_ITEM, line) or _leaves_it_open(line)):
            return False
    return False


def _leaves_it_open(text: str) -> bool:
    """Tell whether what follows a question awaits the answer, and does not give it."""
    is_aside = re.fullmatch(r"\W*[(\[].*[)\]]\W*|.*:\W*", text)
    return bool(is_aside or re.search(_WAITS, text))
