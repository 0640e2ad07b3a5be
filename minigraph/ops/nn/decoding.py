"""sequence_mask, gather_tree and viterbi_decode: what decoders and taggers end with."""

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Changed, Departure, Fault, Symptom
from minigraph.ir.common.kinds import Scalar
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn import decoding
from minigraph.ops.arguments import DTypeLike
from minigraph.ops.manipulation.integers import in_pir_terms, integer
from minigraph.ops.provenance import may_be_negative
from minigraph.tracing import Symbol


@op(
    "sequence_mask",
    "y",
    dtypes=decoding.sequence_mask.dtypes,
    differentiable=False,
    max_len=Spelled("MaxLenTensor|maxlen", -1),
)
def sequence_mask_op(x: Symbol, max_len: Scalar, *, out_dtype: DType) -> Symbol:
    return decoding.sequence_mask(x, integer("maxlen", max_len), out_dtype)


@export("nn.functional")
def sequence_mask(
    x: Operand,
    maxlen: int | Operand | None = None,
    dtype: DTypeLike = "int64",
    name: str | None = None,
) -> Operand:
    """For each length in `x`, so many ones and then zeros, up to `maxlen` or else the longest."""
    return emit(sequence_mask_op, x, -1 if maxlen is None else maxlen, dtype, name=name)


@to_onnx(sequence_mask_op, dtypes.INDICES)
def _(onnx: OnnxBuilder, op: Pir.sequence_mask) -> Wire:
    width, longest = onnx.scalar(op.max_len, op.x.dtype), onnx("ReduceMax", op.x, keepdims=0)
    if isinstance(op.max_len, Operand):
        width = onnx("Where", onnx("Less", width, 0), longest, width)
    elif op.max_len < 0:
        width = longest
    is_within = onnx("Less", onnx("Range", 0, width, 1), onnx("Unsqueeze", op.x, [-1]))
    return onnx.cast(is_within, op.out_dtype)


_NEGATIVE_WIDTH = Changed(
    (3, 0),
    "A tensor for `sequence_mask`'s `maxlen` may be negative, and then stands for the longest",
    "F.sequence_mask(int32([1, 2]), int32([-1]))",
    before="ValueError",
    after="int64 2x2 [1, 0, 1, 1]",
    shows=(
        Symptom(
            "refuses",
            lambda op: op.MaxLenTensor is not None and op.MaxLenTensor.item() < 0,
            says="greater than 0",
        ),
    ),
)
_WIDE_WIDTH = Changed(
    (3, 0),
    "A tensor for `sequence_mask`'s `maxlen` may be int64",
    "F.sequence_mask(int32([1]), int64([2]))",
    before="ValueError",
    after="int64 1x2 [1, 0]",
    shows=(Symptom("refuses", says=r"retrieve \(int32\)"),),
)
sequence_mask_op.record(
    _NEGATIVE_WIDTH,
    _WIDE_WIDTH,
    Fault(
        "The translator rounds the `maxlen` of `sequence_mask` to a float32",
        "legacy_op('sequence_mask', 'Y', X=int64([]), maxlen=2**24 + 1, out_dtype=0)",
        paddle2="bool 0x16777217 []",
        paddle3="bool 0x16777216 []",
        minigraph="bool 0x16777217 []",
        shows=(
            Symptom(
                "differs",
                lambda op: op.MaxLenTensor is None and int(np.float32(op.maxlen)) != op.maxlen,
                routes="pir_translated",
            ),
        ),
    ),
    Departure(
        "`sequence_mask` takes a `maxlen` of 0",
        "F.sequence_mask(int32([1]), 0)",
        paddle2="ValueError",
        paddle3="RuntimeError",
        minigraph="int64 1x0 []",
        shows=(Symptom("refuses", lambda op: op.arrays[-1].shape[-1] == 0),),
    ),
)


