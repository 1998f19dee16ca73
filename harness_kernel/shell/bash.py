"""The grammar of bash: lists, pipelines and compound commands."""

from __future__ import annotations

import re
from collections.abc import Callable

from ..model.effect import Span
from ..model.limits import MAX_WORDS, Budget
from ..model.words import Word
from .heredocs import read_body
from .scanner import NEXT_PLAIN_WORD, Scanner
from .syntax import (
    Assignment,
    Case,
    Chain,
    Command,
    For,
    Function,
    If,
    Not,
    Parameter,
    Pipeline,
    Redirect,
    Redirected,
    Script,
    Simple,
    Subshell,
    Test,
    Token,
    While,
)

_KEYWORD = re.compile(r"\(|(?:[a-z]{2,8}+|[{}!]|\[\[|\]\])(?=(?:\\\n)*+(?:[ \t\n|&;()<>]|\Z))")
#: Most commands start with such a name, which can be no assignment and no redirection.
_PLAIN_NAME = re.compile(r"[\w./-]++(?![^ \n])")
_PLAIN_COMMAND = re.compile(f"({_PLAIN_NAME.pattern})(?:{NEXT_PLAIN_WORD.pattern})*")
_PIPE = re.compile(r"\|(?!\|)&? ?")
_TIME_OPTIONS = r"(?:[ \t]++(?:-p|--)(?![^ \t\n]))*+"
_REDIRECT = r"(\d++|\{\w++\})?(<<<|<<-|<<|<>|<&|>>|>&|>\||&>>|&>|[<>](?!\())"
_ASSIGNEE = r"([A-Za-z_][A-Za-z0-9_]*+)(?=\+?=|\[[^\n]{0,400}?\]\+?=)"
_EMPTY_PARENTHESES = r"\([ \t]*+\)"
_COPROC_NAME = r"\w++[ \t]++(?=[{(]|(?:while|until|for|if|case|select|\[\[)\s)"
_CASE_END = r";;&|;;|;&"
_TEST_OPERATOR = r"&&|\|\||[()]|[<>](?!\()"

_CLOSING_KEYWORDS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}"))
_TAKE_ASSIGNMENTS = frozenset(
    ("declare", "typeset", "local", "export", "readonly", "alias", "eval", "let")
)
_NOTHING = Script(())


def parse(text: str, budget: Budget | None = None, origin: int | Span = 0) -> Script:
    """Read bash. A syntax error is reported in `Script.error`; only a limit raises."""
    return Parser(text, budget or Budget(), origin).script()


def plain_command(text: str) -> tuple[Word, ...] | None:
    """Return the words of a text that is one command with nothing to expand, as most calls are."""
    command = _PLAIN_COMMAND.fullmatch(text) if len(text) <= MAX_WORDS else None
    if not command or command[1] in _HAVE_A_GRAMMAR:
        return None
    found = NEXT_PLAIN_WORD.finditer(text)
    return tuple([Word(plain[2] or plain[1][1:-1], plain.span(1)) for plain in found])


