"""Choosing the IR, for a block of code or for each run of a test."""

import importlib
import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import ContextDecorator
from contextvars import ContextVar, Token
from functools import wraps
from types import EllipsisType
from typing import TYPE_CHECKING, ClassVar, NamedTuple, ParamSpec, TypeGuard, TypeVar, overload

from minigraph.core.scoping import bound
from minigraph.ir import legacy, pir
from minigraph.ir.common.program import BaseProgram
from minigraph.ir.context import IR, active_ir
from minigraph.static.isolation import isolated, rewound
from minigraph.static.pir_watch import watching_pir
from minigraph.static.run_log import NOT_COMPARED, Compared, RunLog, compare_runs

if TYPE_CHECKING:
    from unittest import TestCase

__all__ = ["IrGuard", "OldIrGuard", "test_with_pir_api"]

P = ParamSpec("P")
R = TypeVar("R")

_entered: ContextVar[tuple[Token[IR], ...]] = ContextVar("entered_guards", default=())


class _Guard(ContextDecorator):
    """Holds no state, so one guard may be entered again, and by several threads."""

    ir: ClassVar[IR]

    def __enter__(self) -> None:
        _entered.set((*_entered.get(), active_ir.set(self.ir)))

    def __exit__(self, *exception: object) -> None:
        *outer, token = _entered.get()
        _entered.set(tuple(outer))
        active_ir.reset(token)


class IrGuard(_Guard):
    """Build in PIR, which is the default unless FLAGS_enable_pir_api is 0."""

    ir = pir.Program


class OldIrGuard(_Guard):
    """Build in the legacy IR."""

    ir = legacy.Program


class DualTest(NamedTuple):
    """What `test_with_pir_api` leaves on a test, as its `under_both_irs`, for the pytest plugin."""

    differs: str | None


ir_is_chosen = ContextVar("ir_is_chosen", default=False)
"""Set while something outside a decorated test runs it once for each IR."""


class DualRun(NamedTuple):
    """A helper's run under PIR, and how that compared with its legacy run."""

    default_programs: list[BaseProgram]
    built_pir: bool
    compared: Compared | None


dual_runs: ContextVar[list[DualRun] | None] = ContextVar("dual_runs", default=None)
"""Where the plugin gathers those of decorated helpers, for which it cannot make items."""


@overload
def test_with_pir_api(func: Callable[P, R], *, differs: str | None = None) -> Callable[P, R]: ...
@overload
def test_with_pir_api(
    *, differs: str | None = None
) -> Callable[[Callable[P, R]], Callable[P, R]]: ...
def test_with_pir_api(
    func: Callable[P, R] | EllipsisType = ..., *, differs: str | None = None
) -> Callable[P, R] | Callable[[Callable[P, R]], Callable[P, R]]:
    """Decorator: run a test, or a helper, under each IR in turn, with fresh programs.

    What it fetches under PIR must equal what it fetches under the legacy IR, bit for bit.
    `differs` is the reason, for a test in which it rightly does not.
    """

    def decorate(test: Callable[P, R]) -> Callable[P, R]:
        if not callable(test):
            raise TypeError(
                f"test_with_pir_api takes a function, not {test!r}; "
                "put it below @parameterized.expand, and pass differs by keyword"
            )

        @wraps(test)
        def under_each_ir(*args: P.args, **kwargs: P.kwargs) -> R:
            if ir_is_chosen.get():
                return test(*args, **kwargs)
            case = args[0] if args and _is_test_case(args[0]) else None
            is_whole_test = case and case.id().rpartition(".")[2] == test.__name__

            def body() -> R:
                if case and is_whole_test:
                    case.tearDown()
                    case.setUp()
                return test(*args, **kwargs)

            return _run_twice(body, differs, getattr(inspect.unwrap(test), "__globals__", {}))

        vars(under_each_ir)["under_both_irs"] = DualTest(differs)
        return under_each_ir

    return decorate if func is ... else decorate(func)


def _run_twice(body: Callable[[], R], differs: str | None, module: Mapping[str, object]) -> R:
    old, new = RunLog(), RunLog()
    with bound(ir_is_chosen, True):
        with isolated(legacy.Program), old.recording(), rewound([module]):
            body()
        with isolated(pir.Program) as defaults, new.recording(), watching_pir() as built:
            result = body()
    compared = None if differs else compare_runs(old, new, None)
    if (gathered := dual_runs.get()) is not None:
        gathered.append(DualRun(defaults, built.is_set(), compared))
    elif compared and compared.obstacle:
        raise importlib.import_module("unittest").SkipTest(NOT_COMPARED + compared.obstacle)
    return result


vars(test_with_pir_api)["__test__"] = False  # its name makes pytest take it for a test


def _is_test_case(candidate: object) -> "TypeGuard[TestCase]":
    unittest = sys.modules.get("unittest")  # slow to import, and loaded by anyone who has a case
    return unittest is not None and isinstance(candidate, unittest.TestCase)
