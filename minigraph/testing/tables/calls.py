"""Checking a `Call` under both IRs."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pytest

from minigraph.core import dtypes, shapes
from minigraph.core.places import Place
from minigraph.core.types import HostArray
from minigraph.ir import legacy, pir
from minigraph.ir.context import IR
from minigraph.peers.expressions import Expression, counting
from minigraph.static.isolation import isolated
from minigraph.testing.bfloat16 import as_array
from minigraph.testing.tables.answers import Answer
from minigraph.testing.tables.rows import Call
from minigraph.testing.tables.samples import as_data


class TypedCall(NamedTuple):
    row: Call
    dtype: str

    @property
    def inputs(self) -> dict[str, HostArray]:
        def counted(shape: tuple[int, ...], dtype: str) -> HostArray:
            return as_array(counting(*shape, dtype=dtype))

        return {n: as_data(given, self.dtype, counted) for n, given in self.row.arguments.items()}

    @property
    def feed(self) -> dict[str, HostArray]:
        """With bfloat16 as uint16, which every Paddle takes."""
        inputs = self.inputs.items()
        return {n: x.view(np.uint16) if x.dtype.name == "bfloat16" else x for n, x in inputs}

    @property
    def expected(self) -> Answer | None:
        if self.row.error:
            return Answer(failure=self.row.error.__name__)
        if self.row.expected is None:
            return None
        given = (each(**self.inputs) if callable(each) else each for each in self.row.expected)
        return Answer.of(*(None if x is None else as_data(x, self.dtype) for x in given))

    def check(self, place: Place) -> None:
        for is_open in (False, True) if self.row.has_open_sizes else (False,):
            expression = Expression(self.row.label, self.feed, self.dtype, is_open, self.row.names)
            old, new = (self._answer(expression, ir, place) for ir in (legacy.Program, pir.Program))
            assert old == new, f"{self.row.label} is {old} in the legacy IR, but {new} in PIR"
            if (expected := self.expected) and not self.row.error:
                is_right = new.agrees(expected, self.row.ulps or 0)
                assert is_right, f"{self.row.label} is {new}, but should be {expected}"

    def _answer(self, expression: Expression, ir: IR, place: Place) -> Answer:
        paddle, row = sys.modules["minigraph"], self.row
        with isolated(ir), _noting(f"in {row.label}, under {ir.ir}"):
            if row.error:
                with pytest.raises(row.error, match=row.match):
                    expression.run(paddle, place)
                return Answer(failure=row.error.__name__)
            if row.shapes is not None:
                value = expression.build(paddle)[0]
                results = value if isinstance(value, list | tuple) else [value]
                inferred = [list(result.shape) for result in results]
                assert inferred == list(row.shapes), f"the shapes are {inferred}"
                return Answer()
            tensors, arrays = expression.run(paddle, place)
            for tensor, array in zip(tensors, arrays, strict=True):
                assert tensor is None or (
                    tensor.dtype is dtypes.as_dtype(array.dtype)
                    and shapes.compatible(tensor.shape, array.shape)
                ), f"{tensor!r} gave {array.dtype}{list(array.shape)}"
            return Answer.of(*arrays)


@contextmanager
def _noting(note: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        error.add_note(note)
        if isinstance(error, NameError):
            error.add_note(f"to give a call that name, write .using({error.name}=...)")
        raise