class Parser(Scanner):
    def __init__(self, text: str, budget: Budget, origin: int | Span = 0) -> None:
        super().__init__(text, budget, origin)
        #: Heredocs that wait for the end of the line, by the position of their marker.
        self._heredocs: dict[int, tuple[Redirect, str]] = {}
        self._open_substitutions = 0
        self._last_keyword = -1, ""

    def script(self) -> Script:
        commands = self._commands()
        if self.position < len(self.text):
            self._unexpected()
        self._read_heredocs()
        return Script(commands, self.error)

    def enclosed_script(self, closer: str) -> Script:
        outer, self._heredocs = self._heredocs, {}
        self._open_substitutions += 1
        with self.budget:
            script = Script(self._commands())
        self._expect(closer)
        self._open_substitutions -= 1
        self._heredocs = outer | self._heredocs
        return script

    def _keyword(self) -> str:
        if self._last_keyword[0] != self.position:  # each level of the grammar asks in turn
            match = _KEYWORD.match(self.text, self.position)
            self._last_keyword = self.position, match[0] if match else ""
        return self._last_keyword[1]

    def _take_keyword(self, keyword: str) -> bool:
        self.skip_blanks()
        return self._keyword() == keyword and self.take(keyword)

    def _expect(self, closer: str) -> None:
        if not (self.take(closer) if closer == ")" else self._take_keyword(closer)):
            self._unexpected(closer)

    def _unexpected(self, wanted: str = "") -> None:
        found = repr(self._keyword() or self.peek()) if self.peek() else "end of input"
        self.fail(f"unexpected {found}" + (f" where {wanted!r} should be" if wanted else ""))

    def _skip_newlines(self) -> str:
        while (character := self.skip_blanks()) == "\n":
            self.position += 1
            self._read_heredocs()
        return character

    def _read_heredocs(self) -> None:
        while self._heredocs:
            redirect, marker = self._heredocs.pop(next(iter(self._heredocs)))
            redirect.target = read_body(
                self,
                marker,
                strip_tabs=redirect.operator == "<<-",
                in_substitution=self._open_substitutions > 0,
            )

    def _required_word(self) -> Token:
        self.skip_blanks()
        if (word := self.word()) is None:
            self._unexpected()
        return word or self.token([], self.position)

    # Lists

    def _commands(self) -> tuple[Command, ...]:
        commands = []
        while self._skip_newlines() not in ("", ")", ";"):
            if self._keyword() in _CLOSING_KEYWORDS:
                break
            command = self._chain()
            separator = self.skip_blanks()
            commands.append(Subshell(command, background=True) if separator == "&" else command)
            if separator == "&" or (separator == ";" and self.peek(2) not in (";;", ";&")):
                self.position += 1
            elif separator != "\n":
                break
        return tuple(commands)

    def _body(self, closer: str = "") -> Script:
        commands = self._commands()
        if not commands:
            self._unexpected()
        if closer:
            self._expect(closer)
        return Script(commands)

    def _chain(self) -> Command:
        links = [("&&", self._pipeline())]
        while self.text.startswith(("&&", "||"), self.position):
            operator = self.peek(2)
            self.position += 2
            self._skip_newlines()
            links.append((operator, self._pipeline()))
        return Chain(tuple(links)) if len(links) > 1 else links[0][1]

    def _pipeline(self) -> Command:
        start = self.position
        is_negated = self._keyword() in ("!", "time") and self._prefixes()
        if self.position > start and self.peek() in ("", "\n", ";"):
            return _NOTHING
        commands = [self._command()]
        while pipe := _PIPE.match(self.text, self.position):
            self.position = pipe.end()
            self._skip_newlines()
            commands.append(self._command())
        pipeline = Pipeline(tuple(commands)) if len(commands) > 1 else commands[0]
        return Not(pipeline) if is_negated else pipeline

    def _prefixes(self) -> bool:
        """Move past each `!` and `time`, and return whether they negate the pipeline."""
        is_negated = False
        while (keyword := self._keyword()) in ("!", "time"):
            is_negated ^= keyword == "!"
            before = self.position
            self.take(keyword)
            self.scan(_TIME_OPTIONS)
            if self.skip_blanks() == "-":  # the program `time`, in a shell without the keyword
                self.position = before
                break
        return is_negated

    def _command(self) -> Command:
        """It ends past the blanks that follow it."""
        keyword = self._keyword()
        if keyword in _CLOSING_KEYWORDS:
            self._unexpected()
        if keyword not in _COMPOUND:
            return self._simple()
        self.take(keyword)
        with self.budget:
            command = _COMPOUND[keyword](self)
        redirects = []
        while self.skip_blanks() and (redirect := self._redirect()):
            redirects.append(redirect)
        return Redirected(command, tuple(redirects)) if redirects else command

    # Simple commands

    def _simple(self) -> Command:
        assignments: list[Assignment] = []
        words: list[Token | Assignment] = []
        redirects: list[Redirect] = []
        name, start = None, self.position
        if (first := _PLAIN_NAME.match(self.text, start)) and first[0] not in _TAKE_ASSIGNMENTS:
            name, words = first[0], [*self.plain_words()]
        while (character := self.skip_blanks()) not in ("", "\n", ";", "|", ")"):
            if character == "&" and self.peek(2) != "&>":
                break
            if character in "<>&{0123456789" and (redirect := self._redirect()):
                redirects.append(redirect)
            elif (not words or name in _TAKE_ASSIGNMENTS) and (assignment := self._assignment()):
                (words if words else assignments).append(assignment)
            elif word := self.word():
                name = name if words else word.literal
                words.append(word)
                if name not in _TAKE_ASSIGNMENTS:
                    words += self.plain_words()
            elif len(words) == 1 and not assignments and self.scan(_EMPTY_PARENTHESES):
                return self._function_body(name or self.text[start : self.position])
            else:
                break
        if self.position == start:
            self._unexpected()
        return Simple(tuple(assignments), tuple(words), tuple(redirects))

    def _assignment(self) -> Assignment | None:
        start = self.position
        if self.error or not (name := self.scan(_ASSIGNEE)):
            return None
        subscript = self.bracketed("]", quoted=True, weak_quotes=True) if self.take("[") else None
        append = self.take("+")
        if not self.take("="):
            self.budget.spend_characters(self.position - start)
            self.position, self.error = start, None
            return None
        value = self._array() if self.take("(") else self.word() or self.token([], self.position)
        return Assignment(name[1], subscript, append, value, self.span(start))

    def _array(self) -> tuple[Token, ...]:
        items = []
        while self._skip_newlines() not in ("", ")"):
            # A subscript may hold blanks and operators: `([a > b]=1)`.
            items.append(self.bracketed("]") if self.take("[") else self._required_word())
        self._expect(")")
        if suffix := self.word():
            items.append(suffix)
        return tuple(items)

    def _redirect(self) -> Redirect | None:
        if not (match := self.scan(_REDIRECT)):
            return None
        self.skip_blanks()
        start = self.position
        redirect = Redirect(match[1] or "", match[2], self._required_word())
        if redirect.operator in ("<<", "<<-"):
            self._heredocs[start] = redirect, self.text[start : self.position]
        return redirect

    # Compound commands. Each starts after its keyword.

    def _parentheses(self) -> Command:
        start = self.position = self.position - 1
        if arithmetic := self.arithmetic():
            return Test((self.token([arithmetic], start),))
        self.position += 1
        return Subshell(self._body(")"))

    def _group(self) -> Command:
        return self._body("}")

    def _if(self) -> Command:
        branches = [(self._body("then"), self._body())]
        while self._take_keyword("elif"):
            branches.append((self._body("then"), self._body()))
        otherwise = self._body() if self._take_keyword("else") else _NOTHING
        self._expect("fi")
        return If(tuple(branches), otherwise)

    def _while(self) -> Command:
        return While(self._body("do"), self._body("done"))

    def _until(self) -> Command:
        return While(Not(self._body("do")), self._body("done"))

    def _for(self) -> Command:
        self.skip_blanks()
        start = self.position
        if arithmetic := self.arithmetic():
            return While(Test((self.token([arithmetic], start),)), self._loop_body())
        name = self._required_word()
        words = [self.token([Parameter("@", True)], start)]
        self._skip_newlines()
        if self._take_keyword("in"):
            words.clear()
            while self.skip_blanks() not in ("", "\n", ";"):
                words.append(self._required_word())
        return For(name.literal or "", tuple(words), self._loop_body())

    def _loop_body(self) -> Script:
        self.skip_blanks()
        self.take(";")
        self._skip_newlines()
        if self._take_keyword("{"):
            return self._body("}")
        self._expect("do")
        return self._body("done")

    def _case(self) -> Command:
        subject, patterns, arms = self._required_word(), [], []
        self._skip_newlines()
        self._expect("in")
        while self._skip_newlines() and self._keyword() != "esac":
            self.take("(")
            words = [self._required_word()]
            while self.skip_blanks() == "|":
                self.position += 1
                words.append(self._required_word())
            self._expect(")")
            patterns.append(tuple(words))
            body = Script(self._commands())
            end = self.scan(_CASE_END)
            arms.append((body, end is not None and end[0] != ";;"))
            if not end:
                break
        self._expect("esac")
        return Case(subject, tuple(patterns), tuple(arms))

    def _test(self) -> Command:
        words: list[Token] = []
        after_match_operator = False
        while self._skip_newlines() and self._keyword() != "]]":
            start = self.position
            if not after_match_operator and (operator := self.scan(_TEST_OPERATOR)):
                words.append(Token((), self.span(start), operator[0]))
            else:
                words.append(self.word(pattern=after_match_operator) or self._required_word())
                after_match_operator = self.text[start : self.position] == "=~"
        self._expect("]]")
        return Test(tuple(words))

    def _function(self) -> Command:
        name = self._required_word()
        self.skip_blanks()
        self.scan(_EMPTY_PARENTHESES)
        return self._function_body(name.literal or "")

    def _function_body(self, name: str) -> Command:
        self._skip_newlines()
        if self._keyword() not in _COMPOUND:
            self._unexpected("{")
        start = self.position
        return Function(name, self._command(), self.span(start))

    def _coproc(self) -> Command:
        self.skip_blanks()
        if self._keyword() not in _COMPOUND:
            self.scan(_COPROC_NAME)
        return Subshell(self._command(), background=True)


_COMPOUND: dict[str, Callable[[Parser], Command]] = {
    "(": Parser._parentheses,
    "{": Parser._group,
    "[[": Parser._test,
    "if": Parser._if,
    "while": Parser._while,
    "until": Parser._until,
    "for": Parser._for,
    "select": Parser._for,
    "case": Parser._case,
    "function": Parser._function,
    "coproc": Parser._coproc,
}
#: What follows one of these is more than a list of words.
_HAVE_A_GRAMMAR = frozenset((*_COMPOUND, *_CLOSING_KEYWORDS, *_TAKE_ASSIGNMENTS, "time"))
