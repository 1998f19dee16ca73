"""What the calls of Python and Node do."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from ....model.credentials import is_credential_variable
from ....model.loss.globs import is_glob, known_folder
from ....model.paths import expand_home
from ....model.words import SOME_NAME, UNKNOWN, Stream, Word
from ...machine.frame import NO_INPUT, Sink
from ...machine.invocation import Invocation
from ...machine.ledger import Recorder
from ...machine.scripts import is_in_script, part_of
from .databases import SIGNS, Databases
from .environment import listings
from .inputs import ENVIRONMENT, PARSED, Inputs
from .reader import EITHER, PATH, Reader, Value, one_of, parent_of, sources_in, turns
from .signs import Signs, words_in

_OPEN_FILE = "<file>"
#: Its methods are named as its module's functions are.
_SESSION = re.compile(r"\A(requests|httpx|aiohttp)\.(?:[Ss]ession|(?:Async)?Client(?:Session)?)\b")

#: Calls that do what a shell command would, to their first arguments.
_LIKE_COMMANDS = {
    "rm": "os.remove os.unlink os.rmdir os.removedirs fs.unlink fs.rm fs.rmdir "
    "Path.unlink Path.rmdir Deno.remove",
    "rm -r": "shutil.rmtree fs.remove fs.emptyDir",
    "mkdir": "os.mkdir os.makedirs fs.mkdir Path.mkdir",
    "touch": "Path.touch",
    "truncate": "os.truncate fs.truncate",
    "chmod 0": "os.chmod os.chown fs.chmod fs.chown Path.chmod",
    "mv": "os.rename os.replace shutil.move fs.rename Path.rename Path.replace",
    "cp": "shutil.copy shutil.copy2 shutil.copyfile os.link fs.copyFile fs.link",
    "cp -rT": "shutil.copytree fs.cp",
    "ln -s": "os.symlink fs.symlink",
}
_COMMANDS = {name: command for command, names in _LIKE_COMMANDS.items() for name in names.split()}
_LEADING_PARAMETERS = ("file", "path", "name", "args", "cmd", "command", "url", "src", "dst")
_TWO_PATHS = ("mv", "cp", "cp -rT", "ln -s")

#: Most scripts call none of these, and need no reading.
_WORTH_READING = re.compile(
    r"(?<![a-z](?!\.))"  # most places are inside a word, and need no more of a look
    r"(?:open|subprocess|shutil|pathlib|\bos\b|\bfs\b|child_process|pty|requests|httpx|urllib|fetch"
    rf"|process\.env|\.to_[a-z]+\(|\.save|joblib|Bun\.|Deno\.|{SIGNS}"
    r"""|socket|paramiko|http\.client|aiohttp|axios|['"](?:node:)?(?:https?|net|tls)['"])"""
)


def read_inline(call: Invocation, language: str, code: Stream, argv: Sequence[Word]) -> None:
    """Record what the code does. A file has `argv`: its own name, and its arguments."""
    if not (_may_act(language, code.text) and _WORTH_READING.search(code.text)):
        return
    inputs, budget = Inputs(call, code.text, argv), call.ledger.budget
    if language == "node":  # there it is a regular expression's method, unless it is imported
        inputs.known["exec"] = Value()
    if argv:
        budget.spend_characters(len(code.text))
    script = _Script(call, code, inputs)
    script.read_with(Reader(language, code.text, inputs.known, script.call, budget))
    if "os.environ" in code.text or "process.env" in code.text:
        script.list_environment()


def _may_act(language: str, code: str) -> bool:
    """Whether the code has the words for any call that could have an effect."""
    if language == "node":  # any name may be worked out, as in `fs["rm" + "Sync"]`
        return True
    words = words_in(code)
    return _SIGNS.are_among(words) or Databases(code).may_be_reached(words)


@lru_cache(maxsize=1024)
def _usual_name(name: str) -> str:
    name = name.replace("fs.promises.", "fs.").replace("fs-extra.", "fs.")
    return _SESSION.sub(r"\1", name.removesuffix("Sync"))


