"""Random tensors."""

from minigraph.ops.random import gaussian, uniform

__all__ = ["gaussian", "uniform"]
