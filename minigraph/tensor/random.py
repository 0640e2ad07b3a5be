"""Random tensors."""

from minigraph.ir.exports import publish

publish("tensor.random", __name__)
