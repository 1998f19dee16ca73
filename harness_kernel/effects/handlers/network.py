"""The roles that use the network: what is sent, and to where."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...model.effect import Effect
from ...model.effects import sources_of
from ...model.urls import host_in, is_url
from ...model.words import UNKNOWN, Stream, Word, derived
from ...programs.arguments import Arguments
from ..machine.invocation import Invocation
from ..machine.ledger import STANDARD_INPUT
from .operands import is_remote

# curl's `@file`, `name@file`, `name=@file` and `name=<file`; HTTPie's `name:=@file`.
_ATTACHMENT = r"""(?:[\w.\[\]-]*(?::?=)?@|[\w.\[\]-]*=<)"?([^;"]+)"""
_AUTH_HEADER = r"(?i)(?=[\w-]*+\s*+:(?!=))[\w-]*?(?:auth|token|key|cookie|secret)"

_SOCKET = r"(?i)tcp://(?:tcp|udp|openssl|ssl|socks|proxy)[46]?(?:-connect)?:(.*)"
_ADDRESS = re.compile(r"[./:@\0]|localhost")


def connect(
    call: Invocation, arguments: Arguments, contents: Sequence[Stream]
) -> tuple[Effect, ...]:
    """Record a network program's fetches, and return them."""
    if not (arguments.program.network or "url" in arguments.roles):
        return ()
    recorder, roles = call.recorder, arguments.roles
    urls = [*roles.get("url", ()), *roles.get("download", ())]
    urls += (derived(host, f"tcp://{host}") for host in roles.get("host", ()))
    if "source" in roles:
        ends = (*roles["source"], *roles.get("target", ()), *roles.get("mirror", ()))
        urls += (word for word in ends if is_remote(word, arguments))
        if not urls and not (arguments.program.names == "scp" and UNKNOWN in ends[-1]):
            return ()

    items = (*roles.get("header", ()), *roles.get("data", ()))
    logins = [*roles.get("auth", ()), *(item for item in items if re.match(_AUTH_HEADER, item))]
    sent = [*contents, call.frame.stdin]
    for item in items:
        if (match := re.match(_ATTACHMENT, item)) and match[1] not in STANDARD_INPUT:
            sent.append(recorder.read(derived(item, match[1])))
    # An option's value shares its `sources` tuple with the argument that it was cut from.
    logging_in = {id(login.sources) for login in logins}
    others = sources_of((*sent, *(w for w in call.argv if id(w.sources) not in logging_in)))

    method, body = _request(arguments, sent)
    hosts = _hosts(urls, arguments)
    fetches = [
        recorder.fetch(url, others, method=method, body=body, host=host)
        for url, host in zip(urls or [Word(UNKNOWN, call.argv[0].span)], hosts, strict=True)
    ]
    if credentials := sources_of(logins):
        url = derived(logins[0], fetches[0].url)
        recorder.fetch(url, credentials, credential=True, host=hosts[0])
    return tuple(fetches)


def _hosts(urls: Sequence[Word], arguments: Arguments) -> list[str]:
    """Return the host of each URL, or with no URL, of the one fetch that stands for any."""
    if not urls:
        return [UNKNOWN if arguments.given("input-file config") else ""]
    if arguments.subcommand[:1] == ("api",):  # a path on the forge's own server
        return [host_in(url) if is_url(url) else "" for url in urls]
    if arguments.root.names == "socat":
        sockets = (re.match(_SOCKET, url) for url in urls)
        return [host_in(socket[1]) if socket else "" for socket in sockets]
    has_verbs = bool(arguments.root.verbs)  # its operand may be a path, or `owner/name`
    # Beside a real address, a plain word is a record's type or an unknown option's value.
    has_address = any(map(_ADDRESS.search, urls))
    return [
        host_in(url, bare=not has_verbs) if _ADDRESS.search(url) or not has_address else ""
        for url in urls
    ]


def _request(arguments: Arguments, sent: Sequence[Stream]) -> tuple[str, str]:
    """Return the method of an HTTP client's request, and the text that it carries."""
    roles = arguments.roles
    items = (*roles.get("data", ()), *roles.get("body", ()))
    implied = "POST" if items and "get" not in arguments.options else "GET"
    method = roles["method"][-1].upper() if "method" in roles else implied
    for header in roles.get("header", ()):
        name, _, value = header.upper().partition(":")
        method = value.strip() if name == "X-HTTP-METHOD-OVERRIDE" else method
    texts = (*items, *(stream.text for stream in sent if stream.text.strip(UNKNOWN)))
    return method, "" if method == "GET" else "\n".join(texts)
