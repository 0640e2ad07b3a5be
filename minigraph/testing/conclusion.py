"""What one item has shown, once it has run: its report, held to the rules, and its results."""

from dataclasses import asdict, dataclass, field
from threading import Event

import pytest

from minigraph.ir import legacy
from minigraph.ir.common.program import BaseProgram
from minigraph.kernels.devices import is_tuned
from minigraph.migration.records import Example, Outcome, Result
from minigraph.migration.results_file import plain
from minigraph.pir_utils import DualRun
from minigraph.static.run_log import NOT_COMPARED, Compared
from minigraph.testing import options, rigour
from minigraph.testing.auto_scan import AutoScanTest
from minigraph.testing.trial import NOT_APPLICABLE, Trial
from minigraph.testing.variants import Variant, dual_settings, only_route


@dataclass
class Witness:
    """What the plugin has seen of a running item."""

    trial: Trial
    default_programs: list[BaseProgram]
    built_pir: Event = field(default_factory=Event)
    asked_ir: Event = field(default_factory=Event)
    compared: Compared | None = None


def skip_reason(report: pytest.TestReport) -> str:
    if report.skipped and isinstance(report.longrepr, tuple):
        return report.longrepr[2].removeprefix("Skipped:").strip()
    return ""


def conclude(
    item: pytest.Function, variant: Variant, witness: Witness, report: pytest.TestReport
) -> None:
    """Fail `report` if its test broke a rule, and attach its results in a form for xdist."""
    outcome: Outcome = report.outcome
    reason = skip_reason(report) or None
    if hasattr(report, "wasxfail") and not report.failed:
        outcome, reason = "known_gap", report.wasxfail
    broken, notes = _broken_rules(item, variant, witness, report), []
    if item.config.option.minigraph_as_paddle:  # our rules of style do not bind Paddle's tests
        binding = [] if report.failed else rigour.failure_caught(witness.trial.results)
        broken, notes = binding, [rule for rule in broken if rule not in binding]
    if broken:
        outcome, report.outcome, report.longrepr = "rejected", "failed", "\n".join(broken)
        vars(report).pop("wasxfail", None)
    compared = [witness.compared] if witness.compared else []
    _withhold_a_pass(item, compared, report)

    tuned = variant.place.label != "cpu" and is_tuned()
    case = report.nodeid.removesuffix(f"[{variant.id}]")
    results = _results(item, variant, witness.trial, outcome, reason)
    for result in results:
        result.test, result.case, result.seconds = report.nodeid, case, round(report.duration, 6)
        result.is_tuned = tuned
        if result.outcome in ("failed", "known_gap", "rejected"):
            result.message, result.rerun = failure_message(report), witness.trial.rerun_command

    for scan in witness.trial.scans:
        scan.outcome, scan.test, scan.is_tuned = outcome, report.nodeid, tuned

    is_apart = dual_settings(item.function) or only_route(item.function)
    example = None
    if witness.trial.example and results and options.results_file(item.config):
        old, new = witness.trial.example
        example = asdict(Example(case, str(old), new and str(new)))
    vars(report)["minigraph"] = {
        "place": variant.place.label,
        "results": list(map(plain, results)),
        "scans": list(map(plain, witness.trial.scans)),
        "example": example,
        "notes": notes,
        "case": case,
        "op_route": None if is_apart else variant.route,
        "compared": [each.arrays for each in compared],
    }


def conclude_helpers(item: pytest.Item, runs: list[DualRun], report: pytest.TestReport) -> None:
    """For a plain test that called helpers under `test_with_pir_api`."""
    broken = rigour.no_pir_op_built(any(run.built_pir for run in runs))
    broken += rigour.ops_left_behind([program for run in runs for program in run.default_programs])
    if broken and report.passed and not item.config.option.minigraph_as_paddle:
        report.outcome, report.longrepr = "failed", "\n".join(broken)
    compared = [run.compared for run in runs if run.compared]
    _withhold_a_pass(item, compared, report)
    arrays = [each.arrays for each in compared]
    vars(report)["minigraph"] = {"results": [], "compared": arrays, "notes": broken}


def _withhold_a_pass(
    item: pytest.Item, compared: list[Compared], report: pytest.TestReport
) -> None:
    if report.passed and (obstacles := [each.obstacle for each in compared if each.obstacle]):
        report.outcome = "skipped"
        report.longrepr = str(item.path), item.location[1] or 0, NOT_COMPARED + obstacles[0]


def failure_message(report: pytest.TestReport | pytest.CollectReport) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else report.longrepr)


def _broken_rules(
    item: pytest.Function, variant: Variant, witness: Witness, report: pytest.TestReport
) -> list[str]:
    if report.failed:
        return []
    if hasattr(report, "wasxfail"):
        return rigour.unexplained_gap(report.wasxfail, _is_strict(item))
    if report.skipped and not skip_reason(report).startswith(NOT_APPLICABLE):
        return rigour.unexplained_skip(skip_reason(report)) + rigour.failure_caught(
            witness.trial.results
        )

    trial = witness.trial
    broken = [*dict.fromkeys(trial.broken_rules), *rigour.ops_left_behind(witness.default_programs)]
    if only_route(item.function):
        return broken
    if isinstance(item.instance, AutoScanTest) and not dual_settings(item.function):
        broken += rigour.nothing_scanned(trial.scan_checks or report.skipped)
    elif item.cls and not dual_settings(item.function):
        broken += rigour.nothing_compared(trial.results)
        broken += rigour.gradient_unchecked(item.cls, trial.cases)
    elif variant.route == "pir":
        broken += rigour.no_pir_op_built(witness.built_pir.is_set())
    return broken


def _is_strict(item: pytest.Item) -> bool:
    by_default = item.config.getini("xfail_strict")
    return any(mark.kwargs.get("strict", by_default) for mark in item.iter_markers("xfail"))


def _results(
    item: pytest.Function, variant: Variant, trial: Trial, outcome: Outcome, reason: str | None
) -> list[Result]:
    """A check that passed proves nothing in a test that did not, unless it was another route's."""
    results = list(trial.results)
    for result in results:
        if outcome == "passed" and result.outcome == "failed":
            result.outcome, result.reason = "not_applicable", f"the test expects a {result.reason}"
        elif outcome == "rejected" or not _stands_anyway(result):
            result.outcome, result.reason = outcome, reason

    is_unrecorded = outcome != "passed" and all(map(_stands_anyway, results))
    op = getattr(item.instance, "op_type", None)
    is_routine = (reason or "").startswith(NOT_APPLICABLE)
    if only_route(item.function):  # a table's scan has records of its own
        is_routine |= outcome == "skipped" or bool(trial.scans)
    if is_unrecorded and not is_routine and isinstance(op, str) and op in legacy.LegacyOp.registry:
        place = variant.place.label
        results.append(Result(op, variant.route, place, outcome=outcome, reason=reason))
    return results


def _stands_anyway(result: Result) -> bool:
    return result.outcome == "not_applicable" or (result.is_baseline and result.outcome == "passed")
