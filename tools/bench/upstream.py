"""Six of Paddle's own test files: under `--as-paddle`, and in Paddle with its own harness.

This is also the pytest plugin that keeps our side to the tests that pass in both.
"""

import json
import os
import subprocess
import sys
from collections.abc import Collection
from functools import partial
from pathlib import Path

import pytest

from minigraph.migration.results_file import read_run
from minigraph.testing.as_paddle.checkout import import_paths
from tools.bench.inference import Work
from tools.interpreters import python_of

OPS = ("dropout", "elementwise_max", "unsqueeze2", "mean", "softmax", "concat")
_CHOSEN = "MINIGRAPH_BENCH_TESTS"
_RUNNER = Path(__file__).with_name("unittest_runner.py")


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    if listed := os.environ.get(_CHOSEN):
        chosen = set(json.loads(Path(listed).read_bytes()))
        items[:] = [item for item in items if item.nodeid.partition("[")[0] in chosen]


def contestants(checkout: Path, scratch: Path) -> tuple[Work, Work, int]:
    """Ours, Paddle's, and the number of tests that pass in both."""
    files = [f"test/legacy_test/test_{op}_op.py" for op in OPS]
    command = [sys.executable, "-m", "pytest", "--as-paddle", "--place=cpu", "-q", "-Wignore"]
    command += ["-p", __name__, "-p", "no:cacheprovider", f"--rootdir={checkout}"]
    command += [str(checkout / file) for file in files]
    subprocess.run([*command, f"--migration-results={scratch}/r.json"], capture_output=True)
    tests = [t.test for t in read_run(scratch / "r.json").paddle_tests if t.outcome == "passed"]
    both = _in_paddle(checkout, scratch, files, tests)
    (listed := scratch / "both.json").write_text(json.dumps(both))
    env = os.environ | {_CHOSEN: str(listed)}
    ours = partial(subprocess.run, command, env=env, check=True, capture_output=True)
    return ours, partial(_in_paddle, checkout, scratch, files, both), len(both)


def _in_paddle(
    checkout: Path, scratch: Path, files: Collection[str], tests: Collection[str]
) -> list[str]:
    """Those that pass. Each file has a process of its own, as in Paddle's CI."""
    passed, results = [], scratch / "passed.json"
    for file in files:
        own = [test for test in tests if test.startswith(file)]
        env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, import_paths(checkout / file)))}
        command = [*map(str, (python_of("3.3.1"), _RUNNER, results)), *own]
        subprocess.run(command, env=env, cwd=scratch, check=True, capture_output=True)
        passed += json.loads(results.read_bytes())
    return passed
