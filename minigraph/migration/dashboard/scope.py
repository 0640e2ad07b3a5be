"""Paddle's in-scope ops, and which of ours stands for each."""

from collections.abc import Collection

from minigraph.ir.pir import PirOp
from minigraph.migration.catalogue import PaddleOp, paddle_ops
from minigraph.migration.records import OpFacts


def in_scope() -> list[PaddleOp]:
    return [op for op in paddle_ops().values() if not op.out_of_scope]


def ours_by_name(ops: Collection[OpFacts]) -> dict[str, str]:
    """Our op, by the name of Paddle's. Sharing a PIR op does not port another legacy op."""
    in_pir = {alias: op.name for op in ops for alias in op.aliases}
    return in_pir | {op.name: op.name for op in ops}


def missing(ops: Collection[OpFacts]) -> list[PaddleOp]:
    """Results list only legacy ops, so the registry says which of PIR's own are defined."""
    defined = {*ours_by_name(ops), *PirOp.registry}
    return [op for op in in_scope() if op.name not in defined]
