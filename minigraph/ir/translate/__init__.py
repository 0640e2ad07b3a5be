"""The two drivers. They walk a program and keep the books; each op's own rule does the rest."""

from minigraph.ir.translate.result import Translation
from minigraph.ir.translate.to_legacy import to_legacy
from minigraph.ir.translate.to_pir import to_pir

__all__ = ["Translation", "to_legacy", "to_pir"]
