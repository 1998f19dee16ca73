"""The scripted model, and the HTTP server in front of it."""

import json
import socket
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, repeat
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from . import recipes
from .script import Call, Request, Say, Step
from .wires import WIRES

#: A hook that never lets the turn end would otherwise cost a test its whole timeout.
_SPARE_TURNS = 20


class Model:
    """Answers each request with the next step of a script, and then with "Done."."""

    def __init__(self, script: Iterable[Step], folder: Path) -> None:
        self.requests: list[Request] = []
        #: What a step or a wire raised in a server thread, for the test's thread to raise again.
        self.errors: list[BaseException] = []
        self._steps = chain(script, repeat(Say("Done."), _SPARE_TURNS))
        self._folder = folder
        self._calls: list[str] = []
        self._lock = threading.Lock()

    @property
    def results(self) -> tuple[str | None, ...]:
        """For each call made, the result as the model first saw it, if it ever did."""
        seen = {id: text for each in reversed(self.requests) for id, text in each.results.items()}
        return tuple(seen.get(id) for id in self._calls)

    def answer(self, path: str, payload: bytes) -> str | None:
        """The event stream for a request to `/HOST/...`, or None if it asks for something else."""
        host = path.split("/")[1]
        recipe = recipes.load().get(host)
        if recipe is None or not path.endswith((wire := WIRES[recipe.wire]).endpoint):
            return None
        body = json.loads(payload)
        tools, prompts = tuple(wire.tools(body)), tuple(wire.prompts(body))
        request = Request(host, tools, prompts, dict(wire.results(body)), body)
        id = f"call_{uuid.uuid4().hex[:16]}"  # a resumed session holds the ids of earlier runs
        with self._lock:
            self.requests.append(request)
            if (step := next(self._steps, None)) is None:
                pytest.fail(f"{host} asked the model {_SPARE_TURNS} times past the script's end")
            move = recipe.spell(step(request) if callable(step) else step, self._folder)
            if isinstance(move, Call):
                self._calls.append(id)
        return "".join(wire.reply(move, id))

    @contextmanager
    def serving(self, listener: socket.socket) -> Iterator[None]:
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                payload = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                try:
                    stream = model.answer(urlsplit(self.path).path, payload)
                except BaseException as error:  # `pytest.fail` raises no `Exception`
                    model.errors.append(error)
                    stream = None
                if stream is None:
                    self.send_error(HTTPStatus.BAD_REQUEST)  # which no CLI tries again
                    return
                self.send_response(HTTPStatus.OK)
                self.send_header("Content-Type", "text/event-stream")
                self.send_header("Content-Length", str(len(stream.encode())))
                self.end_headers()
                self.wfile.write(stream.encode())

            def handle(self) -> None:
                with suppress(ConnectionError):  # a CLI that stops its turn hangs up
                    super().handle()

            def log_message(self, format: str, *args: object) -> None:
                pass

        with ThreadingHTTPServer(
            listener.getsockname(), Handler, bind_and_activate=False
        ) as server:
            server.socket.close()
            server.socket = listener
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            try:
                yield
            finally:
                server.shutdown()
