"""The functions that Paddle keeps only under `tensor`."""

from minigraph.ops import publish
from minigraph.tensor import random

__all__ = ["random"]
__all__ += publish("tensor", globals())
