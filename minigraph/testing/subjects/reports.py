"""What a subject's item reports, and the table of subjects that ends a run."""

import hashlib
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from minigraph.core.files import write_whole
from minigraph.migration.records import Response, SubjectResult
from minigraph.migration.results_file import plain
from minigraph.testing.subjects import known
from minigraph.testing.subjects.checks import Finding
from minigraph.testing.subjects.session import session_of
from minigraph.testing.trial import NOT_APPLICABLE, Trial

_FEEDS = Path(".pytest_cache", "subject-feeds")


def conclude_subject(item: pytest.Item, case: str, trial: Trial, report: pytest.TestReport) -> None:
    """Fail `report` for a difference that is not known, and attach its results for xdist."""
    problems, results = [], []
    for finding in trial.findings if report.passed else ():
        results.append(result := finding.result)
        result.test, result.case = report.nodeid, case
        known.apply(session_of(item.config).known, result)
        if result.outcome != "agrees" and (result.is_failure or finding.script.is_small):
            result.script = _script(finding, item.config.invocation_params.dir)
        if result.is_failure:
            result.rerun = trial.rerun_command
            problems.append(_problem(result))
    if problems:
        report.outcome = "failed"
        report.longrepr = "\n\n".join([*problems, f"rerun: {trial.rerun_command}"])
    elif report.passed and not results:
        reason = f"{NOT_APPLICABLE}the test has no check that a subject can run"
        report.outcome, report.longrepr = "skipped", (str(item.path), item.location[1] or 0, reason)
    vars(report)["minigraph"] = {"subject_results": list(map(plain, results))}


def _script(finding: Finding, folder: Path) -> str:
    if finding.script.is_small:
        return finding.script.text(finding.seen.expected.values())
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **finding.script.arrays)
    path = _FEEDS / f"{hashlib.sha256(content.getvalue()).hexdigest()[:16]}.npz"
    write_whole({folder / path: content.getvalue()})
    return finding.script.text(finding.seen.expected.values(), str(path))


def _problem(result: SubjectResult) -> str:
    form = f"route {result.route}{', from a saved file' * result.is_from_file}"
    what = f"Paddle {result.subject} {result.outcome} on {result.op} ({result.kind}, {form})"
    if result.outcome == "agrees":
        return f"{what}, so this known difference no longer occurs: {result.known}"
    keep = (
        f"If this build is known to, put this in a --subject-known file:\n{known.suggested(result)}"
    )
    return f"{what}: {result.detail}\n\n{result.script}\n\n{keep}"


def summary(results: Sequence[SubjectResult]) -> Iterator[str]:
    for name in sorted({result.subject for result in results}):
        own = [result for result in results if result.subject == name]
        counts = Counter(r.outcome for r in own if not r.is_failure)
        others = [f"{counts[each]:,} {each}" for each in get_args(Response)[1:] if counts[each]]
        verified = {r.op for r in own if r.outcome == "agrees" and not r.weakness}
        failures = [result for result in own if result.is_failure]
        yield (
            f"Paddle {name}: {counts['agrees']:,} of {len(own):,} checks agree, in "
            f"{len(verified)} op(s); known: {', '.join(others) or 'none'}; "
            + (f"{len(failures):,} FAILED" if failures else "none failed")
        )
