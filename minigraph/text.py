"""Decoding tags."""

from minigraph.ops import publish

__all__ = publish("text", globals())
