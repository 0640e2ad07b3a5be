"""A strict stand-in for CuPy, so that the GPU's code path runs where there is no GPU.

It shows that kernels ask nothing of CuPy that CuPy refuses, and where data would travel. Its
arithmetic is NumPy's and g++'s, so it says nothing of a GPU's rounding or speed.
"""

from dataclasses import dataclass

from minigraph.core.places import Place
from minigraph.kernels.devices import Device, cuda_device, device_for
from minigraph.testing.standin.array import DeviceArray
from minigraph.testing.standin.library import xp
from minigraph.testing.standin.traffic import Traffic, recording

__all__ = ["DeviceArray", "StandInPlace", "Traffic", "recording", "xp"]


@dataclass(frozen=True)
class StandInPlace(Place):
    """Runs a program as `CUDAPlace` would, on the host. It is not a GPU."""

    label = "standin"


@device_for.register
def _(place: StandInPlace) -> Device:
    return cuda_device(xp, 0)
