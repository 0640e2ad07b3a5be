"""The pytest plugin, which `pytest_minigraph` starts. It leaves unrelated tests alone."""

import ast
import gc
import unittest
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache, partial
from pathlib import Path

import pytest

from minigraph.core.scoping import bound
from minigraph.ir import legacy, pir
from minigraph.ir.context import active_ir, ir_is_asked
from minigraph.kernels.devices import chosen_place
from minigraph.pir_utils import DualRun, dual_runs, ir_is_chosen
from minigraph.static.isolation import isolated, rewound
from minigraph.static.pir_watch import watching_pir
from minigraph.static.run_log import NOT_COMPARED, RunLog
from minigraph.testing import options, running_ahead
from minigraph.testing.baseline import FILLS, HELD_TO, run_baseline
from minigraph.testing.conclusion import Witness, conclude, conclude_helpers, skip_reason
from minigraph.testing.gaps import gaps_of
from minigraph.testing.reporting import Reporter, worker_facts
from minigraph.testing.subjects.reports import conclude_subject
from minigraph.testing.subjects.session import session_of
from minigraph.testing.tables import lost
from minigraph.testing.trial import NOT_APPLICABLE, current_trial
from minigraph.testing.variants import dual_settings, variant_of, variants_of, with_variants

_HELPER_RUNS = pytest.StashKey[list[DualRun]]()
_WITNESS = pytest.StashKey[Witness]()

_OBJECTS_PER_COLLECTION = 20_000

# What a check or an op raises. Any other error is a slip in the test, and no gap.
_GAPS = (AssertionError, NotImplementedError, TypeError, ValueError)


def pytest_configure(config: pytest.Config) -> None:
    options.chosen_places(config)  # one that is not there stops the run
    session_of(config)
    # Programs are cycles, and the collector would otherwise take a tenth of the time.
    config.add_cleanup(partial(gc.set_threshold, *gc.get_threshold()))
    gc.set_threshold(max(gc.get_threshold()[0], _OBJECTS_PER_COLLECTION))
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(config))


# Collection.


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    if not (isinstance(collector, pytest.Class) and issubclass(collector.obj, unittest.TestCase)):
        report = yield
        if report.failed:
            vars(report)["minigraph_rerun"] = options.rerun_command(collector)
        return report
    if not vars(collector).setdefault("has_variants", False):
        config = collector.config
        collector.obj = with_variants(
            collector.obj, lambda: options.places(config), session_of(config).subjects
        )
        vars(collector)["has_variants"] = True
    report = yield
    replaced = {node.name.partition("[")[0] for node in report.result if variant_of(node)}
    report.result[:] = [node for node in report.result if node.name not in replaced]
    return report


def pytest_pycollect_makeitem(collector: pytest.Module, name: str, obj: dict[type, int]) -> None:
    for line in lost.lines_of_lost(obj, collector.obj) if name == lost.MADE else ():
        raise collector.CollectError(
            f"the table at {collector.path.name}:{line} would never run; "
            "assign it to a name that no other table has"
        )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if dual_settings(metafunc.function):
        variants = variants_of(metafunc.function, None, lambda: options.places(metafunc.config))
        metafunc.parametrize(
            "minigraph_variant", variants, ids=[v.id for v in variants], indirect=True
        )


def pytest_itemcollected(item: pytest.Item) -> None:
    if not isinstance(item, pytest.Function):
        return
    if (variant := variant_of(item)) is None:
        if not item.get_closest_marker("legacy_ir") and _imports_minigraph(item.path):
            item.add_marker("pir")
        return
    if variant.route != "legacy":
        item.add_marker("pir")
    if variant.subject:
        item.add_marker("subject")
        return
    for gap in gaps_of(item.function, item.cls):
        if gap.covers(variant.route, variant.place.label):
            item.add_marker(pytest.mark.xfail(reason=gap.reason, strict=True, raises=_GAPS))


@cache
def _imports_in(source: bytes) -> set[str]:
    nodes = list(ast.walk(ast.parse(source))) if b"minigraph" in source else []
    names = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {name.partition(".")[0] for name in names}


def _imports_minigraph(file: Path) -> bool:
    return file.suffix == ".py" and "minigraph" in _imports_in(file.read_bytes())


def pytest_collection_finish(session: pytest.Session) -> None:
    running_ahead.link(session.items)
    _freeze_once()


_freeze_once = cache(gc.freeze)
"""Modules and items last to the end, but not those of a pytest that a test starts."""


