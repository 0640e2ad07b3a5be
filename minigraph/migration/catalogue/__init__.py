"""Paddle's own ops, whether or not minigraph has them. `make catalogue` rewrites the file."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType

import msgspec

from minigraph.migration.catalogue.entries import Argument, LegacySchema, PaddleOp, PirSchema, Rule

__all__ = [
    "FILE",
    "Argument",
    "LegacySchema",
    "PaddleOp",
    "PirSchema",
    "Rule",
    "find",
    "paddle_ops",
]

FILE = Path(__file__).with_name("ops.jsonl")
_GRADIENT = re.compile(r"(_grad|_double_grad|_triple_grad)+_?$")


@cache
def paddle_ops() -> Mapping[str, PaddleOp]:
    """The forward ops, by legacy name, or by PIR name for those that only PIR has."""
    ops = msgspec.json.Decoder(PaddleOp).decode_lines(FILE.read_bytes())
    return MappingProxyType({op.name: op for op in ops})


def find(name: str) -> PaddleOp | None:
    """The op that has this name in either IR, or whose gradient has."""
    return _by_any_name().get(name) or _by_any_name().get(_GRADIENT.sub("", name))


@cache
def _by_any_name() -> dict[str, PaddleOp]:
    # Of two versions that share a PIR op, the later one sorts last.
    ops = paddle_ops()
    return {name: op for op in ops.values() for name in op.pir_names} | dict(ops)
