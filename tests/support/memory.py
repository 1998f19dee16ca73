"""A loopback server that speaks harness-mem's documented shapes."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        daemon = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        daemon.requests.append((self.path, body, self.headers["Authorization"]))
        if daemon.misbehave:
            return daemon.misbehave(self)
        status, items = self.route(body)
        reply = {"ok": items is not None, "source": "core", "items": items or [], "meta": {}}
        return self.send(status, json.dumps(reply).encode())

    def route(self, body):
        daemon = self.server
        if self.path == "/v1/search":
            found = [
                {"id": f"obs_{number}", "scores": {"final": 1.0}, **event["payload"]}
                for number, event in enumerate(daemon.events)
                if event["project"] == body["project"]
                and any(word in event["payload"]["content"] for word in body["query"].split())
            ]
            return (200, found[: body.get("limit", 20)]) if body["query"].strip() else (400, None)
        if daemon.token and self.headers["Authorization"] != f"Bearer {daemon.token}":
            return 401, None
        if self.path == "/v1/events/record":
            event = body["event"]
            if not all(map(event.get, ("platform", "project", "session_id", "event_type"))):
                return 200, None
            daemon.events.append(event)
            return 200, [{"id": "obs", **event}]
        if self.path == "/v1/sessions/finalize" and body.get("session_id"):
            return 200, [{"session_id": body["session_id"], "summary": ""}]
        return 404, None

    def send(self, status, content, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass


@contextmanager
def memory_daemon(token=None):
    """Has `url`, `requests` and `events`. Set `misbehave` to a function of the handler."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as daemon:
        daemon.url = f"http://127.0.0.1:{daemon.server_port}"
        daemon.token, daemon.misbehave, daemon.requests, daemon.events = token, None, [], []
        daemon.handle_error = lambda *args: None  # a client that hangs up is part of the test
        Thread(target=daemon.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield daemon
        finally:
            daemon.shutdown()
