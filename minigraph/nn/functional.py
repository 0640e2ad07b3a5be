"""Activations, and the layers of a neural network as functions."""

from minigraph.ir.exports import publish

publish("nn.functional", __name__)
