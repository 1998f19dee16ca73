"""What Python and Node code sends to a database, through a driver or a project's own module."""

import re
from collections.abc import Sequence, Set
from functools import cached_property

from ....model.effects import QueryLanguage
from ....model.words import UNKNOWN, Stream, Word, is_known
from ...machine.ledger import Recorder
from ..queries import record_query
from .reader import Value

#: The modules, as they start a dotted name.
_DRIVERS = (
    r"psycopg2?|asyncpg|pymysql|MySQLdb|mysql2?|pyodbc|sqlalchemy|pg|(?:better-)?sqlite3"
    r"|@prisma|pymongo|mongodb|mongoose|(?:io)?redis|duckdb|postgres|drizzle-orm|@neondatabase"
)
#: Code that has none of these sends nothing that can be seen.
SIGNS = (
    rf"(?<!\w)(?:{_DRIVERS})\b|drop_all|[dD]elete_?[mM]any|\.delete\(\)|\.sync\("
    r"|(?i:\b(?:drop|truncate|delete|update)\s)"
)
_OF_A_DRIVER = re.compile(rf"(?:{_DRIVERS})(?:\.|\Z)")
#: One that only ends another name, as in `django.db.backends.sqlite3`, starts none.
_DRIVER = rf"(?<!\w)(?<!\w\.)(?:{_DRIVERS})\b"
#: A server sends its queries only when asked to, and a test has a database of its own.
_NO_ONE_OFF = (
    r"\.listen\(|Flask\(|FastAPI\(|unittest|pytest|TestCase|node:test|:memory:|settings\.configure"
    r"|test_sqlite"
)
_CONNECTS = (
    *("sqlite3.connect", "sqlite3.Database", "better-sqlite3", "duckdb.connect"),
    "sqlalchemy.create_engine",
)
_TAKES_SQL = (
    "execute executescript exec query run prepare raw sql $executeRaw $executeRawUnsafe postgres"
).split()
#: What is given to a `run` or a `query` of unknown origin must be plainly SQL.
_PLAINLY_SQL = (
    r"(?i)\s*+(?:(?:drop|truncate|alter)\s++(?:table|schema|database)\s|delete\s++from\s"
    r"|update\s++\S++\s++set\s|(?-i:TRUNCATE)\s)"
)
#: Methods that empty something when they are given no condition, each as its client would say it.
_WIPES: dict[str, tuple[QueryLanguage, str]] = {
    **dict.fromkeys(("deleteMany", "delete_many"), ("mongo", "db.rows.deleteMany({})")),
    **dict.fromkeys(("flushall", "flushdb", "flushAll", "flushDb"), ("redis", "flushdb")),
    "dropDatabase": ("mongo", "db.dropDatabase()"),
}
#: The same of an ORM, by how the dotted name ends.
_ORM_WIPES = {
    ".drop_all": "DROP TABLE",
    ".objects.all.delete": "DELETE FROM",
    ".query.delete": "DELETE FROM",
}
_SYNC = ".sync"  # Sequelize's
#: How the dotted name of each call that may have an effect ends.
_METHODS = frozenset(
    name.rpartition(".")[2] for name in (*_CONNECTS, *_TAKES_SQL, *_WIPES, *_ORM_WIPES, _SYNC)
)
#: A statement that ends in unknown text may have its `WHERE` there.
_UNFINISHED = rf"(?is)\s*+(?:UPDATE\s.*|DELETE\s++FROM\s++\S++\s.*){UNKNOWN}\s*+"


class Databases:
    """Follows the connections of one script."""

    def __init__(self, code: str) -> None:
        self._code = code
        #: The file of the latest connection: "" for a server, and None if it holds nothing yet.
        self._file: str | None = ""

    @cached_property
    def _is_one_off(self) -> bool:
        return not re.search(_NO_ONE_OFF, self._code)

    def may_be_reached(self, words: Set[str]) -> bool:
        """Whether Python with these words could make a call that it `takes`, and that acts."""
        if words.isdisjoint(_METHODS):
            return False
        return "drop_all" in words or self._is_one_off or bool(re.search(_DRIVER, self._code))

    def takes(self, name: str) -> bool:
        """Whether the call of a dotted name may reach a database."""
        if name.endswith(".drop_all") or _OF_A_DRIVER.match(name):
            return True
        method = name.rpartition(".")[2]
        is_telling = method in _TAKES_SQL or method in _WIPES
        return (is_telling or name.endswith((*_ORM_WIPES, _SYNC))) and self._is_one_off

    def call(self, recorder: Recorder, name: str, items: Sequence[Value], text: Stream) -> None:
        """Record the query that a call sends, if any. `text` is its first argument."""
        method = name.rpartition(".")[2]
        if verb := _orm_wipe(name, items):
            self._send(recorder, "sql", Stream(f"{verb} {UNKNOWN}", (), text.span))
        elif name in _CONNECTS:
            self._connect(recorder, name, text.text)
        elif method in _TAKES_SQL and not re.fullmatch(_UNFINISHED, text.text):
            if _OF_A_DRIVER.match(name) or re.match(_PLAINLY_SQL, text.text):
                self._send(recorder, "sql", text)
        elif method in _WIPES and all(map(_is_empty, items)):
            language, query = _WIPES[method]
            self._send(recorder, language, Stream(query, (), text.span))

    def _connect(self, recorder: Recorder, name: str, address: str) -> None:
        if name.startswith("sqlalchemy") and not address.startswith("sqlite:"):
            self._file = ""
            return
        file = Word(re.sub("^sqlite:///?", "", address) or ".")
        path, kind = recorder.resolve(file)
        if kind == "file":
            recorder.read(file, shown=True)
        self._file = path if kind == "file" and is_known(path) else None

    def _send(self, recorder: Recorder, language: QueryLanguage, text: Stream) -> None:
        if self._file is not None:
            record_query(recorder, language, text, self._file)


def _orm_wipe(name: str, items: Sequence[Value]) -> str | None:
    if name.endswith(_SYNC):
        is_forced = any(item.fields.get("force", Value()).name == "true" for item in items[:1])
        return "DROP TABLE" if is_forced else None
    return next((verb for ending, verb in _ORM_WIPES.items() if name.endswith(ending)), None)


def _is_empty(value: Value) -> bool:
    return not (value.name or value.fields or value.items or value.text.strip(UNKNOWN))
