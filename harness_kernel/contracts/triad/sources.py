"""What a name in Python source refers to, found by reading it. Nothing is imported or run."""

from __future__ import annotations

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from attrs import define

from .files import nearest
from .problems import TriadProblem

SCOPES = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef


@define(eq=False)
class Module:
    file: Path
    tree: ast.Module
    bindings: dict[str, list[ast.AST]]


class Found(NamedTuple):
    """A class, an expression or a whole module."""

    module: Module
    node: ast.AST


#: A `str` is the dotted name of something outside the project, and None is unknown.
Meaning = Found | str | None


def in_scope(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a function, class or module, without the insides of those within it."""
    stack = list(ast.iter_child_nodes(scope))[::-1]
    while stack:
        yield (node := stack.pop())
        if not isinstance(node, SCOPES):
            stack += list(ast.iter_child_nodes(node))[::-1]


def bindings(scope: ast.AST) -> dict[str, list[ast.AST]]:
    """What each name is bound to: a value, a class, an import, or else just the binding node."""
    bound: dict[str, list[ast.AST]] = defaultdict(list)
    values: dict[ast.AST, ast.AST | None] = {}
    for node in in_scope(scope):
        match node:
            case ast.Assign(targets, value):
                values |= dict.fromkeys(targets, value)
            case ast.AnnAssign(target, _, value) | ast.NamedExpr(target, value):
                values[target] = value
            case ast.Name(name, ast.Store()):
                if value := values.get(node, node):  # type: ignore[assignment]
                    bound[name].append(value)
            case ast.ClassDef(name) | ast.FunctionDef(name) | ast.arg(name):
                bound[name].append(node)
            case ast.Import(aliases):
                for alias in aliases:
                    name = alias.name if alias.asname else alias.name.partition(".")[0]
                    bound[alias.asname or name].append(ast.ImportFrom(name, [], 0))
            case ast.ImportFrom(module, aliases, level):
                for alias in aliases:
                    bound[alias.asname or alias.name].append(ast.ImportFrom(module, [alias], level))
            case _ if type(node).__name__ == "TypeAlias":  # which Python 3.11 lacks
                values[node.name] = node.value  # type: ignore[attr-defined]
    return dict(bound)


class Sources:
    def __init__(self, files: list[Path]) -> None:
        self._files = files
        self._namesakes: dict[str, list[Path]] = defaultdict(list)
        for file in files:
            self._namesakes[file.parent.name if file.stem == "__init__" else file.stem].append(file)
        self._modules: dict[Path, Module | None] = {}
        self.problems: list[TriadProblem] = []

    def mentioning(self, word: str) -> Iterator[Module]:
        for file in self._files:
            try:
                wanted = word.encode() in file.read_bytes()
            except OSError:
                wanted = True  # so that `_module` says why
            if wanted and (module := self._module(file)):
                yield module

    def classes_named(self, name: str, origin: Path) -> list[Found]:
        found = [
            Found(module, node)
            for module in self.mentioning(name)
            for node in module.bindings.get(name, ())
            if isinstance(node, ast.ClassDef)
        ]
        return nearest(origin, found, lambda each: each.module.file)

    def resolve(self, module: Module, node: ast.AST, seen: tuple[object, ...] = ()) -> Meaning:
        """Follow aliases, imports and attributes to what an expression stands for."""
        if node in seen:
            return None
        seen = (*seen, node)
        match node:
            case ast.Name(name, ast.Load()):
                known = name in module.bindings or "*" in module.bindings
                return self._member(Found(module, module.tree), name, seen) if known else name
            case ast.Attribute(value, name):
                return self.attribute(module, self.resolve(module, value, seen), name, seen)
            case ast.ImportFrom(dotted, aliases, level):
                source = self._import(module, dotted or "", level)
                if not aliases:
                    return source
                inner = self._import(module, f"{dotted or ''}.{aliases[0].name}".strip("."), level)
                if isinstance(inner, Found):
                    return inner
                return self._member(source, aliases[0].name, seen)
        return Found(module, node)

    def attribute(
        self, module: Module, owner: Meaning, name: str, seen: tuple[object, ...] = ()
    ) -> Meaning:
        if isinstance(owner, str):  # perhaps a package with no `__init__.py`
            return self._import(module, f"{owner}.{name}", 0)
        return self._member(owner, name, seen)

    def _member(self, owner: Meaning, name: str, seen: tuple[object, ...]) -> Meaning:
        if not isinstance(owner, Found):
            return owner and f"{owner}.{name}"
        module, scope = owner
        if not isinstance(scope, ast.Module | ast.ClassDef):
            return None
        bound = module.bindings if scope is module.tree else bindings(scope)
        if nodes := bound.get(name):
            # Imports may repeat, in `try` and `except`. A name assigned twice may be either.
            repeats = len(nodes) > 1 and not all(isinstance(n, ast.ImportFrom) for n in nodes)
            return None if repeats else self.resolve(module, nodes[0], seen)
        guess = None
        for star in bound.get("*", ()):
            if star not in seen and isinstance(star, ast.ImportFrom):
                source = self._import(module, star.module or "", star.level)
                if isinstance(meaning := self._member(source, name, (*seen, star)), Found):
                    return meaning
                guess = guess or meaning
        if module.file.stem == "__init__" and isinstance(
            sub := self._import(module, name, 1), Found
        ):
            return sub
        return guess or name

    def _import(self, importer: Module, dotted: str, level: int) -> Meaning:
        if not level and dotted.partition(".")[0] == "harness_kernel":
            return dotted
        parts = tuple(filter(None, dotted.split(".")))
        tails = [(*parts, "__init__.py"), *([(*parts[:-1], f"{parts[-1]}.py")] if parts else [])]
        folders = importer.file.parents[level - 1 : level] if level else importer.file.parents
        files = [folder.joinpath(*tail) for folder in folders for tail in tails]
        if not level:  # the project may put any of its folders on the path
            listed = [
                f
                for f in self._namesakes[parts[-1]]
                for tail in tails
                if f.parts[-len(tail) :] == tail
            ]
            files += nearest(importer.file, listed, Path)
        for file in files:
            if file != importer.file and file.is_file():
                module = self._module(file)
                return Found(module, module.tree) if module else None
        return dotted

    def _module(self, file: Path) -> Module | None:
        if file not in self._modules:
            self._modules[file] = None
            try:
                source = file.read_bytes()
                with warnings.catch_warnings(action="ignore"):
                    tree = ast.parse(source)
            except (OSError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
                line, cause = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
                problem = f"cannot read this as Python: {cause}"
                self.problems.append(TriadProblem(file, line, "unreadable", problem))
            else:
                self._modules[file] = Module(file, tree, bindings(tree))
        return self._modules[file]
