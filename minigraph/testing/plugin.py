"""The pytest plugin. Installing minigraph turns it on; it leaves unrelated tests alone."""

import importlib
import os
import shlex
import unittest
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from contextvars import copy_context
from pathlib import Path
from typing import Any

import pytest

from minigraph.core.places import CPUPlace, CUDAPlace, Place
from minigraph.core.scoping import bound
from minigraph.ir import legacy, pir
from minigraph.ir.context import active_ir
from minigraph.kernels.devices import chosen_place, device_for
from minigraph.pir_utils import DualRun, dual_runs, ir_is_chosen
from minigraph.static.executor import run_observer
from minigraph.static.isolation import isolated
from minigraph.static.run_log import RunLog, compare_runs
from minigraph.testing.baseline import legacy_baseline
from minigraph.testing.conclusion import (
    Witness,
    conclude,
    conclude_helpers,
    skip_reason,
)
from minigraph.testing.gaps import gaps_of
from minigraph.testing.mentions import seems_to_run_pir
from minigraph.testing.reporting import Reporter, worker_facts
from minigraph.testing.trial import NOT_APPLICABLE, Trial, current_trial, places_present
from minigraph.testing.variants import (
    Variant,
    dual_settings,
    variant_of,
    variants_of,
    with_variants,
)

_PLACES = pytest.StashKey[list[Place]]()
_HELPER_RUNS = pytest.StashKey[list[DualRun]]()
_WITNESS = pytest.StashKey[Witness]()

# What a check or an op raises. Any other error is a slip in the test, and no gap.
_GAPS = (AssertionError, NotImplementedError, TypeError, ValueError)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("minigraph")
    group.addoption(
        "--place",
        dest="places",
        action="append",
        choices=["cpu", "gpu", "standin"],
        help="where to run; may be repeated. Default: the CPU, and the GPU if there is one. "
        "'standin' takes the GPU's code path on a strict imitation of CuPy, and needs g++.",
    )
    group.addoption(
        "--exhaustive-gradients",
        action="store_true",
        help="check every element of each gradient by finite differences",
    )
    group.addoption(
        "--scan-scale", type=int, default=1, metavar="N", help="draw N times as many programs"
    )
    group.addoption(
        "--scan-engine",
        default="onnxruntime",
        metavar="onnxruntime[:PROVIDER]",
        help="for engine scans",
    )
    group.addoption(
        "--as-paddle",
        action="store_true",
        help="run Paddle's own test files: `paddle` and `op_test` then mean minigraph",
    )
    group.addoption("--migration-results", metavar="FILE", help="write what really ran, as JSON")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "pir: the test runs PIR")
    if names := config.getoption("places"):
        config.stash[_PLACES] = [_place_named(name) for name in dict.fromkeys(names)]
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(config))
    if config.getoption("as_paddle"):
        hooks = importlib.import_module("minigraph.testing.as_paddle.plugin")
        config.pluginmanager.register(hooks.AsPaddle(_places(config)))


def _place_named(name: str) -> Place:
    if name == "standin":
        place: Place = importlib.import_module("minigraph.testing.standin").StandInPlace()
    else:
        place = CUDAPlace(0) if name == "gpu" else CPUPlace()
    try:
        device_for(place)
    except ValueError as error:
        raise pytest.UsageError(f"--place {name}: {error}") from None
    return place


def _places(config: pytest.Config) -> list[Place]:
    return config.stash.get(_PLACES, None) or places_present()


# Collection.


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    if not (isinstance(collector, pytest.Class) and issubclass(collector.obj, unittest.TestCase)):
        return (yield)
    if not vars(collector).setdefault("has_variants", False):
        collector.obj = with_variants(collector.obj, lambda: _places(collector.config))
        vars(collector)["has_variants"] = True
    report = yield
    replaced = {node.name.partition("[")[0] for node in report.result if variant_of(node)}
    report.result[:] = [node for node in report.result if node.name not in replaced]
    return report


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if dual_settings(metafunc.function):
        variants = variants_of(metafunc.function, None, lambda: _places(metafunc.config))
        metafunc.parametrize(
            "minigraph_variant", variants, ids=[v.id for v in variants], indirect=True
        )


