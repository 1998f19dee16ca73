"""One tolerant reader for Python and JavaScript.

It follows names, imports, string literals and calls in the order that they are written, and skips
all else. Code with a syntax error, or in a newer version of its language, is read just the same.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from itertools import pairwise
from types import MappingProxyType

from attrs import define

from ....model.effect import Effect
from ....model.effects import distinct
from ....model.limits import Budget
from ....model.words import UNKNOWN
from ....shell.escapes import unescape
from .functions import Functions

_LINE_STRING = r"""'(?:[^'\\\n]++|\\.)*+'?|"(?:[^"\\\n]++|\\.)*+"?"""
_OTHER = r"[\w$\x00]++|[=!<>+/]=+|=>|\n|\S"
_TOKENS = {
    "python": r"""\#[^\n]*+|[rRbBfFuU]{0,2}(?:'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?"""
    rf'''|"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?|{_LINE_STRING})|\\\n|{_OTHER}''',
    "node": rf"//[^\n]*+|/\*.*?(?:\*/|\Z)|`(?:[^`\\]++|\\.)*+`?|{_LINE_STRING}"
    rf"|(?<=[(,=]) ?/(?:[^/\\\n]|\\.){{1,200}}+/|{_OTHER}",
}
_SKIPPED = {"python": ("#", "\\\n"), "node": ("//", "/*")}
_STRING = re.compile(r"""(?s)([a-zA-Z]{0,2})('''|\"\"\"|['"`])(.*?)(?:\2)?\Z""")
_FIELD = {"f": r"\{([^{}]*)\}", "`": r"\$\{([^{}]*)\}"}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_STOPS = frozenset((",", ")", "]", "}", ""))
_BETWEEN_STATEMENTS = frozenset(("\n", ";", ":", ",", "==", "!="))
_MAX_NAME = 100
#: The keywords that introduce names, each with the tokens that end the list of those.
_BINDERS = {"def": (")",), "function": (")",), "lambda": (":",), "for": ("in", "of", ";")}
#: In tokens.
_MAX_PARAMETERS = 60
_MAX_PARTS = 16
#: An expression is worked out for each turn of a loop that has no more turns than this.
_MAX_TURNS = 64
_LOOP_HEAD = r"for ((?:\w+ , )+\w+) in "
_CALLBACK_HEAD = r"(?:async )?(?:(\w+)|\( (\w+) \)) => "
_OR = r"(?:or|\| \||\? \?) "
#: The name of a value that is one of Python's path objects.
PATH = "pathlib.Path"
#: `a or b`, `a || b` and `a ?? b` are read as a call of this name.
EITHER = "<or>"


@define(eq=False)
class Value:
    """As much as is known of an expression."""

    text: str = UNKNOWN
    #: The dotted name that it was reached by, with imports resolved: `os.path.join`.
    name: str = ""
    items: Sequence[Value] = ()
    fields: Mapping[str, Value] = MappingProxyType({})
    sources: tuple[Effect, ...] = ()
    #: The value whose attribute it is.
    owner: Value | None = None
    #: It is a loop variable, and takes each of `items` in turn.
    each: bool = False
    #: The names of the values that are joined or formatted into its text.
    parts: tuple[str, ...] = ()


#: Given what is called, its arguments and its place, records any effects and returns the result.
Caller = Callable[[Value, Value, int], Value]


def parent_of(path: str) -> str:
    folder, name = posixpath.split(path)
    return UNKNOWN if UNKNOWN in name else folder or "."


def sources_in(values: Sequence[Value]) -> tuple[Effect, ...]:
    sources = [source for value in values for source in value.sources]
    return distinct(sources) if sources else ()


def one_of(values: Sequence[Value]) -> Value:
    """Return what a loop's variable holds."""
    if len(values) == 1:
        return values[0]
    name = PATH if {value.name for value in values} == {PATH} else ""
    return Value(name=name, items=values, each=True, sources=sources_in(values))


def turns(values: Sequence[Value]) -> list[Sequence[Value]]:
    """Return the values once for each turn of the first loop variable among them."""
    for at, value in enumerate(values):
        if value.each and (at == 0 or len(value.items) <= _MAX_TURNS):
            return [[*values[:at], item, *values[at + 1 :]] for item in value.items]
    return [values]


@cache
def _tokenizer(language: str) -> re.Pattern[str]:
    return re.compile(_TOKENS[language], re.DOTALL)


