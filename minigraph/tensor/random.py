"""Random tensors."""

from minigraph.ops import publish

__all__ = publish("tensor.random", globals())
