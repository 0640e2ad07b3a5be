"""The ops that detectors end in."""

from minigraph.ir.exports import publish

publish("vision.ops", __name__)