class Reader:
    def __init__(
        self, language: str, code: str, known: Mapping[str, Value], call: Caller, budget: Budget
    ) -> None:
        skipped = _SKIPPED[language]
        found = _tokenizer(language).findall(code)
        #: In reverse, with two empty ones at the bottom so that looking ahead is always safe.
        self._tokens = ["", "", *[t for t in reversed(found) if not t.startswith(skipped)]]
        self._known, self._call, self._budget = known, call, budget
        self._names: dict[str, Value] = {}
        self._stars: list[str] = []
        self._language, self._code = language, code
        self._outermost = self._tokens
        self._all_tokens = self._tokens[::-1]

    def offset_of(self, place: int) -> int:
        """Return where a call stands in the code. Its place is the number of tokens after it."""
        return self._offsets[max(len(self._offsets) - place + 1, 0)]

    @cached_property
    def _offsets(self) -> list[int]:
        found = _tokenizer(self._language).finditer(self._code)
        return [m.start() for m in found if not m[0].startswith(_SKIPPED[self._language])]

    @cached_property
    def _functions(self) -> Functions:
        return Functions(self._all_tokens)

    def read(self) -> None:
        tokens = self._tokens
        while tokens[-1]:
            if tokens[-1] in _BETWEEN_STATEMENTS:
                tokens.pop()
            else:
                self._statement()

    def _take(self, *expected: str) -> bool:
        return self._tokens[-1] in expected and bool(self._tokens.pop())

    def _next(self) -> str:
        return self._tokens.pop() if self._tokens[-1] else ""

    def _statement(self) -> Value:
        tokens = self._tokens
        if tokens[-4:-3] == ["="]:
            self._simplify_target()
        if tokens[-2] in ("=", "+=", "/=") and tokens[-1].replace(".", "_").isidentifier():
            name, operator = tokens.pop(), tokens.pop()
            value = self._expression()
            changed = (
                value if operator == "=" else self._add(self._lookup(name), value, operator[0])
            )
            self._names[name] = changed
            return value
        if tokens[-1] in _BINDERS:
            self._forget_until(_BINDERS[tokens[-1]])
        if tokens[-1] in ("import", "from") and tokens[-2] not in ("(", "."):
            self._import()
        elif tokens[-1] == "for" and (head := self._take_phrase(_LOOP_HEAD)):
            self._unpack(head[1].split(" , "), self._expression().items)
        elif tokens[-2] in ("in", "of") and tokens[-1].isidentifier():
            name, _ = tokens.pop(), tokens.pop()
            if (values := self._expression()).items:
                self._names[name] = one_of(values.items)
        elif self._take("def", "function"):
            self._enter_function(self._next())
        elif tokens[-1] in _STOPS:
            self._next()
        else:
            value = self._expression()
            if self._take("as"):
                self._names[self._next()] = value
            elif value.fields and self._take("="):  # `const {a, b: c} = require(...)`
                module = self._expression()
                for key, alias in value.fields.items():
                    self._names[alias.name or key] = self._attribute(module, key)
            return value
        return Value()

    def _take_phrase(self, pattern: str) -> re.Match[str] | None:
        """Take the next few tokens if they match, with a blank after each."""
        ahead = (token[:_MAX_NAME] for token in reversed(self._tokens[-10:]))
        if found := re.match(pattern, " ".join(ahead)):
            del self._tokens[-len(found[0].split()) :]
        return found

    def _unpack(self, names: Sequence[str], rows: Sequence[Value]) -> None:
        """Only one row is followed, since the names of several would not change together."""
        if len(rows) == 1 and len(rows[0].items) == len(names):
            self._names.update(zip(names, rows[0].items, strict=True))

    def _enter_function(self, name: str) -> None:
        """Give each parameter the paths that the calls spell out.

        Text with blanks is left out. That is a command, which a script runs in only some modes.
        """
        given = self._functions.arguments_of(name)
        if given and self._take("("):
            self._group(")")
        for parameter, tokens in given.items():
            values = [self._string(token) for token in tokens]
            if paths := [v for v in values if v.text != UNKNOWN and " " not in v.text]:
                self._names[parameter] = one_of(paths + [Value()] * (len(paths) < len(values)))

    def _enter_callback(self, method: Value) -> None:
        """`files.forEach(name => ...)` is a loop."""
        is_loop = method.name in (".forEach", ".map") and method.owner and method.owner.items
        if is_loop and method.owner and (head := self._take_phrase(_CALLBACK_HEAD)):
            self._names[head[1] or head[2]] = one_of(method.owner.items)

    def _simplify_target(self) -> None:
        """Make one name of `self.a` in `self.a = 1`, and of `a: int` in `a: int = 1`."""
        match self._tokens[-4:]:
            case ["=", attribute, ".", "self" | "this" as owner]:
                self._tokens[-3:] = [f"{owner}.{attribute}"]
            case ["=", kind, ":", name] if kind in ("str", "string", "Path", "Final"):
                self._tokens[-3:] = [name] if name not in ("else", "try") else [kind, ":", name]

    def _forget_until(self, ends: tuple[str, ...]) -> None:
        """A parameter or a loop's variable hides what was known by its name."""
        for before, token in pairwise(reversed(self._tokens[-_MAX_PARAMETERS:])):
            if token in ends:
                return
            if before in ("(", ",", "for", "const", "let", "lambda", "\n"):
                self._names.pop(token, None)

    def _import(self) -> None:
        """`import a.b as c`, `from a import b, c` and `import {b as c} from "a"`."""
        words: list[str] = []
        while self._tokens[-1] not in ("", ";") and (
            self._tokens[-1] != "\n" or words[-1:] in ([","], ["("], ["{"])
        ):
            words.append(self._tokens.pop())
        source = (
            words[-1][1:-1].removeprefix("node:").replace("/", ".") if words[-1][0] in "'\"" else ""
        )
        text = " ".join(words).replace(" . ", ".")
        module, _, names = text.removeprefix("from ").rpartition("import ")
        names = names.rpartition(" from ")[0] if source else names
        for entry in re.finditer(r"([\w.*]+)(?: as (\w+))?", names):
            name, alias = entry[1], entry[2] or entry[1]
            if source:
                braced = 0 <= names.find("{") < entry.start()
                self._names[alias] = self._named(f"{source}.{name}" if braced else source)
            elif name == "*":
                self._stars.append(module.strip())
            else:
                self._names[alias] = self._named(f"{module.strip()}.{name}".lstrip("."))

    def _named(self, name: str) -> Value:
        return self._known.get(name) or Value(name=name)

    def _lookup(self, name: str) -> Value:
        if name in self._names:
            return self._names[name]
        return self._named(f"{self._stars[-1]}.{name}" if self._stars and name != "open" else name)

    def _attribute(self, owner: Value, attribute: str) -> Value:
        name = f"{owner.name}.{attribute}"[-_MAX_NAME:]
        if name == f"{PATH}.parent":
            return Value(parent_of(owner.text), PATH, sources=owner.sources)
        if owner.owner and re.fullmatch(rf"{PATH}\.parents\.\d", name):
            folder = owner.owner
            for _ in range(int(attribute) + 1):
                folder = self._attribute(folder, "parent")
            return folder
        known = owner.fields.get(attribute) or self._names.get(name) or self._known.get(name)
        return known or Value(name=name, owner=owner, sources=owner.sources)

    def _add(self, left: Value, right: Value, operator: str = "+") -> Value:
        sources = sources_in((left, right))
        if left.items and not left.each:
            self._budget.spend_characters(len(left.items))
            return Value(items=[*left.items, *(right.items or [right])], sources=sources)
        if left.each != right.each and len(left.items or right.items) <= _MAX_TURNS:
            pairs = turns((left, right))
            with self._budget:
                return one_of([self._add(first, second, operator) for first, second in pairs])
        if operator == "%":
            return Value(re.sub(r"%\w", UNKNOWN, left.text), sources=sources)
        separator = "" if operator == "+" else "/"
        text = (
            right.text
            if separator and right.text[:1] == "/"
            else left.text + separator + right.text
        )
        self._budget.spend_characters(len(text))
        parts = (*left.parts, left.name, *right.parts, right.name)[-_MAX_PARTS:]
        return Value(text, left.name if separator else "", sources=sources, parts=parts)

    def _expression(self) -> Value:
        value = self._sum()
        while self._tokens[-1] in ("or", "|", "?") and self._take_phrase(_OR):
            operands = Value(items=[value, self._sum()])
            value = self._call(Value(name=EITHER), operands, len(self._outermost))
        return value

    def _sum(self) -> Value:
        value = self._term()
        while self._tokens[-1] in ("+", "/", "%"):
            operator = self._tokens.pop()
            value = self._add(value, self._term(), operator)
        return value

    def _term(self) -> Value:
        tokens = self._tokens
        while tokens[-1] in ("await", "new"):
            tokens.pop()
        if tokens[-1] in _STOPS:
            return Value()
        if tokens[-2] == "=>":
            self._names.pop(tokens[-1], None)
        elif tokens[-1] == "(" and self._starts_arrow():
            self._forget_until((")",))
        token = tokens.pop()
        if token in _CLOSERS:
            value = self._group(_CLOSERS[token])
            value = value.items[0] if token == "(" and len(value.items) == 1 else value
        elif token[-1] in "'\"`":
            value = self._string(token)
            while tokens[-1][-1:] in ("'", '"'):
                value = self._add(value, self._string(tokens.pop()))
        elif token[0].isalnum() or token[0] in "_$":
            value = self._lookup(token)
        else:
            return Value()
        while tokens[-1] in (".", "(", "[") or (tokens[-1] == "\n" and tokens[-2] == "."):
            token = tokens.pop()
            if token == ".":
                value = self._attribute(value, self._next())
            elif token == "(":
                place = len(self._outermost)
                self._enter_callback(value)
                value = self._call(value, self._group(")"), place)
            elif token == "[":
                keys = self._group("]").items
                key = keys[0] if keys else Value("")
                value = self._attribute(value, key.name if key.name.isdecimal() else key.text)
        if tokens[-1].startswith("`") and value.name:  # a tagged template is a call
            template = self._string(tokens.pop())
            return self._call(value, Value(items=[template]), len(self._outermost))
        return value

    def _starts_arrow(self) -> bool:
        ahead = pairwise(reversed(self._tokens[-_MAX_PARAMETERS:]))
        return next((after for token, after in ahead if token == ")"), "") == "=>"

    def _group(self, closer: str) -> Value:
        """A bracketed list of items and of `key=value` or `key: value` fields."""
        tokens, items, fields, seen = self._tokens, [], {}, []
        with self._budget:
            while tokens[-1] not in ("", closer):
                if tokens[-1] in (",", "\n"):
                    tokens.pop()
                    continue
                key = ""
                if tokens[-2] == ("=" if closer == ")" else ":") and tokens[-1] not in _STOPS:
                    key, _ = tokens.pop().strip("'\""), tokens.pop()
                elif closer == "}" and tokens[-2] in (",", "}") and tokens[-1].isidentifier():
                    key = tokens[-1]
                kept = tokens[-1] if closer == "]" and tokens[-2] == "for" else ""
                parts = [self._statement()]
                while tokens[-1] not in _STOPS:
                    if not self._take("\n"):
                        parts.append(self._statement())
                value = parts[0] if len(parts) == 1 else Value(sources=sources_in(parts))
                value = self._names.get(kept, value)  # `[name for name in names if ...]`
                seen.append(value)
                if key:
                    fields[key] = value
                else:
                    items.append(value)
        self._next()  # the closer
        return Value(items=items, fields=fields, sources=sources_in(seen))

    def _string(self, token: str) -> Value:
        if not (match := _STRING.match(token)):
            return Value()
        prefix, quote, text = match[1].lower(), match[2], match[3]
        text = text if "r" in prefix else unescape(text)
        if not (fields := _FIELD.get("f" if "f" in prefix else quote)):
            return Value(text)
        pieces = re.split(fields, text)
        values = [self._field(piece) for piece in pieces[1::2]]
        fillings = turns(values)
        self._budget.spend_steps(len(fillings) - 1)
        return one_of([self._filled(pieces, each) for each in fillings])

    def _filled(self, pieces: list[str], values: Sequence[Value]) -> Value:
        pieces[1::2] = (value.text for value in values)
        self._budget.spend_characters(sum(map(len, pieces)))
        parts = tuple(value.name for value in values[:_MAX_PARTS])
        return Value("".join(pieces), sources=sources_in(values), parts=parts)

    def _field(self, code: str) -> Value:
        """The expression in an f-string or a template."""
        outer = self._tokens
        self._tokens = ["", "", *reversed(_tokenizer("python").findall(code))]
        with self._budget:
            value = self._expression()
        rest, self._tokens = self._tokens[-1], outer
        return Value(sources=value.sources) if rest else value
