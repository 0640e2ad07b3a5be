"""Arithmetic on sizes and bounds in a rule, which builds an op only where a run must decide."""

import operator
from collections.abc import Callable

from minigraph.core.dtypes import int64
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build
from minigraph.ir.common.operand import Operand
from minigraph.ops.manipulation import integers

Integer = int | Operand


class Arithmetic:
    def __init__(self, build: Build) -> None:
        self._build = integers.in_pir_terms(build)

    def size(self, x: Operand, axis: int) -> Integer:
        if x.shape[axis] != OPEN:
            return x.shape[axis]
        sizes = self._build("pd_op.shape", x)
        return self._build("pd_op.slice", sizes, [axis], [axis + 1], axes=[0])

    def add(self, a: Integer, b: Integer) -> Integer:
        if isinstance(a, int) and not a:
            return b
        return a if isinstance(b, int) and not b else self._apply("add", operator.add, a, b)

    def subtract(self, a: Integer, b: Integer) -> Integer:
        return (
            self.add(a, -b) if isinstance(b, int) else self._apply("subtract", operator.sub, a, b)
        )

    def minimum(self, a: Integer, b: Integer) -> Integer:
        """As a choice, since paddle2onnx writes an invalid model for the op on integers."""
        return self.if_less(a, b, lambda: a, lambda: b)

    def maximum(self, a: Integer, b: Integer) -> Integer:
        return self.if_less(a, b, lambda: b, lambda: a)

    def if_less(
        self, a: Integer, b: Integer, then: Callable[[], Integer], otherwise: Callable[[], Integer]
    ) -> Integer:
        is_less = self._apply("less_than", operator.lt, a, b)
        if isinstance(is_less, int):
            return then() if is_less else otherwise()
        return self._build("pd_op.where", is_less, self.tensor(then()), self.tensor(otherwise()))

    def from_the_front(self, size: Integer, bound: Integer, least: int, below: int = 0) -> Integer:
        """A bound that is less than `below` counts from the end, as far back as `least`."""
        if isinstance(bound, int) and bound <= -integers.FAR:
            return least
        return self.if_less(
            bound, below, lambda: self.maximum(self.add(bound, size), least), lambda: bound
        )

    def _apply(self, op: str, fold: Callable[[int, int], int], a: Integer, b: Integer) -> Integer:
        if isinstance(a, int) and isinstance(b, int):
            return fold(a, b)
        return self._build(f"pd_op.{op}", self.tensor(a), self.tensor(b))

    def tensor(self, item: Integer) -> Operand:
        """With one dimension, since Paddle-Lite cannot fill a tensor that has none."""
        if isinstance(item, int):
            return self._build("pd_op.full", (1,), item, int64)
        wide = item if item.dtype is int64 else self._build("pd_op.cast", item, int64)
        return wide if wide.ndim == 1 else self._build("pd_op.reshape", wide, (1,))
