"""The functions that Paddle keeps only under `tensor`."""

from minigraph.ir.exports import publish

__all__ = ["random"]
publish("tensor", __name__)
