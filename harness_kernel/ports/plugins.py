"""Loads the plugins that the policy lists. Any fault is a `ConfigError` that names the plugin."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from ..model.errors import ConfigError, suggest
from ..model.policy import Policy

T = TypeVar("T")

ENTRY_POINT_GROUP = "harness_kernel"


class Plugin(NamedTuple):
    name: str
    policy: Policy
    file: Path | None
    hooks: Mapping[str, Callable[[], object]]

    def results(self, hook: str, kind: type[T]) -> list[T]:
        """What the plugin adds through a hook, checked for its type."""
        with _blaming(self.policy, self.name, f"in {hook}"):
            result = self.hooks.get(hook, list)()
        if not isinstance(result, list | tuple) or not all(isinstance(r, kind) for r in result):
            raise self.error(
                f"returned {result!r:.80} from {hook}; return a list of {kind.__name__}"
            )
        return list(result)

    def error(self, problem: str) -> ConfigError:
        return _error(self.policy, self.name, problem)


def load_plugins(policy: Policy) -> tuple[Plugin, ...]:
    return tuple(_load(name, policy) for name in dict.fromkeys(policy.plugins))


def _error(policy: Policy, name: str, problem: str) -> ConfigError:
    return policy._error("plugins", f"{name!r} {problem}")


@contextmanager
def _blaming(policy: Policy, name: str, doing: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        from traceback import extract_tb

        own = [
            f for f in extract_tb(error.__traceback__) if Path(f.filename).name == Path(name).name
        ]
        where = f" at line {own[-1].lineno}" if own else ""
        problem = (
            f"failed {doing} ({type(error).__name__}{where}: {error}); mend it or remove it here"
        )
        raise _error(policy, name, problem) from error


def _load(name: str, policy: Policy) -> Plugin:
    import pluggy

    from ..model import hookspecs

    # A manager for each plugin: its hooks are called alone, so none can see another's results.
    manager = pluggy.PluginManager(hookspecs.PROJECT_NAME)
    manager.add_hookspecs(hookspecs)
    with _blaming(policy, name, "to load"):
        plugin = _import(name, policy.source.parent if policy.source else Path.cwd())
        manager.register(plugin)

    hooks = [hook for hook in dir(hookspecs) if hook.startswith("harness_")]
    marked = {caller.name: caller for caller in manager.get_hookcallers(plugin) or ()}
    for hook in sorted(marked.keys() - hooks):
        raise _error(policy, name, f"has the unknown hook {hook}; {suggest(hook, hooks)}")
    for hook in hooks:
        if hasattr(plugin, hook) and hook not in marked:
            raise _error(policy, name, f"does not mark {hook}; put @hk.hookimpl on it")
    if not marked:
        raise _error(policy, name, f"implements no hook; add one of {', '.join(hooks)}")

    functions = {}
    for hook, caller in marked.items():
        first, *others = caller.get_hookimpls()
        if others or first.wrapper or first.hookwrapper:
            raise _error(policy, name, f"wraps or repeats {hook}; a plugin can only add")
        functions[hook] = first.function
    module = plugin if isinstance(plugin, ModuleType) else sys.modules.get(plugin.__module__)
    file = getattr(module, "__file__", None)
    return Plugin(name, policy, Path(file).resolve() if file else None, functions)


def _import(name: str, folder: Path) -> Any:
    if name.endswith(".py"):
        return _run_file(folder / name.replace("\\", "/"))
    if "/" in name or "\\" in name:
        raise FileNotFoundError("a plugin's file ends in .py")
    from importlib import import_module, metadata

    for entry_point in metadata.entry_points(group=ENTRY_POINT_GROUP, name=name):
        return entry_point.load()
    return import_module(name)


def _run_file(path: Path) -> ModuleType:
    """From the source alone: a cached `.pyc` is a file that the guard does not protect."""
    module = ModuleType(f"harness_plugin:{path.resolve().with_suffix('')}")
    module.__file__ = str(path)
    code = compile(path.read_bytes(), path, "exec", dont_inherit=True)
    sys.modules[module.__name__] = module  # attrs and dataclasses look their module up
    exec(code, module.__dict__)
    return module
