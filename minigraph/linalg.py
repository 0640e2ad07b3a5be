"""Norms and products of matrices."""

from minigraph.ops import publish

__all__ = publish("linalg", globals())
