"""Decisions that no default may make.

The agent writes the request, so it is not asked to declare the subject: the words decide. A false
match costs only a `human_required`.
"""

import re

from .questions import Question, folded
from .request import Request

_ACCEPTS = "accept|adopt|apply|confirm|continue|execute|implement|ok|okay|proceed|reject|run|start"
_SUBJECTS = {
    "a .env file": r"\.env(rc)?\b|dotenv|\b(env|environment)( variables?| vars?)? files?\b"
    r"|\b(create|write|generate) env\b|(環境変数|env ?)ファイル",
    "risk": r"\brisk|\bdanger|\bblast radius|リスク|危険",
    "scope": r"\b(de|re)?scop(e|ing)|スコープ|範囲",
    "merge policy": r"\b(auto)?merg(e|ing)|\bsquash|\brebas(e|ing)|\bfast forward|マージ",
    "an approval": r"approv|\bsign(ed)? ?off\b|\bgo ahead\b|\bgreen ?light|\bauthori[sz]e|\blgtm\b"
    rf"|\b(may|shall|can|should) (i|we) (proceed|continue)\b|\brequest changes\b|承認|許可"
    rf"|\b({_ACCEPTS})\b.{{0,40}}\bplan\b|\bplan\b.{{0,40}}\b({_ACCEPTS})\b",
}


def reserved_subject(request: Request, question: Question) -> str | None:
    """The subject that keeps a question for the human, if it touches one."""
    texts = [request.title, request.context, question.id, question.target, question.title]
    texts += question.description, *(question.default.values if question.default else ())
    for option in question.options:
        texts += option.title, option.description
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(filter(None, texts)))
    words = re.sub(r"[\s_-]+", " ", folded(words))
    # ASCII, so that a word ends where Japanese text begins.
    found = (name for name, pattern in _SUBJECTS.items() if re.search(pattern, words, re.ASCII))
    return next(found, None)
