"""Finds the web requests that delete something on another machine."""

import re

from ..model.effects import Fetch

_HOST = r"(?:[\w+]+://)?(?:[^/?#]*@)?(\[[^\]]*\]|[^/:?#]*)"
_LOCAL = (
    r"(?i)(?:[\w.-]+\.)?localhost|127(?:\.\d+){1,3}|0\.0\.0\.0|\[::1?\]|host\.docker\.internal"
    r"|[\w.-]+\.test"
)
_VERBS = "delete|destroy|drop|purge|truncate|wipe"
#: A field of a GraphQL mutation, such as `deleteVolume(` or `volumeDelete(`.
_MUTATION = r"\bmutation\b"
_FIELD = rf"(?i)[{{}}:)](?:\s|\\[nt])*+(?=\w*?(?:{_VERBS}))\w++\s*+[({{]"
#: Some APIs take a POST to a path such as `_delete_by_query` or `chat.delete`.
_ACTION = r"(?i)[/.:_](?:bulk|batch)?[-_]?(?:delete|destroy|purge)(?:[-_]\w+|all|many)?/?\Z"
_SQL = (
    r'(?i)(?:\A|"(?:query|sql)"\s*:\s*")\s*'
    r'(?:(?:drop\s+(?:table|database|schema)|truncate)\s|delete\s+from\s+[\w.]+\s*(?:[;"]|\Z))'
)


def _is_easily_put_back(url: str) -> bool:
    """Whether it is only a mark on a forge's issue or pull request."""
    marks = r"/(?:issues|pulls)/[^?#]*/(?:labels|assignees|requested_reviewers|reactions)\b"
    return re.search(marks, url[:500]) is not None


def is_local(url: str) -> bool:
    """Whether the URL's host is this machine. An unknown host is not."""
    host = re.match(_HOST, url)
    return bool(host and re.fullmatch(_LOCAL, host[1]))


def deletes_remotely(fetch: Fetch) -> bool:
    """Whether the request says, by its method, its path or its body, that it deletes something."""
    # A number is the value of an option that the client's row lacks.
    if fetch.method == "GET" or is_local(fetch.url) or fetch.url.isdecimal():
        return False
    if fetch.method == "DELETE":
        return not _is_easily_put_back(fetch.url)
    if re.search(_ACTION, fetch.url.partition("?")[0][-200:]):
        return True
    if mutation := re.search(_MUTATION, fetch.body):
        return re.compile(_FIELD).search(fetch.body, mutation.end()) is not None
    return re.search(_SQL, fetch.body) is not None
