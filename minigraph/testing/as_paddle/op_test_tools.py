"""The functions that Paddle's tests import from `op_test`."""

import unittest
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from minigraph import static, testing
from minigraph.core import dtypes
from minigraph.core.places import CPUPlace, Place
from minigraph.core.types import HostArray
from minigraph.runtime.scope import Scope
from minigraph.testing import convert_uint16_to_float, skip_check_grad_ci
from minigraph.testing.as_paddle import build, flags, framework
from minigraph.testing.as_paddle.operator import Operator, set_input
from minigraph.testing.as_paddle.visit import current_visit
from minigraph.testing.bfloat16 import as_array
from minigraph.verify.compare import in_double

T = TypeVar("T")

__all__ = [
    "OpTestTool",
    "_set_use_system_allocator",
    "check_out_dtype",
    "convert_float_to_uint16",
    "convert_uint16_to_float",
    "copy_bits_from_float_to_uint16",
    "get_device",
    "get_device_place",
    "get_devices",
    "get_numeric_gradient",
    "get_places",
    "is_custom_device",
    "paddle_static_guard",
    "randomize_probability",
    "skip_check_grad_ci",
    "skip_check_inplace_ci",
]


def convert_float_to_uint16(float_list: ArrayLike, data_format: str = "NCHW") -> HostArray:
    """It goes element by element, so `data_format` changes nothing."""
    return testing.convert_float_to_uint16(float_list)


def copy_bits_from_float_to_uint16(f: float) -> int:
    return int(testing.convert_float_to_uint16(f))


def randomize_probability(batch_size: int, class_num: int, dtype: DTypeLike = "float32") -> Any:
    weights = np.random.uniform(0.1, 1.0, (batch_size, class_num)).astype(dtype)
    return weights / weights.sum(axis=1, keepdims=True)


def skip_check_inplace_ci(reason: str) -> Callable[[T], T]:
    """No kernel here works in place."""
    return lambda cls: cls


def _set_use_system_allocator(value: bool | None = None) -> object:
    before = flags.globals()[name := "FLAGS_use_system_allocator"]
    flags.set_flags({name: before if value is None else value})
    return before


@contextmanager
def paddle_static_guard() -> Iterator[None]:
    framework.enable_static()
    try:
        yield
    finally:
        framework.disable_static()


def get_places(string_format: bool = False) -> Sequence[Place | str]:
    return get_devices() if string_format else list(current_visit.get().places)


def get_devices() -> list[str]:
    return ["cpu" if isinstance(place, CPUPlace) else "gpu" for place in get_places()]


get_device_place = build._current_expected_place


def get_device(with_device_id: bool = False) -> str:
    return build.get_device() if with_device_id else build.get_device().partition(":")[0]


def is_custom_device() -> bool:
    return False


class OpTestTool:
    skip_if = staticmethod(unittest.skipIf)

    @staticmethod
    def skip_if_not_cpu() -> Callable[[Any], Any]:
        return unittest.skipUnless(CPUPlace() in get_places(), "it is for the CPU")

    skip_if_not_cpu_bf16 = skip_if_not_cpu


def check_out_dtype(
    api_fn: Callable[..., Any],
    in_specs: Sequence[Sequence[Any]],
    expect_dtypes: Sequence[str],
    target_index: int = 0,
    **configs: object,
) -> None:
    """The result must have the dtype of one input. A spec is a shape, and perhaps a dtype."""
    for wanted in expect_dtypes:
        with framework.OldIrGuard(), static.program_guard(static.Program()):
            inputs = []
            for index, (shape, *named) in enumerate(in_specs):
                dtype = named[0] if named else wanted if index == target_index else "float32"
                inputs.append(static.data(f"data_{index}", shape, dtype))
            found = api_fn(*inputs, **configs).dtype
        current_visit.get().assertions += 1
        if found is not dtypes.as_dtype(wanted):
            raise ValueError(f"{api_fn.__name__} gives {found} for {wanted}")


def get_numeric_gradient(
    place: Place,
    scope: Scope,
    op: Operator,
    inputs: Mapping[str, object],
    input_to_check: str,
    output_names: Sequence[str],
    delta: float = 0.005,
    in_place: bool = False,
) -> HostArray:
    """Central differences of Paddle's loss, which is the mean of the outputs' means."""
    set_input(scope, op, inputs, place)
    point = np.array(scope.var(input_to_check).get_tensor())

    def loss(index: int, offset: complex) -> float:
        moved = point.copy()
        moved.flat[index] += offset
        scope.var(input_to_check).get_tensor().set(moved)
        op.run(scope, place)
        outputs = (as_array(np.array(scope.var(name).get_tensor())) for name in output_names)
        return float(np.mean([in_double(output).mean().real for output in outputs]))

    units = (1, 1j) if point.dtype.kind == "c" else (1,)
    slopes = [
        sum(unit * (loss(index, unit * delta) - loss(index, -unit * delta)) for unit in units)
        for index in range(point.size)
    ]
    set_input(scope, op, inputs, place)
    dtype = np.float32 if point.dtype == dtypes.bfloat16.numpy else point.dtype
    return np.asarray(np.reshape(slopes, point.shape) / (2 * delta), dtype)
