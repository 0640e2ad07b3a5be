"""The pytest plugin. Installing minigraph turns it on; it leaves unrelated tests alone."""

import importlib
import os
import shlex
import unittest
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from typing import Any

import pytest

from minigraph.core.places import CPUPlace, CUDAPlace, Place
from minigraph.core.scoping import bound
from minigraph.ir import legacy, pir
from minigraph.kernels.devices import chosen_place, device_for
from minigraph.pir_utils import ir_is_chosen
from minigraph.static.executor import run_observer
from minigraph.static.isolation import isolated
from minigraph.testing.baseline import RunLog, compare_runs, legacy_baseline
from minigraph.testing.reporting import Reporter, attach_evidence
from minigraph.testing.trial import Trial, current_trial, places_present
from minigraph.testing.variants import (
    Variant,
    dual_settings,
    seems_to_run_pir,
    variants_of,
    with_variants,
)

_PLACES = pytest.StashKey[list[Place]]()
_TRIAL = pytest.StashKey[Trial]()
_COMPARED = pytest.StashKey[int]()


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
    group.addoption("--migration-results", metavar="FILE", help="write what really ran, as JSON")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "pir: the test runs PIR")
    if names := config.getoption("places"):
        config.stash[_PLACES] = [_place_named(name) for name in dict.fromkeys(names)]
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(config))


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
    replaced = {node.name.partition("[")[0] for node in report.result if _variant(node)}
    report.result[:] = [node for node in report.result if node.name not in replaced]
    return report


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if dual_settings(metafunc.function):
        variants = variants_of(metafunc.function, None, lambda: _places(metafunc.config))
        metafunc.parametrize(
            "minigraph_variant", variants, ids=[v.id for v in variants], indirect=True
        )


def _variant(node: object) -> Variant | None:
    if callspec := getattr(node, "callspec", None):
        found = callspec.params.get("minigraph_variant")
    else:
        found = getattr(getattr(node, "function", None), "minigraph_variant", None)
    return found if isinstance(found, Variant) else None


def pytest_itemcollected(item: pytest.Item) -> None:
    if isinstance(item, pytest.Function):
        variant = _variant(item)
        if variant.route != "legacy" if variant else seems_to_run_pir(item.function, item.cls):
            item.add_marker("pir")


# Running.


@pytest.fixture(autouse=True)
def minigraph_variant(request: pytest.FixtureRequest) -> Iterator[None]:
    """Puts an item, with its other fixtures and its setUp, under its IR and on its place."""
    variant, chosen = _variant(request.node), request.config.stash.get(_PLACES, None)
    with ExitStack() as stack:
        if variant:
            trial = request.node.stash[_TRIAL] = _new_trial(request.node, variant)
            stack.enter_context(
                isolated(legacy.Program if variant.route == "legacy" else pir.Program)
            )
            stack.enter_context(bound(current_trial, trial))
            stack.enter_context(bound(ir_is_chosen, dual_settings(request.function) is not None))
            stack.enter_context(bound(chosen_place, variant.place))
        elif chosen:
            stack.enter_context(bound(chosen_place, chosen[0]))
        yield


def _new_trial(item: pytest.Item, variant: Variant) -> Trial:
    exhaustive = item.config.getoption("exhaustive_gradients")
    path = os.path.relpath(item.path, item.config.invocation_params.dir)
    test = f"{path}::{item.nodeid.partition('::')[2]}"
    command = ["pytest", test, "--place", variant.place.label]
    command += ["--exhaustive-gradients"] * exhaustive
    return Trial((variant.route,), [variant.place], shlex.join(command), exhaustive)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, None]:
    variant = _variant(item)
    if variant is None or not isinstance(item, pytest.Function):
        yield
        return
    trial, dual = item.stash[_TRIAL], dual_settings(item.function)
    baseline = legacy_baseline(item) if dual and variant.route == "pir" else None
    runs = RunLog()
    with bound(run_observer, runs.record if dual else None):
        yield
    if baseline is not None and dual and not dual.differs and any(run.fetched for run in runs):
        item.stash[_COMPARED] = compare_runs(baseline, runs, trial.rerun_command)

    own = [evidence for evidence in trial.evidence if not evidence.is_baseline]
    if own and all(evidence.outcome == "not_applicable" for evidence in own):
        pytest.skip(f"not applicable: {own[0].reason}")
    if runs and all(run.place.label != variant.place.label for run in runs):
        pytest.skip(f"not applicable: the test runs on the {runs[0].place.label}")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if (variant := _variant(item)) and report.when == "call":
        attach_evidence(report, variant, item.stash[_TRIAL], item.stash.get(_COMPARED, None))
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, str] | None:
    reason = report.longrepr[2] if report.skipped and isinstance(report.longrepr, tuple) else ""
    return ("skipped", "-", "N/A") if "not applicable: " in reason else None
