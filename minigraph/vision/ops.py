"""The ops that detectors end in."""

from minigraph.ops import publish

__all__ = publish("vision.ops", globals())
