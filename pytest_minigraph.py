"""What pytest loads once minigraph is installed: the options, and nothing that imports NumPy.

The plugin proper is `minigraph.testing.plugin`, which starts when a project first uses minigraph.
PYTEST_DONT_REWRITE, or pytest would warn a program that has imported this before `pytest.main`.
"""

import importlib
import os
import re
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path
from typing import Any

import pytest

_PLUGIN = "minigraph.testing.plugin"
_SHORT_FORMS = pytest.StashKey[set[str]]()
_starting = threading.Lock()
"""xdist's controller reads each worker's reports in a thread of its own."""

_OPTIONS: dict[str, dict[str, Any]] = {
    "place": {
        "action": "append",
        "choices": ["cpu", "gpu", "standin"],
        "help": "where to run; may be repeated. Default: the CPU, and the GPU if there is one. "
        "'standin' takes the GPU's code path on a strict imitation of CuPy, and needs g++.",
    },
    "exhaustive-gradients": {
        "action": "store_true",
        "help": "check every element of each gradient by finite differences",
    },
    "scan-scale": {"type": int, "metavar": "N", "help": "draw N times as many programs"},
    "scan-engine": {"metavar": "onnxruntime[:PROVIDER]", "help": "for engine scans"},
    "as-paddle": {
        "action": "store_true",
        "help": "run Paddle's own test files: `paddle` and `op_test` then mean minigraph",
    },
    "subject": {
        "action": "append",
        "metavar": "PYTHON",
        "help": "also run each op case in the Paddle that this interpreter has; may be repeated",
    },
    "subject-device": {"metavar": "DEVICE", "help": "such as gpu:0 or xpu:0. Default: cpu"},
    "subject-known": {
        "action": "append",
        "metavar": "FILE",
        "help": "differences that are known of these builds, in TOML; may be repeated",
    },
    "subject-timeout": {"type": float, "metavar": "SECONDS", "help": "after which a check hangs"},
    "migration-results": {"metavar": "FILE", "help": "write what really ran, as JSON"},
}


def _destination(name: str) -> str:
    return f"minigraph_{name}".replace("-", "_")


def spelling(config: pytest.Config, name: str) -> str:
    """The option's short form, unless that is the project's."""
    free = object()
    is_ours = name in config.stash.get(_SHORT_FORMS, ())
    is_short = is_ours or config.getoption(f"--{name}", free) is free
    return f"--{name}" if is_short else f"--minigraph-{name}"


def pytest_addoption(parser: pytest.Parser) -> None:
    title = "minigraph (--place means --minigraph-place, and so on, unless the project has its own)"
    group = parser.getgroup("minigraph", title)
    for name, settings in _OPTIONS.items():
        group.addoption(f"--minigraph-{name}", **settings)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None, object, object]:
    """A short form is added once the project's own options are known, and only if it is used."""
    known = early_config.known_args_namespace
    if _args_for_a_restart(early_config):
        args[:], known.noconftest = [], True
        return (yield)
    takes_a_value = {f"--{n}" for n, how in _OPTIONS.items() if how.get("action") != "store_true"}
    values = {value for option, value in pairwise(args) if option in takes_a_value}
    known.file_or_dir = [path for path in known.file_or_dir if path not in values]
    if known.minigraph_as_paddle or "--as-paddle" in args:  # before a conftest.py imports Paddle
        hooks = importlib.import_module("minigraph.testing.as_paddle.plugin")
        early_config.pluginmanager.register(hooks.AsPaddle(early_config))

    result = yield
    # argparse takes an unknown option for a path if its value has a space.
    words = [word.replace(" ", "_") if word.startswith("--") else word for word in args]
    unknown = {word.partition("=")[0] for word in parser.parse_known_and_unknown_args(words)[1]}
    early_config.stash[_SHORT_FORMS] = {name for name in _OPTIONS if f"--{name}" in unknown}
    for name in early_config.stash[_SHORT_FORMS]:
        parser.getgroup("minigraph").addoption(
            f"--{name}", dest=_destination(name), **_OPTIONS[name]
        )
    return result


def _args_for_a_restart(config: pytest.Config) -> list[str] | None:
    """pytest picks its rootdir and settings before it knows that `--subject PATH` names no test.

    If such a path lies outside this folder, pytest must start again, with `--subject=PATH`.
    """
    invoked = config.invocation_params
    given: list[str] = []
    for word in invoked.args:
        is_a_value = given and re.fullmatch("--(minigraph-)?subject(-known)?", given[-1])
        path = Path(os.path.abspath(invoked.dir / word))
        if is_a_value and os.path.exists(path) and not path.is_relative_to(invoked.dir):
            given[-1] += f"={word}"
        else:
            given.append(word)
    return given if len(given) < len(invoked.args) else None


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    args = _args_for_a_restart(config)
    return None if args is None else pytest.main(args, config.invocation_params.plugins)


def _start(config: pytest.Config) -> None:
    with _starting:
        if not config.pluginmanager.has_plugin(_PLUGIN):
            config.pluginmanager.register(importlib.import_module(_PLUGIN))


class _Starter:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self) -> None:
        """A file of tests has just been imported."""
        if "minigraph" in sys.modules:
            _start(self.config)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_from_serializable(self, data: dict[str, object]) -> None:
        """xdist's controller imports no tests, and learns of them from its workers."""
        if "minigraph" in data:
            _start(self.config)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "pir: the test runs PIR")
    config.addinivalue_line("markers", "subject: the test runs in a Paddle that --subject names")
    config.addinivalue_line("markers", "legacy_ir: a plain test that keeps to the legacy IR")
    config.pluginmanager.register(_Starter(config))
    if "minigraph" in sys.modules or any(config.getoption(_destination(n)) for n in _OPTIONS):
        _start(config)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """A remote worker has a folder of its own, so it needs the controller's for rerun commands."""
    folder = os.path.relpath(node.config.invocation_params.dir, node.config.rootpath)
    node.workerinput["minigraph_folder"] = folder


@pytest.fixture(autouse=True)
def minigraph_variant(request: pytest.FixtureRequest) -> Iterator[None]:
    """Puts an item under its IR and on its place. Being here, it comes before a project's own."""
    plugin = request.config.pluginmanager.get_plugin(_PLUGIN)
    with plugin.surroundings(request) if plugin else nullcontext():
        yield
