"""Rewrites of PIR that keep a program's answers. See docs/passes.md."""

from minigraph.passes import cleanup, convolution, matmul  # noqa: F401  (each registers its passes)
from minigraph.passes.capability import EQ, GE, LE, NE
from minigraph.passes.manager import Optimized, PassReport, apply
from minigraph.passes.registry import PassVersionChecker, register
from minigraph.passes.rewriter import Rewriter, require

__all__ = [
    "EQ",
    "GE",
    "LE",
    "NE",
    "Optimized",
    "PassReport",
    "PassVersionChecker",
    "Rewriter",
    "apply",
    "register",
    "require",
]
