"""Paddle's modes, guards and executor. A test that builds anything in eager mode is skipped."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from minigraph import pir_utils, static
from minigraph.core import dtypes
from minigraph.core.dtypes import get_default_dtype, set_default_dtype
from minigraph.core.errors import require_default
from minigraph.core.places import Place
from minigraph.core.scoping import bound
from minigraph.ir import context
from minigraph.ir.common.operand import Operand
from minigraph.testing.as_paddle.visit import current_visit, mode, static_mode

P = ParamSpec("P")
R = TypeVar("R")

__all__ = [
    "_PADDLE_DTYPE_2_NUMPY_DTYPE",
    "CompiledProgram",
    "DygraphOldIrGuard",
    "DygraphPirGuard",
    "Executor",
    "IrGuard",
    "OldIrGuard",
    "calc_gradient",
    "convert_dtype",
    "convert_np_dtype_to_dtype_",
    "data",
    "disable_static",
    "enable_static",
    "get_default_dtype",
    "grad_var_name",
    "in_dygraph_mode",
    "in_dynamic_mode",
    "in_dynamic_or_pir_mode",
    "in_pir_mode",
    "name_scope",
    "program_guard",
    "set_default_dtype",
    "signature_safe_contextmanager",
    "switch_to_static_graph",
    "test_with_old_ir_only",
    "test_with_pir_api",
    "use_pir_api",
]


def enable_static() -> None:
    current_visit.get().is_static = True
    mode.set("static")


def disable_static(place: object = None) -> None:
    mode.set("eager")


def in_dynamic_mode() -> bool:
    return mode.get() == "eager"


def in_pir_mode() -> bool:
    return use_pir_api() and not in_dynamic_mode()


def in_dynamic_or_pir_mode() -> bool:
    return use_pir_api() or in_dynamic_mode()


in_dygraph_mode = in_dynamic_mode
use_pir_api = context.in_pir_mode
DygraphPirGuard, DygraphOldIrGuard = pir_utils.IrGuard, pir_utils.OldIrGuard


@contextmanager
def IrGuard() -> Iterator[None]:
    with static_mode(), pir_utils.IrGuard():
        yield


@contextmanager
def OldIrGuard() -> Iterator[None]:
    with static_mode(), pir_utils.OldIrGuard():
        yield


def switch_to_static_graph(function: Callable[P, R]) -> Callable[P, R]:
    @wraps(function)
    def in_static_mode(*args: P.args, **kwargs: P.kwargs) -> R:
        with bound(mode, "static"):
            return function(*args, **kwargs)

    return in_static_mode


def test_with_pir_api(test: Callable[..., object]) -> Callable[..., object]:
    dual: Callable[..., object] = pir_utils.test_with_pir_api(switch_to_static_graph(test))
    return dual


def test_with_old_ir_only(test: Callable[P, R]) -> Callable[P, R]:
    return OldIrGuard()(test)


for _decorator in (test_with_pir_api, test_with_old_ir_only):
    vars(_decorator)["__test__"] = False


def program_guard(main_program: Any, startup_program: Any = None) -> AbstractContextManager[None]:
    current_visit.get().is_static = True
    return static.program_guard(main_program, startup_program)


@wraps(static.data)
def data(*args: Any, **kwargs: Any) -> Any:
    current_visit.get().is_static = True
    return static.data(*args, **kwargs)


def name_scope(prefix: str | None = None) -> AbstractContextManager[None]:
    """It only labels ops, for Paddle's visualiser."""
    return nullcontext()


def CompiledProgram(program_or_graph: R, build_strategy: None = None) -> R:
    require_default("build_strategy", build_strategy, None)
    return program_or_graph


class Executor(static.Executor):
    def __init__(self, place: Place | str | None = None) -> None:
        current_visit.get().is_static = True
        super().__init__(place)

    def run(self, *args: Any, **kwargs: Any) -> list[Any]:
        """As in Paddle, bfloat16 comes back as the uint16 with its bits."""
        fetched = super().run(*args, **kwargs)
        is_bfloat16 = [type(a) is np.ndarray and a.dtype == dtypes.bfloat16.numpy for a in fetched]
        return [
            a.view(np.uint16) if bits else a for a, bits in zip(fetched, is_bfloat16, strict=True)
        ]


def convert_dtype(dtype: object) -> str:
    found = dtypes.as_dtype(dtype)
    return "uint16" if found is dtypes.bfloat16 else found.name


def grad_var_name(var_name: str) -> str:
    return f"{var_name}@GRAD"


def calc_gradient(*args: object, **kwargs: object) -> Operand | list[Operand | None] | None:
    found = static.gradients(*args, **kwargs)
    return found[0] if len(found) == 1 else found


_PADDLE_DTYPE_2_NUMPY_DTYPE = {dtype: convert_dtype(dtype) for dtype in dtypes.ALL}
convert_np_dtype_to_dtype_ = dtypes.as_dtype
signature_safe_contextmanager = contextmanager
