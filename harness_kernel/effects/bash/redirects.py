"""Redirections: where a command's input comes from and where its output goes."""

from collections.abc import Sequence

from ...model.effects import sources_of
from ...model.words import UNKNOWN, Stream, Word, derived
from ...shell.syntax import Redirect
from ..machine.frame import NO_INPUT, Frame, Sink
from ..machine.ledger import STANDARD_INPUT, Recorder
from .expansion import Expander

_SOCKETS = ("/dev/tcp/", "/dev/udp/")
_DESCRIPTOR_FILES = {"/dev/stdout": "1", "/dev/fd/1": "1", "/dev/stderr": "2", "/dev/fd/2": "2"}


class Redirection:
    """The redirections of one command: use `frame` to run it, and then `close`."""

    def __init__(
        self, redirects: Sequence[Redirect], expander: Expander, frame: Frame, recorder: Recorder
    ) -> None:
        self._recorder = recorder
        self._files: list[tuple[Word, Sink, bool]] = []
        self._inputs = {"0": frame.stdin}
        self._outputs = {"1": frame.stdout}
        for redirect in redirects:
            operator = redirect.operator
            descriptor = redirect.descriptor or ("0" if operator[0] == "<" else "1")
            if operator.startswith("<<"):
                word = expander.text(redirect.target)
                text = word + "\n" if operator == "<<<" else word
                self._inputs[descriptor] = Stream(text, word.sources, word.span)
            else:
                for word in expander.words(redirect.target):
                    self._open(descriptor, operator, word)
        self.frame = frame.connected(self._inputs["0"], self._outputs["1"])

    def _open(self, descriptor: str, operator: str, word: Word) -> None:
        if operator.endswith("&") and (word.rstrip("-") or "0").isdigit():
            self._duplicate(descriptor, word.rstrip("-"))
        elif word in _DESCRIPTOR_FILES:
            self._duplicate(descriptor, _DESCRIPTOR_FILES[word])
        elif operator == "<" and word in STANDARD_INPUT[1:]:
            self._duplicate(descriptor, "0")
        else:
            if word.startswith(_SOCKETS):
                socket = Stream(UNKNOWN, (self._recorder.fetch(_socket_url(word)),), word.span)
                self._inputs[descriptor] = self._recorder.ledger.sockets[descriptor] = socket
            elif operator[0] == "<":
                self._inputs[descriptor] = self._recorder.read(word)
            if operator != "<":
                sink = self._outputs[descriptor] = Sink(
                    "nowhere" if word == "/dev/null" else "file"
                )
                self._files.append((word, sink, operator.endswith(">>")))

    def _duplicate(self, descriptor: str, original: str) -> None:
        """A descriptor that this command did not open may be a socket that `exec` opened."""
        socket = self._recorder.ledger.sockets.get(original)
        self._inputs[descriptor] = self._inputs.get(original) or socket or NO_INPUT
        if original in self._outputs:
            self._outputs[descriptor] = self._outputs[original]
        elif socket and original not in ("0", "2"):
            self._outputs[descriptor] = Sink("file")
            self._files.append((Word(_SOCKETS[0] + UNKNOWN), self._outputs[descriptor], False))
        else:
            self._outputs[descriptor] = Sink("agent" if original else "nowhere")

    def close(self) -> None:
        for word, sink, append in self._files:
            content = sink.stream()
            if not word.startswith(_SOCKETS):
                self._recorder.write(word, content, append=append)
            elif content.sources:
                self._recorder.fetch(_socket_url(word), sources_of((content, word)))


def _socket_url(device: Word) -> Word:
    return derived(device, "tcp://" + device[len(_SOCKETS[0]) :].replace("/", ":"))
