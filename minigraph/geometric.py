"""Passing messages along a graph's edges, and reducing segments."""

from minigraph.ops import publish

__all__ = publish("geometric", globals())
