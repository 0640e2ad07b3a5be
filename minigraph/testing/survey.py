"""Finding an op's tests, running them, and seeing what they leave unchecked."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.ir.common.signature import Parameter
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.legacy.definition import slot_label
from minigraph.migration.inventory import Port
from minigraph.migration.records import ROUTES, Kind, Result, SubjectResult
from minigraph.testing.op_case import OpCase
from minigraph.testing.routes import build_legacy
from minigraph.testing.trial import current_trial


def files_that_name(op: str, places: Sequence[Path]) -> list[Path]:
    quoted = re.compile(b"[\"']%s[\"']" % re.escape(op.encode()))
    return sorted(
        {f for place in places for f in _test_files(place) if quoted.search(f.read_bytes())}
    )


def _test_files(place: Path) -> Iterator[Path]:
    if place.is_file():
        yield place
    for folder, subfolders, files in os.walk(place):
        is_venv = "pyvenv.cfg" in files
        subfolders[:] = [name for name in subfolders if not (is_venv or name.startswith("."))]
        yield from (Path(folder, f) for f in files if re.fullmatch(r"test_.*\.py|.*_test\.py", f))


@dataclass(eq=False)
class Survey:
    """A pytest plugin that keeps what one op's tests did on the CPU."""

    op: str
    subjects: Sequence[str]
    """Interpreters that have Paddle."""
    cases: list[OpCase] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    subject_results: list[SubjectResult] = field(default_factory=list)
    broken_files: dict[str, str] = field(default_factory=dict)
    """Each with the last line of its error."""

    def run(self, files: Sequence[Path]) -> None:
        options = [
            "--minigraph-place",
            "cpu",
            "-p",
            "no:cacheprovider",
            "--continue-on-collection-errors",
        ]
        options += ["-p", "pytest_minigraph", "-W", "ignore::pytest.PytestAssertRewriteWarning"]
        options += [f"--minigraph-subject={python}" for python in self.subjects]
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
            status = pytest.main([*options, *map(str, files)], plugins=[self])
        if status == pytest.ExitCode.USAGE_ERROR:
            raise ValueError(f"pytest could not start: {errors.getvalue().strip()}")

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        def may_test_the_op(item: pytest.Item) -> bool:
            cls = getattr(item, "cls", None)
            return hasattr(cls, "check_output") and getattr(cls, "op_type", self.op) == self.op

        items[:] = filter(may_test_the_op, items)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.broken_files[report.nodeid] = report.longreprtext.splitlines()[-1].removeprefix(
                "E   "
            )

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        attached = getattr(report, "minigraph", {})
        ours, theirs = (attached.get(key, []) for key in ("results", "subject_results"))
        self.results += [Result(**r) for r in ours if r["op"] == self.op]
        self.subject_results += [SubjectResult(**r) for r in theirs if r["op"] == self.op]
        if report.when == "call" and (trial := current_trial.get()):
            self.cases += [case for case in trial.cases if case.definition.name == self.op]

    @property
    def agreeing_subjects(self) -> list[str]:
        telling = (r for r in self.subject_results if r.outcome == "agrees" and not r.weakness)
        return sorted({result.subject for result in telling})

    def disagreement(self) -> str | None:
        """Why the subjects do not bear the op out, if they do not."""
        if failures := [result for result in self.subject_results if result.is_failure]:
            return f"{len(failures)} check(s) fail, such as `{failures[0].rerun}`"
        return None if self.agreeing_subjects else "no check on data that matter has agreed"

    def broken(self) -> list[str]:
        return [
            f"a test file that imports: {file}: {why}" for file, why in self.broken_files.items()
        ]

    def lacks(self, definition: LegacyOp) -> list[str]:
        lines = self.broken()
        if not self.results:
            return [*lines, "tests"]
        if failed := {r.test: r.rerun for r in self.results if r.outcome in ("failed", "rejected")}:
            lines.append(
                f"passing tests: {len(failed)} fail, such as `{next(iter(failed.values()))}`"
            )
        lines += sorted(
            {f"a fix for: {r.reason}" for r in self.results if r.outcome == "known_gap"}
        )
        kinds: list[Kind] = ["forward", "gradient"] if definition.differentiable else ["forward"]
        taken = self._dtypes_taken()
        for kind in kinds:
            passed = [r for r in self.results if r.kind == kind and r.outcome == "passed"]
            if passed and all(r.weakness for r in passed):
                lines.append(f"{kind} tests on other data: in these, {passed[0].weakness}")
            elif routes := [x for x in ROUTES if all(r.route != x or r.weakness for r in passed)]:
                lines.append(f"{kind} tests that pass by the route(s) {', '.join(routes)}")
            tested = {result.dtype for result in self.results if result.kind == kind}
            wanted = [t.name for t in taken if kind == "forward" or t.is_inexact]
            if untested := [name for name in wanted if name not in tested]:
                lines.append(f"{kind} tests of the dtype(s) {', '.join(untested)}")
        checked = {slot for r in self.results if not r.weakness for slot in r.gradient_of}
        if slots := [slot for slot in Port(definition).gradient_slots if slot not in checked]:
            lines.append(f"a gradient check for {', '.join(slots)}")
        parameters = definition.signature.parameters.values()
        if names := [p.name for p in parameters if not any(_varies(p, c) for c in self.cases)]:
            lines.append(f"a test that does not leave {', '.join(names)} at the default")
        return lines

    def _dtypes_taken(self) -> list[DType]:
        """Those for which the legacy op accepts one of its test cases, converted."""
        samples = {case.dtype: case for case in self.cases}
        inexact = [case for dtype, case in samples.items() if dtype.is_inexact]
        # An integer case would have its indices converted along with its data.
        cases = inexact or list(samples.values())
        return [dtype for dtype in dtypes.ALL if any(_accepts(case, dtype) for case in cases)]


def _varies(parameter: Parameter, case: OpCase) -> bool:
    if not parameter.is_attribute or parameter.name not in case.attrs:
        return slot_label(parameter.name) in case.inputs
    try:
        return bool(parameter.kind(case.attrs[parameter.name]) != parameter.default)
    except TypeError:  # it is fed
        return True


def _accepts(case: OpCase, dtype: DType) -> bool:
    try:
        with np.errstate(all="ignore"):
            build_legacy(case.converted({case.dtype: dtype}))
    except (TypeError, ValueError):
        return False
    return True
