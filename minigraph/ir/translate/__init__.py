"""The two drivers. Each walks a program, applies each op's rule, and maps the values."""

from minigraph.ir.translate.result import ToLegacy, ToPir, Translation
from minigraph.ir.translate.to_legacy import to_legacy
from minigraph.ir.translate.to_pir import to_pir

__all__ = ["ToLegacy", "ToPir", "Translation", "to_legacy", "to_pir"]
