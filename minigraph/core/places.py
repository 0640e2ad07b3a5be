"""Where a program runs."""

import re
from dataclasses import dataclass
from typing import ClassVar


class Place:
    label: ClassVar[str]
    """The place's name in test ids and results."""


@dataclass(frozen=True)
class CPUPlace(Place):
    label = "cpu"


@dataclass(frozen=True)
class CUDAPlace(Place):
    label = "gpu"
    device_id: int = 0

    def __post_init__(self) -> None:
        if type(self.device_id) is not int:
            raise TypeError(f"a device id is an int, not {self.device_id!r}")
        if self.device_id < 0:
            raise ValueError(f"a device id cannot be negative, but got {self.device_id}")

    def get_device_id(self) -> int:
        return self.device_id


def as_place(place: Place | str) -> Place:
    """A place, or one of Paddle's names for it: "cpu", "gpu", "gpu:1"."""
    if not isinstance(place, str):
        return place
    if gpu := re.fullmatch(r"gpu(?::(\d+))?", place):
        return CUDAPlace(int(gpu[1] or 0))
    if place != "cpu":
        raise ValueError(f'a place is "cpu", "gpu" or "gpu:N", not {place!r}')
    return CPUPlace()
