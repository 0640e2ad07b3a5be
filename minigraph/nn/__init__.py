"""Paddle's `nn`, without its layers: those belong to eager mode."""

from minigraph.nn import functional, initializer

__all__ = ["functional", "initializer"]
