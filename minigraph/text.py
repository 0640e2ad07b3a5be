"""Decoding tags."""

from minigraph.ir.exports import publish

publish("text", __name__)
