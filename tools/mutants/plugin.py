"""The pytest plugin that plants an `Edit`, and writes down what became of it."""

import json
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from tools.mutants.edits import Edit, is_own_fault
from tools.mutants.mutant import Fault
from tools.mutants.verdict import Verdict


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--mutant", help="the Edit to plant, as a JSON list of its fields")
    parser.addoption("--mutant-verdict", type=Path, help="the file for the Verdict")


def pytest_configure(config: pytest.Config) -> None:
    edit = Edit(*json.loads(config.getoption("mutant")))
    config.pluginmanager.register(_Planter(edit, config.getoption("mutant_verdict")))


class _Planter:
    def __init__(self, edit: Edit, path: Path) -> None:
        self.edit, self.path = edit, path
        self.verdict = Verdict()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        with ExitStack() as stack:
            stack.callback(lambda: self.path.write_text(json.dumps(self.verdict)))
            try:
                self.code = stack.enter_context(self.edit.planted())
            except Fault as fault:
                self.verdict = Verdict(fault=str(fault))
                session.items.clear()
            return (yield)

    def pytest_runtest_logstart(self) -> None:
        self.verdict = self.verdict._replace(tests_run=self.verdict.tests_run + 1)

    def pytest_exception_interact(self, node: pytest.Item, call: pytest.CallInfo[Any]) -> None:
        error = call.excinfo.value if call.excinfo else None
        if call.when == "collect":
            self.verdict = Verdict(fault=f"{node.nodeid} cannot be collected")
        elif not self.edit.may_crash and is_own_fault(error, self.code):
            self.verdict = Verdict(fault=f"its own code failed in {node.nodeid}: {error!r}")
        else:
            self.verdict = self.verdict._replace(caught_by=node.nodeid)
