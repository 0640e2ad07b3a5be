"""Paddle's questions about its build and its devices, as `core` asks them, with true answers."""

from typing import TYPE_CHECKING

from minigraph.base import core
from minigraph.core import dtypes, places
from minigraph.core.places import CPUPlace, Place
from minigraph.ir.legacy import LegacyOp
from minigraph.kernels.devices import chosen_place
from minigraph.testing.as_paddle.missing import Missing
from minigraph.testing.as_paddle.visit import current_visit, reach_in_a_test

_NOT_BUILT_WITH = [
    "rocm",
    "xpu",
    "ipu",
    "npu",
    "mlu",
    "cinn",
    "mkldnn",
    "onednn",
    "custom_device",
    "distribute",
    "dist",
    "nccl",
    "mpi",
    "flashattn",
    "cudnn_frontend",
]
_TUNING = ("disable_autotune", "enable_autotune", "set_autotune_range", "update_autotune_status")

__all__ = [
    "CUDAPlace",
    "DataType",
    "VarDesc",
    "_current_expected_place",
    "cudnn_version",
    "device_count",
    "dtype",
    "get_all_custom_device_type",
    "get_cuda_device_count",
    "get_cudnn_version",
    "get_device",
    "is_compiled_with_cuda",
    "op_support_gpu",
    "set_device",
    "supports_bfloat16",
]
__all__ += [f"is_compiled_with_{name}" for name in _NOT_BUILT_WITH]
__all__ += _TUNING


def __getattr__(name: str) -> object:
    """No other back end is built in, and there is nothing to tune."""
    if name not in __all__:
        raise AttributeError(name)
    return lambda *args: False


def _devices() -> list[Place]:
    """The GPU, or its stand-in, if this run is to use one."""
    return [place for place in current_visit.get().places if not isinstance(place, CPUPlace)]


def is_compiled_with_cuda() -> bool:
    return bool(_devices())


class _AnyDevice(type):
    def __instancecheck__(cls, place: object) -> bool:
        return isinstance(place, Place) and not isinstance(place, CPUPlace)


class CUDAPlace(metaclass=_AnyDevice):
    """Gives the run's own device, so that `--place standin` rehearses the tests for a GPU."""

    def __new__(cls, device_id: int = 0) -> Place:  # type: ignore[misc]
        if device_id or not _devices():
            reach_in_a_test("a second GPU" if _devices() else "a GPU")
            return places.CUDAPlace(device_id)
        return chosen if (chosen := chosen_place.get()) in _devices() else _devices()[0]


def _current_expected_place() -> Place:
    return chosen_place.get() or current_visit.get().places[-1]


def get_device() -> str:
    return "cpu" if isinstance(_current_expected_place(), CPUPlace) else "gpu:0"


def set_device(device: str) -> Place:
    place = places.as_place(device)
    if isinstance(place, places.CUDAPlace):
        place = CUDAPlace(place.device_id)
    chosen_place.set(place)
    return place


def device_count() -> int:
    return min(len(_devices()), 1)


get_cuda_device_count = device_count


def op_support_gpu(op_type: str) -> bool:
    return op_type in LegacyOp.registry


def supports_bfloat16() -> bool:
    """Of the CPU, where kernels compute it in float32."""
    return True


def cudnn_version() -> int:
    """Convolution goes through cuBLAS."""
    return 0


def get_cudnn_version() -> None:
    return None


def get_all_custom_device_type() -> list[str]:
    return []


class _OpenEnum(type):
    if not TYPE_CHECKING:

        def __getattr__(cls, name: str) -> Missing:
            if not name.isupper():
                raise AttributeError(name)
            return Missing(f"{cls.__name__}.{name}")

    def __call__(cls, spelling: object) -> dtypes.DType:
        return dtypes.as_dtype(spelling)

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, dtypes.DType)


class DataType(core.DataType, metaclass=_OpenEnum):
    pass


dtype = DataType


class VarDesc:
    class VarType(core.VarDesc.VarType, metaclass=_OpenEnum):
        pass