@sequence_mask_op.legacy.written_as(_NEGATIVE_WIDTH)
def _(build: Build, op: Legacy.sequence_mask) -> Operand | None:
    if (given := op.MaxLenTensor) is None or not may_be_negative(given) or 0 in op.X.shape:
        return None
    build = in_pir_terms(build)
    zero = build("pd_op.full", (), 0, given.dtype)
    longest = build("pd_op.cast", build("pd_op.max", op.X), given.dtype)
    is_negative = build("pd_op.cast", build("pd_op.less_than", given, zero), given.dtype)
    rise = build("pd_op.multiply", is_negative, build("pd_op.subtract", longest, given))
    return build(sequence_mask_op, op.X, build("pd_op.add", given, rise), op.out_dtype)


@sequence_mask_op.legacy.written_as(_WIDE_WIDTH)
def _(build: Build, op: Legacy.sequence_mask) -> Operand | None:
    if (given := op.MaxLenTensor) is None or given.dtype is dtypes.int32:
        return None
    narrowed = build("cast", given, given.dtype, dtypes.int32)
    return build(sequence_mask_op.legacy, op.X, narrowed, out_dtype=op.out_dtype)


@op("gather_tree", dtypes=dtypes.INDICES, differentiable=False)
def gather_tree_op(ids: Symbol, parents: Symbol) -> Symbol:
    return decoding.gather_tree(ids, parents)


@export("nn.functional")
def gather_tree(ids: Operand, parents: Operand) -> Operand:
    """The whole sequence behind each last beam of a search. All are [time, batch, beams].

    `parents` says which beam of the step before each one continues.
    """
    return emit(gather_tree_op, ids, parents)


@op(
    "viterbi_decode",
    "scores path",
    dtypes=dtypes.FLOATS,
    differentiable=False,
    potentials="Input",
    transition_params="Transition",
    lengths="Length",
)
def viterbi_decode_op(
    potentials: Symbol,
    transition_params: Symbol,
    lengths: Symbol,
    *,
    include_bos_eos_tag: bool = True,
) -> tuple[Symbol, ...]:
    return decoding.viterbi(potentials, transition_params, lengths, include_bos_eos_tag)


@export("text")
def viterbi_decode(
    potentials: Operand,
    transition_params: Operand,
    lengths: Operand,
    include_bos_eos_tag: bool = True,
    name: str | None = None,
) -> tuple[Operand, ...]:
    """The best score of each sequence in [batch, time, tags], and its tags, padded with 0.

    `transition_params[i, j]` scores tag j after tag i. With `include_bos_eos_tag`, its last row
    also scores each first tag, and the row before that each last tag.
    """
    arguments = potentials, transition_params, lengths, include_bos_eos_tag
    return emit(viterbi_decode_op, *arguments, name=name)


_TWO_TAGS = Changed(
    (3, 1),
    "`viterbi_decode` takes just two tags",
    "paddle.text.viterbi_decode(float32([[[1, 2]]]), paddle.ones([2, 2]), int64([1]), False)",
    before="ValueError",
    after="float32 [2]; int64 1x1 [1]",
    shows=(Symptom("refuses", lambda op: len(op.Transition) == 2),),
)
viterbi_decode_op.record(
    _TWO_TAGS,
    Fault(
        "`viterbi_decode` fails without a step to decode",
        "paddle.text.viterbi_decode(float32([[[1, 2, 3]]]), paddle.ones([3, 3]), int64([0]))",
        paddle2="ValueError",
        paddle3="crash",
        minigraph="float32 [4]; int64 1x0 []",
        shows=(Symptom("crashes refuses", lambda op: not op.Length.any()),),
    ),
)


def _require_three_tags(potentials: Operand, transitions: Operand) -> None:
    if 2 in (potentials.shape[-1], *transitions.shape):
        raise NotImplementedError("it needs three tags or more, and has two")


viterbi_decode_op.written_as(_TWO_TAGS)(
    lambda build, op: _require_three_tags(op.potentials, op.transition_params)
)
viterbi_decode_op.legacy.written_as(_TWO_TAGS)(
    lambda build, op: _require_three_tags(op.Input, op.Transition)
)
