"""How a parameter gets its first value, in the startup program."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from minigraph.core.types import Shape, TensorType
from minigraph.ir.common.operand import Operand
from minigraph.ops.creation.assign import constant
from minigraph.ops.creation.full import full
from minigraph.ops.creation.random import gaussian, uniform
from minigraph.ops.math.cast import cast_if_needed

__all__ = [
    "Assign",
    "Constant",
    "Initializer",
    "Normal",
    "Uniform",
    "XavierNormal",
    "XavierUniform",
]


class Initializer(ABC):
    @abstractmethod
    def build(self, type: TensorType) -> Operand:
        """Add the ops that make a tensor of `type` to the current program, and return it."""


@dataclass
class Constant(Initializer):
    value: float = 0.0

    def build(self, type: TensorType) -> Operand:
        return full(type.shape, self.value, type.dtype)


@dataclass
class Uniform(Initializer):
    low: float = -1.0
    high: float = 1.0
    name: str | None = None

    def build(self, type: TensorType) -> Operand:
        return uniform(type.shape, type.dtype, self.low, self.high)


@dataclass
class Normal(Initializer):
    mean: float = 0.0
    std: float = 1.0
    name: str | None = None

    def build(self, type: TensorType) -> Operand:
        return gaussian(type.shape, self.mean, self.std, dtype=type.dtype)


@dataclass
class _Xavier(Initializer):
    fan_in: float | None = None
    fan_out: float | None = None
    gain: float = 1.0
    name: str | None = None

    def _std(self, shape: Shape) -> float:
        if len(shape) > 2:  # a convolution's filter: output channels, input channels, window
            fan_in, fan_out = (channels * math.prod(shape[2:]) for channels in (shape[1], shape[0]))
        else:
            fan_in, fan_out = (shape[0], shape[-1]) if shape else (1, 1)
        fans = (self.fan_in or fan_in) + (self.fan_out or fan_out)
        return self.gain * math.sqrt(2 / max(fans, 1))


class XavierUniform(_Xavier):
    def build(self, type: TensorType) -> Operand:
        limit = math.sqrt(3) * self._std(type.shape)
        return Uniform(-limit, limit).build(type)


class XavierNormal(_Xavier):
    def build(self, type: TensorType) -> Operand:
        return Normal(0.0, self._std(type.shape)).build(type)


class Assign(Initializer):
    def __init__(self, value: ArrayLike, name: str | None = None) -> None:
        self.value = np.array(value)

    def build(self, type: TensorType) -> Operand:
        if self.value.shape != type.shape:
            raise ValueError(
                f"the initializer's array has shape {list(self.value.shape)}, "
                f"but the parameter's is {list(type.shape)}"
            )
        return cast_if_needed(constant(self.value), type.dtype)
