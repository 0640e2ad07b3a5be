"""The functions that Paddle keeps only under `tensor`."""

from minigraph.ops.full import fill_constant
from minigraph.tensor import random

__all__ = ["fill_constant", "random"]