# Running.


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    variant = variant_of(item)
    if not (isinstance(item, pytest.Function) and variant and variant.route == "pir"):
        return (yield)
    if not (dual := dual_settings(item.function)) or dual.differs:
        return (yield)
    run_baseline(item, variant)
    try:
        return (yield)
    finally:
        del item.stash[HELD_TO]


@contextmanager
def surroundings(request: pytest.FixtureRequest) -> Iterator[None]:
    """Puts an item, with its other fixtures and its setUp, under its IR and on its place."""
    item, variant = request.node, variant_of(request.node)
    with ExitStack() as stack:
        if variant:
            ir = legacy.Program if variant.route == "legacy" else pir.Program
            trial, defaults = options.new_trial(item, variant), stack.enter_context(isolated(ir))
            item.stash[_WITNESS] = Witness(trial, defaults, stack.enter_context(watching_pir()))
            stack.enter_context(bound(ir_is_asked, item.stash[_WITNESS].asked_ir))
            stack.enter_context(bound(current_trial, trial))
            stack.enter_context(bound(ir_is_chosen, dual_settings(request.function) is not None))
            stack.enter_context(bound(chosen_place, variant.place))
        else:
            chosen = options.chosen_places(request.config)
            stack.enter_context(bound(dual_runs, item.stash.setdefault(_HELPER_RUNS, [])))
            stack.enter_context(bound(chosen_place, chosen[0] if chosen else chosen_place.get()))
        yield
    if variant:
        del item.stash[_WITNESS]  # or every item's programs would live to the end


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, object, None]:
    variant = variant_of(item)
    if variant is None or not isinstance(item, pytest.Function):
        yield
        return
    witness, dual = item.stash[_WITNESS], dual_settings(item.function)
    if dual and (active_ir.get() is legacy.Program) != (variant.route == "legacy"):
        pytest.fail(
            f"A fixture has put this {variant.route} item under the other IR. Leave its IrGuard "
            "or OldIrGuard out: the plugin chooses the IR.",
            pytrace=False,
        )
    if FILLS in item.stash:
        with item.stash[FILLS].runs.recording(), rewound([item.funcargs]):
            yield
        return
    if (baseline := item.stash.get(HELD_TO, None)) and baseline.error:
        raise baseline.error
    running_ahead.begin(item, witness.trial)
    runs = RunLog()
    with runs.recording() if dual else nullcontext():
        yield
    running_ahead.require_no_earlier_failure(item, witness.trial)
    if baseline:
        witness.compared = baseline.compare(runs, witness.trial.rerun_command)

    own = [result for result in witness.trial.results if not result.is_baseline]
    if own and all(result.outcome == "not_applicable" for result in own):
        pytest.skip(f"{NOT_APPLICABLE}{own[0].reason}")
    if runs and all(run.place.label != variant.place.label for run in runs):
        pytest.skip(f"{NOT_APPLICABLE}the test runs on the {runs[0].place.label}")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    variant = variant_of(item)
    if FILLS in item.stash:
        item.stash[FILLS].note(report, call)
    elif variant and isinstance(item, pytest.Function) and _is_the_verdict(report):
        witness = item.stash.get(_WITNESS, None) or Witness(options.new_trial(item, variant), [])
        if variant.subject:
            case = report.nodeid.removesuffix(f"[{variant.id}]")
            conclude_subject(item, case, witness.trial, report)
        else:
            conclude(item, variant, witness, report)
            running_ahead.hand_on(item, witness, report)
    elif report.when == "call" and (helper_runs := item.stash.get(_HELPER_RUNS, None)):
        conclude_helpers(item, helper_runs, report)
    if report.failed and report.when == "teardown":
        running_ahead.take_back(item)
    if report.failed or skip_reason(report).startswith(NOT_COMPARED):
        labels = [variant.place.label] if variant else None
        vars(report)["minigraph_rerun"] = options.rerun_command(
            item, labels, variant.subject if variant else None
        )
    return report


def _is_the_verdict(report: pytest.TestReport) -> bool:
    return report.when == "call" or (report.when == "setup" and not report.passed)


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, str] | None:
    if skip_reason(report).startswith(NOT_COMPARED):
        return "skipped", "?", "NOT COMPARED"
    return ("skipped", "-", "N/A") if skip_reason(report).startswith(NOT_APPLICABLE) else None


def pytest_sessionfinish(session: pytest.Session) -> None:
    if hasattr(session.config, "workeroutput") and options.results_file(session.config):
        session.config.workeroutput["minigraph"] = worker_facts(session.config)
