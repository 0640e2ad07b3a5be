"""A pytest plugin that prints each failure as it happens, so that a run cut short still tells."""

import pytest


class _Printer:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        if report.failed:
            terminal = self._config.get_terminal_writer()
            terminal.line()
            terminal.sep("_", f"FAILED {report.nodeid}", red=True)
            report.toterminal(terminal)
            terminal.flush()

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.pytest_runtest_logreport(report)

    def pytest_sessionfinish(self) -> None:
        self._config.option.tbstyle = "no"  # the summary need only name them


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Printer(config))
