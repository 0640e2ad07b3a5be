"""Computer vision."""

from minigraph.vision import ops

__all__ = ["ops"]
