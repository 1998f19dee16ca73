"""`--harness-floor`: test items that need no test file."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pytest

from harness_kernel import ConfigError, Guard, floor_coverage
from harness_kernel.guard.examples import example_faults
from harness_kernel.guard.floor import hosts_in_use

from .checks import Check
from .project import folder_under_test, guard_for

_NODE_ID = "harness-floor"


class FloorPlugin:
    def __init__(self, config: pytest.Config) -> None:
        try:
            self._guard = guard_for(config, folder_under_test(config))
        except ConfigError as error:
            raise pytest.UsageError(str(error)) from None

    def pytest_report_header(self) -> str:
        return f"harness: {self._guard.policy.source or 'no harness.toml, so the default policy'}"

    def pytest_harness_checks(self, guard: Guard) -> Iterator[Check]:
        for rule in guard.rules:
            if rule.fires or rule.passes:
                yield Check(f"rule[{rule.id}]", partial(example_faults, guard, rule))
        for host in hosts_in_use(guard):
            yield Check(f"host[{host}]", partial(floor_coverage, guard, [host]), host)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            floor = Floor.from_parent(collector, name=_NODE_ID, nodeid=_NODE_ID, guard=self._guard)
            report.result.append(floor)
        return report


class Floor(pytest.Collector):
    def __init__(self, *, guard: Guard, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._guard = guard

    def collect(self) -> Iterator[CheckItem]:
        source = self._guard.policy.source
        folder = source.parent if source else folder_under_test(self.config)
        added = self.config.hook.pytest_harness_checks(guard=self._guard, folder=folder)
        for check in chain.from_iterable(added):
            yield CheckItem.from_parent(self, name=check.name, faults=check.faults)


class CheckItem(pytest.Item):
    """Passes when `faults` finds none."""

    def __init__(self, *, faults: Callable[[], Iterable[object]], **keywords: Any) -> None:
        super().__init__(**keywords)
        self._faults = faults

    def runtest(self) -> None:
        if faults := list(self._faults()):
            pytest.fail("\n".join(map(str, faults)), pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.config.rootpath / _NODE_ID, None, self.name
