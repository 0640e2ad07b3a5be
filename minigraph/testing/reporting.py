"""Gathering each item's evidence, under pytest-xdist too, and reporting it when the run ends."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytest

from minigraph.kernels.devices import find_gpus, unused_gpu_notice
from minigraph.testing.results import Result, write_results
from minigraph.testing.summary import op_table
from minigraph.testing.trial import Outcome, Trial
from minigraph.testing.variants import Variant


def attach_evidence(
    report: pytest.TestReport, variant: Variant, trial: Trial, compared: int | None
) -> None:
    """A report carries its attributes from a worker to the controller, if they are plain data."""
    outcome: Outcome = (
        "known_gap" if hasattr(report, "wasxfail") and report.skipped else report.outcome
    )
    item = {
        "test": report.nodeid,
        "case": _without_variant(report.nodeid, variant),
        "seconds": round(report.duration, 6),
    }
    results = [asdict(evidence) | item for evidence in trial.evidence]
    for result in results:
        # A check that passed proves nothing in a test that failed, unless it was another route's.
        is_sound_baseline = result["is_baseline"] and result["outcome"] == "passed"
        if result["outcome"] != "not_applicable" and not is_sound_baseline:
            result["outcome"] = outcome
    vars(report)["minigraph"] = {
        "place": variant.place.label,
        "results": results,
        "compared": compared,
    }


def _without_variant(nodeid: str, variant: Variant) -> str:
    return nodeid.removesuffix(f"[{variant.id}]")


class Reporter:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.results: list[Result] = []
        self.items_by_place: Counter[str] = Counter()
        self.arrays_compared: list[int] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if attached := getattr(report, "minigraph", None):
            self.results += attached["results"]
            self.items_by_place[attached["place"]] += 1
            if attached["compared"] is not None:
                self.arrays_compared.append(attached["compared"])

    def pytest_sessionfinish(self) -> None:
        if path := self.config.getoption("migration_results"):
            destination = self.config.invocation_params.dir / Path(path)
            write_results(destination, self.results, self.config.rootpath)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not self.items_by_place:
            return
        write = terminalreporter.write_line
        terminalreporter.section("minigraph")
        if self.results:
            write(op_table(self.results, list(dict.fromkeys(["cpu", "gpu", *self.items_by_place]))))
        if self.arrays_compared:
            write(
                f"test_with_pir_api: {sum(self.arrays_compared)} fetched arrays were identical in "
                f"both IRs; {self.arrays_compared.count(0)} PIR item(s) could not be compared."
            )
        if not self.config.getoption("places") and not find_gpus().number:
            write(
                f"{self.items_by_place['cpu']} GPU cases not run: {find_gpus().why_none}",
                yellow=True,
            )
        if notice := unused_gpu_notice():
            terminalreporter.write_sep("!", red=True)
            write(notice, red=True, bold=True)
            terminalreporter.write_sep("!", red=True)
