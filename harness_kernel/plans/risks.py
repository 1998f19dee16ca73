"""What makes work non-trivial, and which steps would read a secret. Both go by wording."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from .markdown import fold
from .statements import Statement
from .tasks import Task

_CHANGES = {
    "behaviour": r"behaviou?rs?|features?(?!:)|挙動|振る舞い|動作変更|機能",
    "an API": r"apis?|endpoints?|エンドポイント",
    "a data model": r"data[ _-]?models?|schemas?|migrations?|データモデル|スキーマ"
    "|マイグレーション",
    "permissions": r"permissions?|authori[sz]ation|rbac|access control|権限|認可",
    "billing": r"billing|payments?|pricing|invoices?|課金|決済|請求",
    "an integration": r"integrations?(?! tests?)|webhooks?|lane:external|連携",
    "distribution": r"distribution|packaging|publish(?:ing)?|deploy(?:ment)?|lane:release"
    "|配布|デプロイ",
    "security": r"security|auth|authentication|secrets?|credentials?|セキュリティ|認証|脆弱性",
}
_CHANGE = {what: re.compile(rf"(?<![a-z])(?:{how})(?![a-z])") for what, how in _CHANGES.items()}
#: "No API or schema change" names no change. Nor does the reason for skipping a test.
_DENIED = re.compile(
    r"\b(?:no|not|never|without|don't)\b[^.;,\n|]{0,80}|\[tdd:skip[^\]]{0,200}\]"
    r"|[^.;,\n|。、]{0,40}(?:unchanged|なし|ない|不要)"
)
_PATH = re.compile(
    r"(?<![\w./-])(?:[\w.-]{1,80}/){0,20}[a-z_][\w-]{0,80}\."
    r"(?:py|[jt]sx?|go|rs|rb|java|kt|swift|c|h|cpp|cs|php|sh|sql|css|html|md|json|toml|ya?ml)\b"
)
_SEVERAL = re.compile(
    r"(?:several|multiple|many|two|three|[2-9]|\d{2,})\W?(?:agent )?(file|session|task)"
    r"|(file|session|task)s\W{1,3}(?:[2-9]|\d{2,})|複数の?(ファイル|セッション|タスク)"
)
_UNITS = {"ファイル": "file", "セッション": "session", "タスク": "task"}

_SECRET = (
    r"(?:(?<![\w])\.env(?!\w|\.(?:example|sample|template|dist))|\bsecrets?\b|\bcredentials?\b"
    r"|\bid_(?:rsa|ed25519|ecdsa)\b(?!\.pub)|\.(?:pem|netrc|npmrc|p12)\b|\bpasswords?\b"
    r"|\b(?:private|api|access|ssh|signing)[ _-](?:key|token)s?\b|_(?:secret|token|key)\b"
    r"|秘密(?:情報|鍵)|シークレット|認証情報|パスワード|api ?キー)"
)
_READS_A_SECRET = re.compile(
    r"secret-read"
    r"|\b(?:read|cat|print|open|dump|inspect|source|view|show|copy|grep|check|load|fetch|get)"
    rf"(?:s|ing)?\b[^;\n]{{0,40}}?{_SECRET}"
    rf"|{_SECRET}[^。\n]{{0,20}}?(?:読|表示|出力|確認|開[きく]|参照|取得)",
    re.ASCII,
)
_RISK_GATE = re.compile(r"risk[ _-]?gate|リスク ?ゲート")


def why_non_trivial(tasks: Sequence[Task], said: Sequence[Statement]) -> Iterator[str]:
    impact = _asserted(*(statement.value for statement in said if statement.name == "impact"))
    work = _asserted(*(f"{task.title} {task.description} {task.tags}" for task in tasks[:1]))
    deltas = [statement.value for statement in said if statement.name == "Spec delta"]
    if len(tasks) > 1:
        yield f"it spans {len(tasks)} tasks"
    if len(set(_PATH.findall(f"{work} {impact}"))) > 1:
        yield "it spans several files"
    for several in _SEVERAL.finditer(f"{work} {impact}"):
        unit = several[several.lastindex or 0]
        yield f"it spans several {_UNITS.get(unit, unit)}s"
    text = f"{work} {impact} {_asserted(*deltas)}"
    yield from (f"it changes {what}" for what, pattern in _CHANGE.items() if pattern.search(text))
    if deltas:
        yield "it changes the spec"


def reads_a_secret(task: Task) -> bool:
    return bool(_READS_A_SECRET.search(_asserted(task.title, task.description, task.dod)))


def names_a_risk_gate(task: Task) -> bool:
    return bool(_RISK_GATE.search(_asserted(task.raw, task.dod)))


def _asserted(*texts: str) -> str:
    text = unicodedata.normalize("NFC", fold("\n".join(texts))).lower()
    return _DENIED.sub(" ", text)
