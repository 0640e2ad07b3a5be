"""Activations, and the layers of a neural network as functions."""

from minigraph.ops import publish

__all__ = publish("nn.functional", globals())
