"""Paddle's questions about modes and builds, and their answers here."""

from minigraph.ir.context import in_pir_mode
from minigraph.kernels.devices import find_gpus

__all__ = [
    "disable_static",
    "enable_static",
    "in_dynamic_mode",
    "in_pir_mode",
    "is_compiled_with_cuda",
]


def enable_static() -> None:
    """Accepted for Paddle's sake: minigraph is always in static mode."""


def disable_static(place: object = None) -> None:
    """Accepted, since Paddle's tests end with it. There is no eager mode to enter."""


def in_dynamic_mode() -> bool:
    return False


def is_compiled_with_cuda() -> bool:
    """Whether `CUDAPlace(0)` will work, which is what Paddle's tests use this to ask."""
    return find_gpus().number > 0
