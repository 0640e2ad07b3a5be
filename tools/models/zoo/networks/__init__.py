"""Small networks as users write them, by field. Only a peer that has Paddle can import them.

A class with a `feed` method is a network. That gives its inputs for a size `n`, and each axis that
depends on `n` is open in the export.
"""