def pytest_itemcollected(item: pytest.Item) -> None:
    if isinstance(item, pytest.Function):
        variant = variant_of(item)
        is_guessed = not variant and not item.config.getoption("as_paddle")
        if (variant and variant.route != "legacy") or (
            is_guessed and seems_to_run_pir(item.function, item.cls)
        ):
            item.add_marker("pir")
        for gap in gaps_of(item.function, item.cls):
            if variant and gap.covers(variant.route, variant.place.label):
                item.add_marker(pytest.mark.xfail(reason=gap.reason, strict=True, raises=_GAPS))


# Running.


@pytest.fixture(autouse=True)
def minigraph_variant(request: pytest.FixtureRequest) -> Iterator[None]:
    """Puts an item, with its other fixtures and its setUp, under its IR and on its place."""
    variant, chosen = variant_of(request.node), request.config.stash.get(_PLACES, None)
    with ExitStack() as stack:
        if variant:
            ir = legacy.Program if variant.route == "legacy" else pir.Program
            trial, defaults = _new_trial(request.node, variant), stack.enter_context(isolated(ir))
            request.node.stash[_WITNESS] = Witness(trial, defaults, pir.Block.ever_appended)
            stack.enter_context(bound(current_trial, trial))
            stack.enter_context(bound(ir_is_chosen, dual_settings(request.function) is not None))
            stack.enter_context(bound(chosen_place, variant.place))
        else:
            stack.enter_context(bound(dual_runs, request.node.stash.setdefault(_HELPER_RUNS, [])))
            stack.enter_context(bound(chosen_place, chosen[0] if chosen else chosen_place.get()))
        yield
    if variant:
        del request.node.stash[_WITNESS]  # or every item's programs would live to the end


def _where_pytest_was_run(config: pytest.Config) -> Path:
    """A remote worker has a folder of its own, so it goes by the controller's in the project."""
    if hasattr(config, "workerinput"):
        return config.rootpath / str(config.workerinput["minigraph_folder"])
    return config.invocation_params.dir


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    folder = os.path.relpath(node.config.invocation_params.dir, node.config.rootpath)
    node.workerinput["minigraph_folder"] = folder


def _new_trial(item: pytest.Item, variant: Variant) -> Trial:
    exhaustive = item.config.getoption("exhaustive_gradients")
    path = os.path.relpath(item.path, _where_pytest_was_run(item.config))
    test = f"{path}::{item.nodeid.partition('::')[2]}"
    command = ["pytest", test, "--place", variant.place.label]
    command += ["--as-paddle"] * item.config.getoption("as_paddle")
    command += ["--exhaustive-gradients"] * exhaustive
    scale = item.config.getoption("scan_scale")
    command += [f"--scan-scale={scale}"] * (scale != 1)
    engine = item.config.getoption("scan_engine")
    command += [f"--scan-engine={engine}"] * (engine != "onnxruntime")
    return Trial((variant.route,), [variant.place], shlex.join(command), exhaustive, scale, engine)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, None]:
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
    before_baseline = pir.Block.ever_appended
    is_compared = dual and variant.route == "pir"
    baseline = copy_context().run(legacy_baseline, item) if is_compared else None
    witness.pir_ops_before += pir.Block.ever_appended - before_baseline
    runs = RunLog()
    with bound(run_observer, runs.record if dual else None):
        yield
    if baseline is not None and dual and not dual.differs:
        witness.compared = compare_runs(baseline, runs, witness.trial.rerun_command)

    own = [result for result in witness.trial.results if not result.is_baseline]
    if own and all(result.outcome == "not_applicable" for result in own):
        pytest.skip(f"{NOT_APPLICABLE}{own[0].reason}")
    if runs and all(run.place.label != variant.place.label for run in runs):
        pytest.skip(f"{NOT_APPLICABLE}the test runs on the {runs[0].place.label}")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    variant = variant_of(item)
    if variant and isinstance(item, pytest.Function) and _is_the_verdict(report):
        witness = item.stash.get(_WITNESS, None) or Witness(_new_trial(item, variant), [], 0)
        conclude(item, variant, witness, report)
    elif report.when == "call" and (helper_runs := item.stash.get(_HELPER_RUNS, None)):
        conclude_helpers(item, helper_runs, report)
    return report


def _is_the_verdict(report: pytest.TestReport) -> bool:
    return report.when == "call" or (report.when == "setup" and not report.passed)


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, str] | None:
    return ("skipped", "-", "N/A") if skip_reason(report).startswith(NOT_APPLICABLE) else None


def pytest_sessionfinish(session: pytest.Session) -> None:
    if hasattr(session.config, "workeroutput") and session.config.getoption("migration_results"):
        session.config.workeroutput["minigraph"] = worker_facts(session.config)
