# Written by `make generated`.
from minigraph.ops.creation.random import gaussian, uniform

__all__ = ["gaussian", "uniform"]