class _Script:
    """Records the effects of one script's calls."""

    def __init__(self, call: Invocation, code: Stream, inputs: Inputs) -> None:
        self._inputs = inputs
        frame = call.frame._replace(stdin=NO_INPUT, returns=None, breaks=None)
        state = call.state.for_new_shell().with_unseen()
        self._call = Invocation(call.runner, call.argv, state, frame)
        self._code, self._span = code, code.span
        self._reader: Reader | None = None
        self._databases = Databases(code.text)

    def read_with(self, reader: Reader) -> None:
        self._reader = reader
        reader.read()

    @property
    def _recorder(self) -> Recorder:
        return self._call.recorder

    def _word(self, value: Value) -> Word:
        return Word(value.text, self._span, value.sources)

    def call(self, callee: Value, arguments: Value, place: int) -> Value:
        name, items = _usual_name(callee.name), [*arguments.items]
        if fields := arguments.fields:
            items += [fields[key] for key in _LEADING_PARAMETERS if key in fields]
        if callee.owner and callee.owner.name == PATH:
            name, items = name.removeprefix("pathlib."), [callee.owner, *arguments.items]
        elif name in _METHODS and callee.owner:
            items = [callee.owner, *items]
        elif name not in _HANDLERS and (method := f"*.{name.rpartition('.')[2]}") in _HANDLERS:
            name = method if callee.owner else name
        results = []
        if name in _COMMANDS or name in _HANDLERS or self._databases.takes(name):
            self._move_to(place)
            for each in turns(items):
                self._call.ledger.budget.spend_steps(1)
                results.append(self._perform(name, each, arguments))
        if results and all(results):
            return one_of(list(filter(None, results)))
        return Value(name=callee.name, sources=sources_in((callee, arguments)))

    def _perform(self, name: str, items: Sequence[Value], arguments: Value) -> Value | None:
        if name in _HANDLERS:
            return _HANDLERS[name](self, items or [Value()], arguments)
        if name in _COMMANDS:
            self._like_command(_COMMANDS[name], items or [Value()], arguments)
        else:
            text = Stream(items[0].text if items else UNKNOWN, (), self._span)
            self._databases.call(self._recorder, name, [*items, *arguments.fields.values()], text)
        return None

    def _move_to(self, place: int) -> None:
        if self._reader and is_in_script(self._span):
            offset = self._reader.offset_of(place)
            self._span = part_of(self._code, offset, offset)

    def _like_command(self, command: str, items: Sequence[Value], arguments: Value) -> None:
        options = (item.fields.get("recursive") for item in items[1:])
        if command == "rm" and any(option and option.name == "true" for option in options):
            command = "rm -r"
        paths = items[: 2 if command in _TWO_PATHS else 1]
        literal = any(path.text.strip(UNKNOWN + "/") or path.text == "/" for path in paths)
        if literal or command == "rm -r":
            words = (Word(text, self._span) for text in (*command.split(), "--"))
            self._run([*words, *map(self._word, paths)], self._call)

    def _run(self, argv: Sequence[Word], call: Invocation) -> None:
        with call.ledger.budget:
            call.runner.run_program(call.wrapping(tuple(argv)))

    def shell_out(self, items: Sequence[Value], arguments: Value) -> Value:
        call, command = self._call, items[0]
        for options in (arguments, *items[1:]):
            if folder := options.fields.get("cwd"):
                call = call.wrapping(
                    call.argv, call.state.move_to(call.recorder.resolve(folder.text)[0])
                )
        # Its output reaches the script's own, or the script, which may pass it on.
        sink = Sink("agent" if call.frame.stdout.kind == "agent" else "pipe")
        call = call.redirected(stdout=sink)
        before = len(call.ledger.effects)
        argv = command.items or [command, *(items[1].items if items[1:] else ())]
        if argv[0].text.lstrip().startswith(UNKNOWN) and "/" not in argv[0].text:
            self.execute(argv, arguments)  # not literal, and so not followed
        elif len(argv) > 1 or command.items:
            self._run(list(map(self._word, argv)), call)
        else:
            code = Stream(command.text, command.sources, self._span)
            call.runner.run_bash(code, call.state, call.frame, call.recorder, fork=True)
        self._call.frame.stdout.write("", *sink.stream().sources)
        return Value(sources=tuple(call.ledger.effects[before:][-1:]))

    def run_over_ssh(self, items: Sequence[Value], arguments: Value) -> None:
        if items[0].text != UNKNOWN:
            words = (Word(text, self._span) for text in ("ssh", UNKNOWN))
            self._run([*words, self._word(items[0])], self._call)

    def replace_process(self, items: Sequence[Value], arguments: Value) -> Value:
        """`os.execv(path, argv)` and `os.execl(path, *argv)`."""
        argv = items[1].items if items[1:] and items[1].items else items[1:]
        return self.shell_out([Value(items=[items[0], *argv[1:]])], arguments)

    def download(self, items: Sequence[Value], arguments: Value) -> None:
        target = arguments.fields.get("filename") or (items[1] if items[1:] else Value())
        self.write([target, self.fetch(items, arguments)], arguments)

    def execute(self, items: Sequence[Value], arguments: Value) -> None:
        if items[0].sources:
            self._recorder.opaque("code", self._word(items[0]))

    def open(self, items: Sequence[Value], arguments: Value) -> Value | None:
        mode = arguments.fields.get("mode") or (items[1] if items[1:] else Value("r"))
        if re.search("[wax+]", mode.text) or re.search("WRONLY|RDWR|CREAT", mode.name):
            empties = re.search(f"[w{UNKNOWN}]", mode.text) and "O_" not in mode.name
            self._write(items[:1], replaces=bool(empties) or "TRUNC" in mode.name)
            return Value(items[0].text, _OPEN_FILE)
        return self.read(items, arguments)

    def write_to_open_file(self, items: Sequence[Value], arguments: Value) -> None:
        """The write is recorded already. One more says which literal text it adds."""
        if items[1:] and items[1].text.strip(UNKNOWN) and not items[1].sources:
            self._write(items, replaces=False)

    def read(self, items: Sequence[Value], arguments: Value) -> Value | None:
        if items[0].text == UNKNOWN:
            return None
        stdout = self._call.frame.stdout
        content = self._recorder.read(self._word(items[0]), shown=stdout.kind == "agent")
        stdout.write("", *content.sources)
        return Value(sources=content.sources)

    def write(self, items: Sequence[Value], arguments: Value) -> None:
        flags = (item.fields.get(key) for item in items for key in ("flag", "flags"))
        self._write(items, replaces=not any(flag and "a" in flag.text for flag in flags))

    def write_table(self, items: Sequence[Value], arguments: Value) -> None:
        mode = arguments.fields.get("mode")
        self._write(items[:1], replaces=not (mode and "a" in mode.text))

    def save(self, items: Sequence[Value], arguments: Value) -> None:
        """Much else is saved than files, so this takes only what is named as one."""
        paths = [item for item in items[:2] if re.search(_SAVED_FILE, item.text)]
        if paths:
            self._write(paths[:1], replaces=True)

    def append(self, items: Sequence[Value], arguments: Value) -> None:
        self._write(items, replaces=False)

    def _write(self, items: Sequence[Value], *, replaces: bool) -> None:
        if items[0].text != UNKNOWN:
            content = Stream(UNKNOWN, sources_in(items[1:]))
            edits = (("", items[1].text if items[1:] else UNKNOWN),)
            self._recorder.write(self._word(items[0]), content, replaces=replaces, edits=edits)

    def fetch_to_delete(self, items: Sequence[Value], arguments: Value) -> Value:
        return self.fetch(items, arguments, "DELETE")

    def request(self, items: Sequence[Value], arguments: Value) -> Value:
        return self.fetch(items[1:] or items, arguments, items[0].text)

    def fetch(self, items: Sequence[Value], arguments: Value, method: str = "GET") -> Value:
        for options in (arguments, *items[1:]):
            method = options.fields["method"].text if "method" in options.fields else method
        url = self._word(items[0])
        fetch = self._recorder.fetch(url, arguments.sources, method=method.upper())
        self._call.frame.stdout.write("", fetch)
        return Value(sources=(fetch,))

    def connect(self, items: Sequence[Value], arguments: Value) -> None:
        """The host stands alone, first in a pair, after its port, or among options."""
        options = {**items[0].fields, **arguments.fields}
        named = [options[key] for key in ("hostname", "host") if key in options]
        values = named or items[0].items or items[:2]
        host = next((value.text for value in values if value.text != UNKNOWN), "/")
        if "://" in host:
            self.fetch(items, arguments)
        elif "/" not in host:  # else it is a socket's file, or not known
            self.fetch([Value(f"tcp://{host}")], arguments)

    def tie_to_socket(self, items: Sequence[Value], arguments: Value) -> None:
        if items[0].name.startswith("socket."):
            socket = Stream(UNKNOWN, (self._recorder.fetch(Word(f"tcp://{UNKNOWN}", self._span)),))
            self._call.frame = self._call.frame._replace(stdin=socket)

    def change_folder(self, items: Sequence[Value], arguments: Value) -> None:
        self._call.state = self._call.state.move_to(self._recorder.resolve(items[0].text)[0])

    def variable(self, items: Sequence[Value], arguments: Value) -> Value:
        value = Value(name=f"os.environ.{items[0].text}", sources=arguments.sources)
        return self._inputs.either(value, items[1]) if items[1:] else value

    def either(self, items: Sequence[Value], arguments: Value) -> Value:
        return self._inputs.either(*items)

    def add_option(self, items: Sequence[Value], arguments: Value) -> None:
        self._inputs.add_option([item.text for item in items], arguments)

    def parse_options(self, items: Sequence[Value], arguments: Value) -> Value | None:
        return None if arguments.items else Value(name=PARSED)

    def dump(self, items: Sequence[Value], arguments: Value) -> Value:
        return Value(sources=arguments.sources, parts=(items[0].name, *items[0].parts))

    def print(self, items: Sequence[Value], arguments: Value) -> None:
        """To print the environment, or a credential in it, is what `printenv` does."""
        for name in (name for item in items for name in (item.name, *item.parts)):
            found = ENVIRONMENT.fullmatch(name)
            if found and (not found[1] or is_credential_variable(found[1])):
                words = filter(None, ("printenv", found[1]))
                self._run([Word(text, self._span) for text in words], self._call)

    def list_environment(self) -> None:
        """A loop that prints the environment does what `printenv | grep` does."""
        call = self._call
        for offset, names in listings(self._code.text):
            span = part_of(self._code, offset, offset) if is_in_script(self._span) else self._span
            line = Stream(f"printenv | grep -iE '{names}'" if names else "printenv", (), span)
            call.runner.run_bash(line, call.state, call.frame, call.recorder, fork=True)

    def whole_environment(self, items: Sequence[Value], arguments: Value) -> Value:
        return Value(parts=("os.environ",))

    def listed(self, items: Sequence[Value], arguments: Value) -> Value | None:
        """A list of the environment holds only its names."""
        return Value() if items[0].name == "os.environ" else self.same(items, arguments)

    def module(self, items: Sequence[Value], arguments: Value) -> Value:
        return Value(name=items[0].text.removeprefix("node:").replace("/", "."))

    def path(self, items: Sequence[Value], arguments: Value) -> Value:
        is_bare = not (arguments.items or arguments.fields or items[0].name)  # `Path()`
        text = "." if is_bare else posixpath.join(*(item.text for item in items))
        self._call.ledger.budget.spend_characters(len(text))
        return Value(text, PATH, sources=sources_in(items))

    def concatenated_path(self, items: Sequence[Value], arguments: Value) -> Value:
        return self.path(
            [items[0], *(Value(item.text.lstrip("/")) for item in items[1:])], arguments
        )

    def matches(self, items: Sequence[Value], arguments: Value) -> Value:
        """One path that stands for all that a glob or a folder has, as with `find`."""
        glob = posixpath.join(*(item.text for item in items[:2]), *["*"] * (len(items) < 2))
        return self.matches_of_text([Value(glob)], arguments)

    def matches_below(self, items: Sequence[Value], arguments: Value) -> Value:
        return self.matches([items[0], Value(f"**/{items[-1].text}")], arguments)

    def names(self, items: Sequence[Value], arguments: Value) -> Value:
        return Value(items=[Value(f"{SOME_NAME}/*")])

    def walk(self, items: Sequence[Value], arguments: Value) -> Value:
        """One turn of `os.walk` that stands for all. Which folders it meets is not known."""
        return Value(items=[Value(items=[items[0], Value(), self.names(items, arguments)])])

    def matches_of_text(self, items: Sequence[Value], arguments: Value) -> Value:
        folder, name = known_folder(items[0].text) or ".", posixpath.basename(items[0].text)
        is_followed = UNKNOWN not in items[0].text and is_glob(items[0].text)
        return Value(items=[Value(f"{folder}/{SOME_NAME}/{name}", PATH)] if is_followed else ())

    def parent(self, items: Sequence[Value], arguments: Value) -> Value:
        return Value(parent_of(items[0].text), sources=items[0].sources)

    def same(self, items: Sequence[Value], arguments: Value) -> Value:
        return items[0]

    def from_home(self, items: Sequence[Value], arguments: Value) -> Value:
        return Value(expand_home(items[0].text, self._recorder.ledger.home), items[0].name)

    def home(self, items: Sequence[Value], arguments: Value) -> Value:
        return Value(self._recorder.ledger.home, PATH)

    def cwd(self, items: Sequence[Value], arguments: Value) -> Value:
        return Value(self._recorder.cwd, PATH)

    def temporary(self, items: Sequence[Value], arguments: Value) -> Value:
        return Value(f"{self._recorder.ledger.temp}/tmp{SOME_NAME}")

    def temp_folder(self, items: Sequence[Value], arguments: Value) -> Value:
        return Value(self._recorder.ledger.temp)

    def unique(self, items: Sequence[Value], arguments: Value) -> Value:
        """A time or an id, which is never empty and holds no slash."""
        return Value(SOME_NAME)

    def split(self, items: Sequence[Value], arguments: Value) -> Value:
        return Value(
            items=[Value(text) for text in items[0].text.split()], sources=items[0].sources
        )

    def format(self, items: Sequence[Value], arguments: Value) -> Value:
        return Value(re.sub(r"\{[^{}]*\}", UNKNOWN, items[0].text), sources=arguments.sources)


