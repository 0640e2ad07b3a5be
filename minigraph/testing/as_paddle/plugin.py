"""The hooks that `--as-paddle` adds: importing Paddle's files, and judging each item."""

import inspect
import os
import sys
import unittest
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import pytest

from minigraph.core import dtypes
from minigraph.core.errors import lacks_reached
from minigraph.core.scoping import bound
from minigraph.kernels.devices import chosen_place
from minigraph.static.isolation import isolated
from minigraph.testing import options
from minigraph.testing.as_paddle import checkout
from minigraph.testing.as_paddle.modules import paddle_meaning_minigraph
from minigraph.testing.as_paddle.patches import patches
from minigraph.testing.as_paddle.verdict import amend
from minigraph.testing.as_paddle.visit import Visit, current_visit, mode
from minigraph.testing.trial import places_present
from minigraph.testing.variants import dual_settings, variant_of


@contextmanager
def _environment_restored() -> Iterator[None]:
    before = os.environ.copy()
    try:
        yield
    finally:
        if os.environ.copy() != before:
            os.environ.clear()
            os.environ.update(before)


class AsPaddle:
    def __init__(self, config: pytest.Config) -> None:
        self.places = places_present()
        """For a conftest.py, which is imported before the options are read."""
        self.default_dtypes: dict[Path, str] = {}
        """What each file chose as it was imported."""
        self.paths: list[str] = []
        self.undo = ExitStack()
        config.add_cleanup(self.undo.close)
        self.finder = self.undo.enter_context(paddle_meaning_minigraph())
        self.undo.enter_context(bound(current_visit, Visit(self.places, is_import=True)))
        self.undo.enter_context(mock.patch.object(sys, "path", list(sys.path)))
        for patch in patches():
            self.undo.enter_context(patch)

    def pytest_configure(self, config: pytest.Config) -> None:
        self.places[:] = options.places(config)
        if not config.option.minigraph_as_paddle:  # the project has an option of that name
            self.undo.close()
            config.pluginmanager.unregister(self)

    @contextmanager
    def visiting(self, file: Path, is_import: bool) -> Iterator[Visit]:
        """Paddle runs each file in a process of its own, so nothing that one sets may last."""
        visit = Visit(self.places, is_import)
        with (
            isolated(checkout.default_ir(file)) as visit.default_programs,
            dtypes.default_dtype(self.default_dtypes.get(file, "float32")),
            bound(current_visit, visit),
            bound(lacks_reached, visit.lacks),
            bound(mode, "static"),
            bound(chosen_place, None),
            _environment_restored(),
        ):
            yield visit

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        """Paddle's harness, whose name pytest would take for a test's.

        And if only files are named, the thousands beside them, which it would look at too.
        """
        are_files = all(arg.partition("::")[0].endswith(".py") for arg in config.args)
        return are_files or collection_path.name.endswith("op_test.py") or None

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        if not isinstance(collector, pytest.Module):
            return (yield)
        self._search(list(map(str, checkout.import_paths(collector.path))))
        with self.visiting(collector.path, is_import=True):
            self._import(collector)
            self.default_dtypes[collector.path] = dtypes.get_default_dtype()
            report = yield
        # As unittest does. Some files make their classes in a set's order, which varies by worker.
        report.result.sort(key=lambda node: node.name)
        return report

    def _search(self, paths: list[str]) -> None:
        """Two folders may each have a `utils` or a `test_mean_op`, so the last one's must go."""
        if paths == self.paths:
            return
        for name, module in list(sys.modules.items()):
            file = inspect.getattr_static(module, "__file__", None)  # which wakes no lazy module
            if isinstance(file, str) and os.path.dirname(file) in self.paths and name != "conftest":
                del sys.modules[name]
        self.finder.forget_absent()
        sys.path[:] = [*paths, *(path for path in sys.path if path not in paths + self.paths)]
        self.paths = paths

    def _import(self, collector: pytest.Module) -> None:
        """Again for each module that it needs and that is absent, which is then `Missing`."""
        while True:
            try:
                collector.obj  # noqa: B018
                return
            except BaseException as error:
                absent = getattr(error.__cause__, "name", None)
                if not isinstance(error.__cause__, ModuleNotFoundError) or not absent:
                    return  # pytest tries once more, and reports it
                if self.finder.owns(absent):
                    return
                self.finder.absent.add(absent)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(
        self, collector: pytest.Module | pytest.Class, obj: object
    ) -> list[pytest.Item] | None:
        """Paddle runs its files with unittest, so a mixin or a helper may have a test's name."""
        if not isinstance(collector, pytest.Module) or "pytest" in vars(collector.obj):
            return None
        if inspect.isclass(obj):
            is_helper = bool(type.__subclasses__(obj)) and not issubclass(obj, unittest.TestCase)
        else:
            is_helper = inspect.isfunction(obj) and bool(inspect.signature(obj).parameters)
        classes = filter(inspect.isclass, vars(collector.obj).values())
        return [] if is_helper and any(issubclass(c, unittest.TestCase) for c in classes) else None

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if variant_of(item) is None and checkout.runs_pir(item.path):
            item.add_marker("pir")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        with self.visiting(item.path, is_import=False) as visit:
            test = getattr(item, "function", None)
            visit.is_op_test = variant_of(item) is not None and not dual_settings(test)
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        lacks = list(current_visit.get().lacks)  # printing a traceback may add to them
        report = yield
        amend(report, item, call.excinfo and call.excinfo.value, lacks)
        return report
