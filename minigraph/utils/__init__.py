"""Paddle's `utils`."""

from minigraph.utils import unique_name

__all__ = ["unique_name"]
