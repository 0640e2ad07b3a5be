"""Norms and products of matrices."""

from minigraph.ir.exports import publish

publish("linalg", __name__)