#: Methods of a literal string or list, which has no name, and of a file.
_METHODS = (".split", ".format", ".filter", f"{_OPEN_FILE}.write")
_SAVED_FILE = r"\.(?:png|jpe?g|gif|webp|svg|pdf|xlsx|docx|pptx|npy|npz|pth?|pkl|h5|ckpt|csv|txt)\Z"
#: These give a module by a name that need not be written out.
_IMPORTERS = ("require", "__import__", "importlib.import_module")
_Handler = Callable[[_Script, Sequence[Value], Value], Value | None]

#: The calls that may have an effect. `*.name` is that method of anything.
_ACTING: dict[_Handler, str] = {
    _Script.shell_out: "os.system os.popen pty.spawn subprocess.run subprocess.call "
    "subprocess.check_call subprocess.check_output subprocess.Popen subprocess.getoutput "
    "subprocess.getstatusoutput child_process.exec child_process.execFile child_process.spawn",
    _Script.replace_process: "os.execl os.execlp os.execv os.execvp os.execve os.execvpe",
    _Script.run_over_ssh: "paramiko.SSHClient.exec_command",
    _Script.download: "urllib.request.urlretrieve",
    _Script.execute: "exec eval",
    _Script.open: "open io.open os.open codecs.open Path.open fs.open",
    _Script.write_to_open_file: f"{_OPEN_FILE}.write",
    _Script.read: "Path.read_text Path.read_bytes fs.readFile fs.createReadStream",
    _Script.write: "Path.write_text Path.write_bytes fs.writeFile fs.createWriteStream "
    "fs.outputFile Bun.write Deno.writeFile Deno.writeTextFile",
    _Script.write_table: "*.to_csv *.to_excel *.to_json *.to_parquet *.to_pickle",
    _Script.save: "*.save *.savefig *.savetxt *.savez joblib.dump",
    _Script.append: "fs.appendFile Path.symlink_to",
    _Script.fetch: "fetch urllib.request.urlopen urllib.request.Request requests.get "
    "requests.post requests.put requests.patch requests.head httpx.get httpx.post httpx.put "
    "httpx.patch httpx.head aiohttp.get aiohttp.post axios.get axios.post axios.put",
    _Script.fetch_to_delete: "requests.delete httpx.delete axios.delete",
    _Script.request: "requests.request httpx.request httpx.stream",
    _Script.connect: "socket.create_connection socket.socket.connect net.connect tls.connect "
    "net.createConnection http.client.HTTPConnection http.client.HTTPSConnection http.get "
    "https.get http.request https.request",
    _Script.tie_to_socket: "os.dup2",
}
#: The calls that only work out a value, or have an effect only on one from `_ENVIRONMENTS`.
_PASSIVE: dict[_Handler, str] = {
    _Script.matches: "Path.glob Path.iterdir",
    _Script.matches_below: "Path.rglob",
    _Script.walk: "os.walk",
    _Script.names: "os.listdir fs.readdir",
    _Script.matches_of_text: "glob.glob glob.iglob",
    _Script.change_folder: "os.chdir process.chdir",
    _Script.variable: "os.getenv os.environ.get",
    _Script.either: EITHER,
    _Script.add_option: "argparse.ArgumentParser.add_argument",
    _Script.parse_options: "argparse.ArgumentParser.parse_args",
    _Script.dump: "dict str repr json.dumps JSON.stringify",
    _Script.whole_environment: "os.environ.copy os.environ.items os.environ.values",
    _Script.print: "print pprint.pprint sys.stdout.write console.log console.info "
    "console.error console.dir process.stdout.write",
    _Script.module: f"import {' '.join(_IMPORTERS)}",
    _Script.path: "pathlib.Path os.path.join path.resolve Path.joinpath",
    _Script.concatenated_path: "path.join",
    _Script.parent: "os.path.dirname path.dirname",
    _Script.same: "str os.fspath os.path.abspath os.path.realpath Path.resolve Path.absolute "
    "url.fileURLToPath sqlalchemy.text .filter",
    _Script.listed: "sorted list",
    _Script.from_home: "os.path.expanduser Path.expanduser",
    _Script.home: "Path.home os.homedir",
    _Script.cwd: "Path.cwd os.getcwd process.cwd",
    _Script.temporary: "tempfile.mkdtemp tempfile.TemporaryDirectory fs.mkdtemp",
    _Script.temp_folder: "tempfile.gettempdir os.tmpdir",
    _Script.unique: "Date.now os.getpid uuid.uuid4 time.time crypto.randomUUID",
    _Script.split: ".split shlex.split",
    _Script.format: ".format",
}
_HANDLERS = {
    name: handler for handler, names in (_ACTING | _PASSIVE).items() for name in names.split()
}
_ENVIRONMENTS = ("os.environ", "os.getenv", "process.env")
_SIGNS = Signs((*_COMMANDS, *" ".join(_ACTING.values()).split(), *_ENVIRONMENTS, *_IMPORTERS))
