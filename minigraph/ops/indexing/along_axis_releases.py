"""take_along_axis and put_along_axis in Paddle's releases."""

from functools import partial

import numpy as np

from minigraph.core.types import OPEN, Shape
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import CaseView, Changed, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ops.indexing.along_axis import put_op, take_op
from minigraph.ops.indexing.negative_indices import has_a_negative_index, without_negatives
from minigraph.ops.indexing.pooling import NAN_ALWAYS_WINS
from minigraph.ops.manipulation.arithmetic import Arithmetic, Integer
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.provenance import may_be_negative
from minigraph.tracing import Symbol

Form = Definition[..., Symbol]


def _misread_axes(shape: Shape, index: Shape, axis: int) -> list[int]:
    """Those on which Paddle before 3.3 takes the index to be as long as the tensor, wrongly."""
    inner = [at for at in range(1, len(shape)) if at not in (axis, axis + 1)]
    return [at for at in inner if shape[at] != index[at] or shape[at] == OPEN]


def _is_misread(op: CaseView) -> bool:
    tensors = [op.Input, op.Value] if "Value" in op.arguments else [op.Input]
    return any(_misread_axes(x.shape, op.Index.shape, op.Axis) for x in tensors)


def _has_a_zero_factor(op: CaseView) -> bool:
    return op.Reduce in ("mul", "multiply") and not (op.Input.all() and op.Value.all())


def _ties_with_what_is_left_out(op: CaseView) -> bool:
    is_extreme = op.Reduce in ("amax", "amin")
    return is_extreme and not op.Include_self and bool(np.isin(op.Value, op.Input).any())


_FROM_THE_END = Changed(
    (3, 0),
    "`take_along_axis` and `put_along_axis` count a negative position from the end",
    "paddle.take_along_axis(float32([[1, 2], [3, 4]]), int64([[0], [-1]]), 1)",
    before="float32 2x1 [1, 2]",
    after="float32 2x1 [1, 4]",
    shows=(Symptom("differs crashes hangs", has_a_negative_index),),
)
_SMALLER_INDEX = Changed(
    (3, 3),
    "`take_along_axis` and `put_along_axis` are right for an index that is smaller on any axis",
    "paddle.take_along_axis(float32(counting(2, 2, 2)), int64([[[0]], [[0]]]), 2, False)",
    before="float32 2x1x1 [1, 3]",
    after="float32 2x1x1 [1, 5]",
    shows=(Symptom("differs", _is_misread),),
)
_MEAN_ROUNDS_DOWN = Changed(
    (3, 3),
    "`put_along_axis` rounds a mean of integers down, and not towards 0",
    "paddle.put_along_axis(int64([-1, 2]), int64([0]), int64([-2]), 0, 'mean')",
    before="int64 [-1, 2]",
    after="int64 [-2, 2]",
    shows=(Symptom("differs", lambda op: op.Reduce == "mean" and op.Input.dtype.kind == "i"),),
)
take_op.record(_FROM_THE_END, _SMALLER_INDEX)
put_op.record(
    _FROM_THE_END,
    _SMALLER_INDEX,
    _MEAN_ROUNDS_DOWN,
    NAN_ALWAYS_WINS,
    Fault(
        "The gradient of `put_along_axis` does not count a negative position from the end",
        "grad(paddle.put_along_axis(float32([[1, 2], [3, 4]]), int64([[0], [-1]]), "
        "float32([[5], [6]]), 1))",
        paddle2="float32 2x2 [0, 0, 3, 4]; float32 2x1 [1, 2]",
        paddle3="float32 2x2 [0, 0, 3, 4]; float32 2x1 [1, 2]",
        minigraph="float32 2x2 [0, 2, 3, 0]; float32 2x1 [1, 4]",
        shows=(Symptom("differs crashes hangs", has_a_negative_index, kind="gradient"),),
    ),
    Fault(
        "`put_along_axis` gives the values' gradient the shape of the index",
        "grad(legacy_op('put_along_axis', 'Result', Input=float32([1]), Index=int64([0]), "
        "Value=float32([6, 7]), Axis=0))",
        paddle2="float32 [0]; float32 [1]",
        paddle3="float32 [0]; float32 [1]",
        minigraph="float32 [0]; float32 [1, 0]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.Value.shape != op.Index.shape,
                kind="gradient",
                results="Value",
            ),
        ),
    ),
    Fault(
        "The gradient of `put_along_axis` divides by a factor of 0",
        "grad(paddle.put_along_axis(float32([0, 2]), int64([0]), float32([5]), 0, 'mul'))",
        paddle2="float32 [nan, 2]; float32 [0]",
        paddle3="float32 [nan, 2]; float32 [0]",
        minigraph="float32 [5, 2]; float32 [0]",
        shows=(Symptom("differs", _has_a_zero_factor, kind="gradient"),),
    ),
    Fault(
        "Without `include_self`, an element that ties still takes a share of the values' gradient",
        "grad(paddle.put_along_axis(float32([5, 2]), int64([0]), float32([5]), 0, 'amax', False))",
        paddle2="float32 [0, 2]; float32 [0.5]",
        paddle3="float32 [0, 2]; float32 [0.5]",
        minigraph="float32 [0, 2]; float32 [1]",
        shows=(Symptom("differs", _ties_with_what_is_left_out, kind="gradient", results="Value"),),
    ),
)


