"""What the command line has asked for, and the command that asks for one test in the same way."""

import importlib
import os
import shlex
from pathlib import Path

import pytest

from minigraph.core.places import CPUPlace, CUDAPlace, Place
from minigraph.kernels.devices import device_for, is_tuned
from minigraph.testing.subjects.session import session_of
from minigraph.testing.subjects.subject import Subject
from minigraph.testing.trial import Trial, places_present
from minigraph.testing.variants import Variant
from pytest_minigraph import spelling


def chosen_places(config: pytest.Config) -> list[Place]:
    return [_place_named(name) for name in dict.fromkeys(config.option.minigraph_place or ())]


def places(config: pytest.Config) -> list[Place]:
    return chosen_places(config) or places_present()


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


def results_file(config: pytest.Config) -> Path | None:
    path: str | None = config.option.minigraph_migration_results
    return config.invocation_params.dir / path if path else None


def new_trial(item: pytest.Item, variant: Variant) -> Trial:
    option = item.config.option
    return Trial(
        (variant.route,),
        [variant.place],
        rerun_command(item, [variant.place.label], variant.subject),
        option.minigraph_exhaustive_gradients,
        option.minigraph_scan_scale or Trial.scan_scale,
        option.minigraph_scan_engine or Trial.engine,
        subject=variant.subject,
    )


def rerun_command(
    node: pytest.Item | pytest.Collector,
    labels: list[str] | None = None,
    subject: Subject | None = None,
) -> str:
    config, option = node.config, node.config.option
    labels = labels or option.minigraph_place or []
    path = os.path.relpath(node.path, _where_pytest_was_run(config))
    _, separator, test = node.nodeid.partition("::")
    command = ["pytest", "./" * path.startswith(("-", "@")) + path + separator + test]
    command += [word for label in labels for word in (spelling(config, "place"), label)]
    command += [spelling(config, "as-paddle")] * option.minigraph_as_paddle
    command += [spelling(config, "exhaustive-gradients")] * option.minigraph_exhaustive_gradients
    scans = {"scan-scale": option.minigraph_scan_scale, "scan-engine": option.minigraph_scan_engine}
    command += [f"{spelling(config, name)}={value}" for name, value in scans.items() if value]
    command += _subject_options(config, subject) if subject else []
    return "MINIGRAPH_GPU_TUNED=1 " * (labels != ["cpu"] and is_tuned()) + shlex.join(command)


def _subject_options(config: pytest.Config, subject: Subject) -> list[str]:
    """With the other subjects of its version, since its name depends on those."""
    option, subjects = config.option, session_of(config).subjects
    given = {
        "subject": [s.python for s in subjects if s.facts.version == subject.facts.version],
        "subject-known": option.minigraph_subject_known or (),
        "subject-device": [option.minigraph_subject_device],
        "subject-timeout": [option.minigraph_subject_timeout],
    }
    return [f"{spelling(config, name)}={v}" for name, values in given.items() for v in values if v]


def _where_pytest_was_run(config: pytest.Config) -> Path:
    if hasattr(config, "workerinput"):
        return config.rootpath / str(config.workerinput["minigraph_folder"])
    return config.invocation_params.dir
