"""Paddle 3's predictor lets an op overwrite a result of oneDNN's that another op still needs.

It hands that result to each plain op under a new name, and so takes every one for its last reader.
`log(p) + p` after a softmax gives `2 * log(p)`.
"""

from collections import ChainMap
from collections.abc import Collection

from minigraph.core import dtypes
from minigraph.formats.model import Model
from minigraph.ir import pir
from minigraph.ir.pir import builtin
from minigraph.ir.pir.copying import copy_op
from minigraph.ir.pir.graph import as_value

_ONEDNN_OPS = """
    abs add add_n batch_norm_ bilinear_interp cast clip concat conv2d conv2d_transpose conv3d
    depthwise_conv2d divide elu exp expand flatten full gaussian gelu hardswish layer_norm
    leaky_relu legacy_matmul log_softmax lrn matmul matmul_with_flatten max mean min mish multiply
    nearest_interp pad pad3d pool2d prelu prior_box relu relu6 reshape round scale shuffle_channel
    sigmoid slice softmax softplus split split_with_num sqrt squeeze stack subtract sum swish tanh
    transpose
"""
_IN_PLACE_OPS = """
    acos acosh addmm affine_channel asin asinh atan atanh bitwise_and bitwise_not bitwise_or
    bitwise_xor ceil cos cosh cross_entropy_with_softmax cumprod cumsum divide erf expm1 floor
    floor_divide hardtanh increment index_add index_put lerp log log10 log1p log2 logit masked_fill
    pow put_along_axis reciprocal remainder round rsqrt scatter set_value set_value_with_tensor silu
    sin sinh square tan thresholded_relu tril triu trunc
"""
ON_ONEDNN = frozenset(_ONEDNN_OPS.split())
ONEDNN_DTYPES = (dtypes.float32, dtypes.bfloat16, dtypes.int8, dtypes.uint8)
OVERWRITTEN = dict.fromkeys(_IN_PLACE_OPS.split(), 0) | {"where": 1}
"""The operand into which an op that oneDNN lacks, or may not be given, can write its result."""
_VIEWS = {"assign", "dropout", "unsqueeze", "share_data_"}
"""These may give their operand's own memory. On a shape, so may any of `_RESHAPES`."""
_RESHAPES = {"cast", "flatten", "reshape", "squeeze"}
_ARITHMETIC = {"abs", "add", "clip", "divide", "multiply", "scale", "subtract"}
"""So may these on integers, such as a shape or the small ones that oneDNN moves."""


def with_private_copies(model: Model) -> Model:
    """Each op that could do that harm gets a copy to overwrite: a `tile`, which no pass removes."""
    if not isinstance(model.program, pir.Program):
        return model
    source, outputs = model.program.global_block(), {output.operand for output in model.outputs}
    harmful = {op: at for op in source.walk() if (at := _harmed_operand(op, outputs)) is not None}
    if not harmful:
        return model
    program, copies = pir.Program(), dict[pir.Value, pir.Value]()

    def copy(op: pir.Operation, block: pir.Block) -> None:
        shared = op.operands[harmful[op]] if op in harmful else None
        private = {}
        if shared is not None:
            tile = pir.Builder(block, op.origin)("pd_op.tile", copies[shared], [1] * shared.ndim)
            private[shared] = as_value(tile)
        results = copy_op(op, block, ChainMap(private, copies) if private else copies, copy)
        for old, new in zip(op.values, results, strict=True):
            copies[old] = new
            if old.stops:
                new.stop_gradient = True

    for op in source.operations:
        copy(op, program.global_block())
    return model.remapped(program, dict(copies.items()))


def _kind(op: pir.Operation) -> str:
    return op.name().removeprefix("pd_op.")


def _harmed_operand(op: pir.Operation, outputs: Collection[object]) -> int | None:
    is_on_integers = _kind(op) in _ARITHMETIC and not op.values[0].dtype.is_inexact
    is_a_scale = _kind(op) == "dropout" and op.attributes["mode"] != "upscale_in_train"
    position = 0 if is_on_integers or is_a_scale else OVERWRITTEN.get(_kind(op))
    value = None if position is None else op.operands[position]
    while value is not None and _is_a_view(value):
        value = value.producer.operands[0]
    if value is None or not _is_from_onednn(value):
        return None
    is_shared = value in outputs or any(use.owner is not value.uses[0].owner for use in value.uses)
    return position if is_shared or value.block is not op.block else None


def _is_a_view(value: pir.Value) -> bool:
    kind = _kind(value.producer)
    return kind in _VIEWS or (kind in _RESHAPES and value.dtype is dtypes.int32)


def _is_from_onednn(value: pir.Value) -> bool:
    op = value.producer
    if op.definition is builtin.split:
        op = op.reads()[0].producer
    return _kind(op) == "shape" or (_kind(op) in ON_ONEDNN and value.dtype in ONEDNN_DTYPES)
