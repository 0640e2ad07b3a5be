"""Passing messages along a graph's edges, and reducing segments."""

from minigraph.ir.exports import publish

publish("geometric", __name__)
