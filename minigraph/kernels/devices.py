"""From a place to the array library that serves it, and whether a GPU is there at all."""

import importlib
import os
import subprocess
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from functools import cache, singledispatch
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minigraph.core.places import CPUPlace, CUDAPlace, Place
from minigraph.kernels.capture import refuse_in_capture
from minigraph.kernels.control.tensor_arrays import TensorArray
from minigraph.kernels.deferred_checks import TunedBackend
from minigraph.tracing import Array, Backend

DLPACK_CUDA = 2
_ALWAYS_ACTIVE = nullcontext()


class Device:
    """The host, with NumPy."""

    xp: Backend = np

    def activate(self) -> AbstractContextManager[object]:
        return _ALWAYS_ACTIVE

    def wait(self) -> None:
        """Block until all queued work is done."""

    def take(self, array: Array) -> Array:
        """`array` on this device, from wherever it is."""
        return array if isinstance(array, TensorArray) else to_host(array)

    def download(self, array: Array) -> Array:
        """`array`, which a plan on this device has made, on the host."""
        return array if isinstance(array, TensorArray) else download(self.xp, array)

    def adopt(self, foreign: Array) -> Array:
        """Another library's array that `is_on_a_gpu`, in C order on this device."""
        array = foreign.get() if hasattr(foreign, "get") else np.from_dlpack(foreign, device="cpu")
        return np.asarray(array, order="C")


class CudaDevice(Device):
    """One GPU, with CuPy."""

    def __init__(self, xp: Backend, index: int) -> None:
        self.xp = xp
        self.index = index

    def activate(self) -> AbstractContextManager[object]:
        context: AbstractContextManager[object] = self.xp.cuda.Device(self.index)
        return context

    def wait(self) -> None:
        self.xp.cuda.Device(self.index).synchronize()

    def take(self, array: Array) -> Array:
        return array if isinstance(array, TensorArray) else upload(self.xp, array)

    def adopt(self, foreign: Array) -> Array:
        if hasattr(foreign, "__dlpack__") and not isinstance(foreign, self.xp.ndarray):
            foreign = self.xp.from_dlpack(foreign)
        return self.xp.asarray(foreign, order="C")


class TunedDevice(CudaDevice):
    """One GPU, with the kernels of `tuned.py`, and with plans replayed as CUDA graphs."""

    def __init__(self, xp: Backend, index: int) -> None:
        super().__init__(xp if isinstance(xp, TunedBackend) else TunedBackend(xp), index)


def _have_malloc_recycle() -> None:
    """Otherwise every run of a model may fault in the pages of its arrays anew.

    glibc gives freed memory back to the system, except for twice the largest block that the process
    has freed so far, if that is under 32 MB. This block is never touched, so it takes no memory.
    """
    np.empty(2**24, np.uint8)


_have_malloc_recycle()
HOST = Device()


def device_of(xp: Backend) -> Device:
    """For a kernel that runs plans of its own, on the GPU that its caller has activated."""
    if isinstance(xp, TunedBackend):
        return TunedDevice(xp, 0)
    return HOST if xp is np else CudaDevice(xp, 0)


def is_on_a_gpu(value: object) -> bool:
    if hasattr(value, "__cuda_array_interface__"):
        return True
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] == DLPACK_CUDA


def as_host_array(value: Array) -> Array:
    """`value` in a form that `np.asarray` takes, if it is another library's array."""
    if is_on_a_gpu(value):
        return HOST.adopt(value)
    is_opaque = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
    return np.from_dlpack(value) if is_opaque else value


def upload(xp: Backend, array: Array) -> Array:
    """`array` where `xp` computes, bit for bit. There is no copy if it is there already."""
    is_a_number = isinstance(array, np.ndarray | np.generic) and not array.ndim
    if xp is not np and is_a_number and array.dtype.kind not in "biu":
        # CuPy would set a 0-D zero by memset, and so drop the sign of -0.0.
        return xp.asarray(array.reshape(1)).reshape(())
    return xp.asarray(array)


def to_host(array: Array) -> NDArray[np.generic]:
    if isinstance(array, (np.ndarray, np.generic)):
        return np.asarray(array)
    refuse_in_capture("a download")
    return np.asarray(array.get())


def download(xp: Backend, array: Array) -> Array:
    """`to_host` within a run, where a failed deferred check may have made `array` meaningless."""
    if type(xp) is TunedBackend and not isinstance(array, (np.ndarray, np.generic)):
        refuse_in_capture("a download")
        xp.checks.resolve()
    return to_host(array)


class Gpus(NamedTuple):
    number: int
    why_none: str = ""
    is_unused: bool = False
    """Whether the machine has a GPU that CuPy does not reach."""


def _driver_answers() -> bool:
    try:
        return subprocess.run(["nvidia-smi", "-L"], capture_output=True, timeout=30).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


@cache
def find_gpus() -> Gpus:
    try:
        if number := importlib.import_module("cupy").cuda.runtime.getDeviceCount():
            return Gpus(number)
        why = "CuPy finds no device"
    except ModuleNotFoundError as error:
        why = (
            f"CuPy is not installed ({error}); install minigraph's extra 'cuda12' or 'cuda13', "
            "to match the CUDA version that nvidia-smi prints"
        )
    except (ImportError, RuntimeError) as error:
        why = f"CuPy cannot reach a device ({str(error).strip()})"
    return Gpus(0, why, _driver_answers())


def unused_gpu_notice() -> str | None:
    gpus = find_gpus()
    return f"THIS MACHINE'S GPU IS NOT BEING USED: {gpus.why_none}" if gpus.is_unused else None


chosen_place: ContextVar[Place | None] = ContextVar("chosen_place", default=None)
"""Overrides the default place, so that a test item runs where its id says."""


def default_place() -> Place:
    if place := chosen_place.get():
        return place
    if notice := unused_gpu_notice():
        warnings.warn(notice, RuntimeWarning, stacklevel=3)
    return CUDAPlace(0) if find_gpus().number else CPUPlace()


@singledispatch
def device_for(place: object) -> Device:
    raise TypeError(f"a place is CPUPlace() or CUDAPlace(n), not {place!r}")


@device_for.register
def _(place: CPUPlace) -> Device:
    return HOST


@device_for.register
def _(place: CUDAPlace) -> Device:
    gpus = find_gpus()
    if place.device_id >= gpus.number:
        why = gpus.why_none or f"this machine has {gpus.number} GPU(s), numbered from 0"
        raise ValueError(f"cannot run on GPU {place.device_id}: {why}. CPUPlace() needs no GPU.")
    return cuda_device(importlib.import_module("cupy"), place.device_id)


def is_tuned() -> bool:
    setting = os.environ.get("MINIGRAPH_GPU_TUNED") or "0"
    if setting not in ("0", "1"):
        raise ValueError(f"MINIGRAPH_GPU_TUNED must be 0 or 1, but is {setting!r}")
    return setting == "1"


def cuda_device(xp: Backend, index: int) -> Device:
    return _cached_device(TunedDevice if is_tuned() else CudaDevice, xp, index)


@cache
def _cached_device(kind: Callable[[Backend, int], Device], xp: Backend, index: int) -> Device:
    return kind(xp, index)
