"""Gathering each item's results, under pytest-xdist too, and reporting them when the run ends."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytest

from minigraph.core.files import BadFile
from minigraph.kernels.devices import find_gpus, unused_gpu_notice
from minigraph.migration.inventory import all_facts, pass_facts
from minigraph.migration.provenance import new_run, this_machine
from minigraph.migration.records import (
    Example,
    Failure,
    Machine,
    OpFacts,
    PassFacts,
    Result,
    Run,
    Scan,
    SubjectResult,
)
from minigraph.migration.results_file import write_run
from minigraph.static.run_log import NOT_COMPARED
from minigraph.testing import options
from minigraph.testing.as_paddle.tally import Tally, summary
from minigraph.testing.conclusion import failure_message, skip_reason
from minigraph.testing.subjects import reports
from minigraph.testing.subjects.known import Known
from minigraph.testing.subjects.session import session_of
from minigraph.testing.summary import op_table

_UNUSED = "no check matches this known difference:"


def _project(config: pytest.Config) -> Path:
    """Paddle's tests lie in its checkout, whose commit is not that of what they test."""
    return config.invocation_params.dir if config.option.minigraph_as_paddle else config.rootpath


def worker_facts(config: pytest.Config) -> dict[str, Any]:
    """Only a process that ran tests knows its device, and the ops that their modules registered."""
    return {
        "machine": asdict(this_machine()),
        "ops": list(map(asdict, all_facts(_project(config)))),
        "passes": list(map(asdict, pass_facts())),
    }


def _failure(report: pytest.TestReport | pytest.CollectReport, message: str) -> Failure:
    return Failure(report.nodeid, message, getattr(report, "minigraph_rerun", None))


class Reporter:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.results: list[Result] = []
        self.scans: list[Scan] = []
        self.subject_results: list[SubjectResult] = []
        self.other_failures: list[Failure] = []
        self.examples: dict[str, tuple[tuple[object, ...], Example]] = {}
        self.workers: list[dict[str, Any]] = []
        self.items_by_place: Counter[str] = Counter()
        self.compared: list[int] = []
        """For each dual-IR test, how many arrays were identical."""
        self.not_compared: list[Failure] = []
        self.tally = Tally()
        self.items_ended = 0
        self.unused: list[Known] = []
        self.write_error: BadFile | None = None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.other_failures.append(_failure(report, failure_message(report)))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.items_ended += report.when == "teardown"
        if of_subject := getattr(report, "minigraph", {}).get("subject_results"):
            self.subject_results += [SubjectResult(**fields) for fields in of_subject]
            return
        if self.config.option.minigraph_as_paddle and "subject" not in report.keywords:
            self.tally.add(report)
        results = []
        if "results" in (attached := getattr(report, "minigraph", {})):
            results = [Result(**fields) for fields in attached["results"]]
            self.results += results
            self.scans += [Scan(**fields) for fields in attached.get("scans", ())]
            self.compared += attached["compared"]
            if "place" in attached:
                self.items_by_place[attached["place"]] += 1
            if attached.get("example"):
                self._offer(Example(**attached["example"]), results[-1])
        if (reason := skip_reason(report)).startswith(NOT_COMPARED):
            self.not_compared.append(_failure(report, reason.removeprefix(NOT_COMPARED)))
        if report.failed and not any(result.outcome == "failed" for result in results):
            self.other_failures.append(_failure(report, failure_message(report)))

    def _offer(self, example: Example, source: Result) -> None:
        """Keep the op's fullest example, by a rule that does not depend on the order of tests."""
        rank = (example.pir is None, source.kind != "gradient", source.test)
        if source.op not in self.examples or rank < self.examples[source.op][0]:
            self.examples[source.op] = rank, example

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if facts := getattr(node, "workeroutput", {}).get("minigraph"):
            self.workers.append(facts)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if self.config.getoption("collectonly"):
            return
        is_cut_short = exitstatus in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.INTERNAL_ERROR)
        is_cut_short |= self.items_ended < session.testscollected  # as by pytest.exit, with a 0
        is_cut_short |= bool(session.shouldfail or session.shouldstop)
        if not is_cut_short:
            self.unused += session_of(self.config).unused(self.subject_results, self.config)
        if self.unused:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if not (path := options.results_file(self.config)):
            return
        run = self._run()
        run.stopped_early = is_cut_short
        try:
            write_run(path, run)
        except BadFile as error:
            self.write_error, session.exitstatus = error, pytest.ExitCode.USAGE_ERROR

    def _run(self) -> Run:
        run = new_run(_project(self.config))
        run.paddle_tests = self.tally.tests()
        sources = self.workers or [worker_facts(self.config)]
        machines = {repr(source["machine"]): Machine(**source["machine"]) for source in sources}
        ops = {op["name"]: OpFacts(**op) for source in sources for op in source["ops"]}
        for name in ops.keys() & self.examples.keys():
            _, ops[name].example = self.examples[name]
        run.machines = [machine for _, machine in sorted(machines.items())]
        run.ops = [op for _, op in sorted(ops.items())]
        passes = {
            each["name"]: PassFacts(**each) for source in sources for each in source["passes"]
        }
        run.passes, run.scans = list(passes.values()), sorted(self.scans, key=lambda s: s.test)
        # A test may register an op for its own duration.
        run.results = sorted((r for r in self.results if r.op in ops), key=lambda r: r.test)
        run.other_failures = sorted(self.other_failures, key=lambda failure: failure.test)
        run.other_failures += [
            Failure(r.test, r.message, r.rerun)
            for r in self.results
            if r.op not in ops and r.message
        ]
        run.other_failures += [Failure(str(k.test or k.op), f"{_UNUSED}\n{k}") for k in self.unused]
        run.subjects = [subject.facts for subject in session_of(self.config).subjects]
        run.subject_results = sorted(
            (r for r in self.subject_results if r.op in ops), key=lambda r: r.test
        )
        run.not_compared = sorted(self.not_compared, key=lambda failure: failure.test)
        return run

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        write = terminalreporter.write_line
        if self.write_error:
            write(f"--migration-results: {self.write_error}", red=True)
        if self.subject_results or self.unused:
            terminalreporter.section("subjects")
            write("\n".join(reports.summary(self.subject_results)))
        for entry in self.unused:
            write(f"FAILED: {_UNUSED}\n{entry}", red=True)
        paddle_tests = self.tally.tests()
        if not (self.items_by_place or self.compared or self.not_compared or paddle_tests):
            return
        terminalreporter.section("minigraph")
        if self.results:
            write(op_table(self.results, list(dict.fromkeys(["cpu", "gpu", *self.items_by_place]))))
        if self.compared:
            arrays = sum(self.compared)
            write(f"test_with_pir_api: {arrays} fetched arrays were identical in both IRs.")
        for test in sorted(self.not_compared, key=lambda failure: failure.test):
            write(f"NOT COMPARED {test.test}: {test.message}", yellow=True)
        if paddle_tests:
            write("\n".join(summary(paddle_tests)))
        missed = 0 if options.chosen_places(self.config) else self.items_by_place["cpu"]
        if missed and "gpu" not in self.items_by_place and not find_gpus().number:
            write(f"{missed} GPU cases not run: {find_gpus().why_none}", yellow=True)
        if notice := unused_gpu_notice():
            terminalreporter.write_sep("!", red=True)
            write(notice, red=True, bold=True)
            terminalreporter.write_sep("!", red=True)