class _Along:
    """Either op, of either IR."""

    def __init__(self, form: Form, build: Build, op: OpView) -> None:
        self._form, self._build, self._pir = form, build, in_pir_terms(build)
        self.tensors: list[Operand] = [getattr(op, name) for name in form.signature.inputs]
        self._attributes = [getattr(op, name) for name in form.signature.attributes]
        self.axis: int = self._attributes[0]
        self.arr, self.index = self.tensors[:2]
        self.is_put = len(self.tensors) == 3

    def on(self, *tensors: Operand, axis: int) -> Operand:
        return self._build(self._form, *tensors, axis, *self._attributes[1:])

    def misread_axes(self, x: Operand) -> list[int]:
        return _misread_axes(x.shape, self.index.shape, self.axis)

    def from_the_front(self) -> Operand | None:
        index = without_negatives(self._build, self.index, self.arr, [self.axis])
        if index is None:
            return None
        return self.on(self.arr, index, *self.tensors[2:], axis=self.axis)

    def on_merged_axes(self) -> Operand | None:
        """The old kernels see the axes before `axis` as one, and those after it as another."""
        if not any(map(self.misread_axes, (self.arr, *self.tensors[2:]))):
            return None

        def merged(x: Operand) -> Operand:
            if self.axis + 2 < x.ndim:
                x = self._pir("pd_op.flatten", x, self.axis + 1, -1)
            return self._pir("pd_op.flatten", x, 0, self.axis - 1) if self.axis > 1 else x

        result = self.on(*map(merged, self.tensors), axis=min(self.axis, 1))
        like = self.arr if self.is_put else self.index
        return self._pir("pd_op.reshape", result, self._sizes(like, range(like.ndim)))

    def on_the_corner(self) -> Operand | None:
        """Each tensor is cut down to the index, on the axes that would be misread."""
        if not any(map(self.misread_axes, (self.arr, *self.tensors[2:]))):
            return None

        def corner(x: Operand) -> Operand:
            if not (axes := self.misread_axes(x)):
                return x
            ends = self._sizes(self.index, axes)
            return self._pir("pd_op.slice", x, [0] * len(axes), ends, axes=axes)

        part = self.on(corner(self.arr), self.index, *map(corner, self.tensors[2:]), axis=self.axis)
        if not self.is_put or not (axes := self.misread_axes(self.arr)):
            return part
        bounds = [0] * len(axes), self._sizes(self.index, axes), [1] * len(axes)
        return self._pir("pd_op.set_value_with_tensor", self.arr, part, *bounds, axes=axes)

    def _sizes(self, x: Operand, axes: range | list[int]) -> list[Integer]:
        return [Arithmetic(self._build).size(x, axis) for axis in axes]


def _add_rules(form: Form) -> None:
    along = partial(_Along, form)
    form.written_as(_FROM_THE_END)(lambda build, op: along(build, op).from_the_front())
    form.read_as(_SMALLER_INDEX)(lambda build, op: along(build, op).on_merged_axes())
    form.written_as(_SMALLER_INDEX)(lambda build, op: along(build, op).on_the_corner())


for _form in (take_op, take_op.legacy, put_op, put_op.legacy):
    _add_rules(_form)


def _may_round_otherwise(form: Form, op: OpView) -> bool:
    arr, _, values, _, reduce, _ = (getattr(op, name) for name in form.signature.parameters)
    is_of_integers = reduce == "mean" and not arr.dtype.is_inexact
    return is_of_integers and (may_be_negative(arr) or may_be_negative(values))


def _refuse_other_rounding(form: Form, build: Build, op: OpView) -> None:
    if _may_round_otherwise(form, op):
        raise NotImplementedError("these integers may be negative")


for _form in (put_op, put_op.legacy):
    _form.miscomputed(_MEAN_ROUNDS_DOWN)(partial(_may_round_otherwise, _form))
    _form.written_as(_MEAN_ROUNDS_DOWN)(partial(_refuse_other_rounding, _form))
