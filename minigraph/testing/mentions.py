"""What a test's code mentions, for questions that must be answered without running it."""

import sys
from collections.abc import Sequence
from types import FunctionType, ModuleType

from minigraph import pir_utils
from minigraph.evidence.references import Name, references


def mentioned_by(tests: Sequence[object], cls: type | None) -> list[object]:
    """What the tests' code refers to, and that of the helpers which they call."""
    # Hypothesis keeps the test that it wraps out of sight.
    inner = [getattr(getattr(test, "hypothesis", None), "inner_test", None) for test in tests]
    return references([*tests, *inner], lambda function: not _is_library(function), cls)


def _is_library(function: FunctionType) -> bool:
    package = str(function.__globals__.get("__name__")).partition(".")[0]
    is_installed = "site-packages" in function.__code__.co_filename and package != "parameterized"
    return is_installed or package == "minigraph" or package in sys.stdlib_module_names


def seems_to_run_pir(test: object, cls: type | None, by_default: bool | None = None) -> bool:
    """For a test without variants, going by what its code and its helpers' code mention.

    PIR is the default, so a test that uses minigraph runs it unless it names only OldIrGuard. For
    one of Paddle's tests, `by_default` says whether it starts in PIR.
    """
    mentioned = mentioned_by([test, getattr(cls, "setUp", None)], cls)
    names = {thing for thing in mentioned if isinstance(thing, Name)}
    if any(isinstance(thing, pir_utils.DualTest) for thing in mentioned):
        return True
    if by_default is not None:
        return "IrGuard" in names or (by_default and "OldIrGuard" not in names)
    keeps_to_legacy = "OldIrGuard" in names and names.isdisjoint(_INTO_PIR)
    return not keeps_to_legacy and any(map(_is_minigraph_s, mentioned))


_INTO_PIR = ("IrGuard", "pir", "translate_to_pir")


def _is_minigraph_s(thing: object) -> bool:
    if not isinstance(thing, ModuleType | FunctionType | type):
        return False
    home = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
    return str(home).partition(".")[0] == "minigraph"
