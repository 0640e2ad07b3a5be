"""What a test's code mentions, for questions that must be answered without running it."""

import sys
from collections.abc import Sequence
from types import FunctionType

from minigraph.migration.references import references


def mentioned_by(tests: Sequence[object], cls: type | None) -> list[object]:
    """What the tests' code refers to, and that of the helpers which they call."""
    # Hypothesis keeps the test that it wraps out of sight.
    inner = [getattr(getattr(test, "hypothesis", None), "inner_test", None) for test in tests]
    return references([*tests, *inner], lambda function: not _is_library(function), cls)


def _is_library(function: FunctionType) -> bool:
    package = str(function.__globals__.get("__name__")).partition(".")[0]
    is_installed = "site-packages" in function.__code__.co_filename and package != "parameterized"
    return is_installed or package == "minigraph" or package in sys.stdlib_module_names
