"""Valid arguments for each op, from which its probes vary. No test has a say in them.

An op needs an entry only if it refuses 2x3 tensors with its defaults, or has modes that no flag
selects. Dimensions that must agree have one size, and others differ, so each can be made empty.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from minigraph.ir.common import kinds
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.signature import REQUIRED
from minigraph.ir.legacy import LegacyOp
from minigraph.static.nn import while_loop

MOST_RESULTS = 8
"""A kernel's later results get no mutant, so no list need be longer."""


@dataclass(frozen=True)
class Data:
    """A tensor to feed."""

    shape: tuple[int, ...]
    dtype: str | None = None
    """None for the dtype that is being probed."""
    fill: float | None = None
    """None for random values."""
    written: tuple[int, ...] = ()
    """The lengths of the tensor arrays that hold it, from the innermost out."""


Arguments = dict[str, object]
PROBED_DTYPE = object()
"""As an attribute's value."""


def _of(*shape: int) -> Data:
    return Data(shape)


def _ints(fill: int, *shape: int) -> Data:
    return Data(shape, "int32", fill)


_PICTURES, _ONE, _MATRIX = _of(2, 4, 5, 6), _of(1), _of(2, 3)
_SINGLES = Data((2, 3), "float32")
_AT = Data((1,), "int64", 0)
_ARRAY = Data((2, 3), written=(MOST_RESULTS,))
_NESTED = Data((2, 3), written=(MOST_RESULTS, 1))
_CONVOLUTION: Arguments = {"Input": _PICTURES, "Filter": _of(7, 4, 3, 3)}
_ADAM: Arguments = {"LearningRate": _ONE, "Beta1Pow": _ONE, "Beta2Pow": _ONE}
_SINGLE_STATE: Arguments = {"Moment1": _SINGLES, "Moment2": _SINGLES}
_STATISTICS = ("Mean", "Variance", "Scale", "Bias")
_SLICE: Arguments = {"axes": [0], "starts": [0], "ends": [1]}
_POINT: Arguments = {"axes": [0, 1], "starts": [0, 0], "ends": [1, 1]}
_NMS: Arguments = {"BBoxes": _of(2, 5, 4), "Scores": _of(2, 3, 5), "score_threshold": 0.1}
_LABELS: list[Arguments] = [{"Label": Data((2, 1), "int64", 0)}, {"soft_label": True}]
_SCALE = Data((1,), "float32", 2)


def _resizes(method: str, scale: object) -> list[Arguments]:
    sizes: list[Arguments] = [
        {"out_h": 3, "out_w": 7},
        {"scale": scale},
        {"Scale": _SCALE},
        {"OutSize": _ints(3, 2)},
        {"SizeTensor": [_ints(3), Data((1,), "int64", 7)]},
        {"SizeTensor": [Data((), "int64", 3), _ints(7, 1)]},
    ]
    return [{"X": _PICTURES, "interp_method": method} | size for size in sizes]


_BY_OPS: dict[str, list[Arguments]] = {
    "adam": [_ADAM, _ADAM | {"amsgrad": True, "Moment2Max": _MATRIX}, _ADAM | _SINGLE_STATE],
    "arg_max": [{"axis": 0}],
    "assign_value": [
        {"shape": shape, "dtype": PROBED_DTYPE, "values": values}
        for shape, values in [([2], [0.1, 2]), ([], [1]), ([0, 2], [])]
    ],
    "batch_norm": [
        {"X": _PICTURES} | dict.fromkeys(_STATISTICS, Data((4,), dtype))
        for dtype in (None, "float32")
    ],
    "bilinear_interp": _resizes("bilinear", 2.0),
    "bilinear_interp_v2": _resizes("bilinear", [2.0, 2.0]),
    "cast": [{"in_dtype": PROBED_DTYPE, "out_dtype": "float32"}],
    "clip": [{"min": 0.0, "max": 0.75}, {"min": -math.inf, "max": 0.0}],
    "conv2d": [_CONVOLUTION],
    "conv2d_transpose": [{"Input": _PICTURES, "Filter": _of(4, 7, 3, 3)}],
    "create_array": [{"dtype": PROBED_DTYPE}],
    "depthwise_conv2d": [{"Input": _PICTURES, "Filter": _of(4, 1, 3, 3), "groups": 4}],
    "dropout": [{}, {"dropout_implementation": "upscale_in_train"}],
    "expand_v2": [{"shape": [4, -1, -1]}],
    "fill_constant gaussian_random uniform_random": [
        {"shape": shape, "dtype": PROBED_DTYPE} for shape in ([2, 3], [], [0, 3])
    ],
    "fill_constant_batch_size_like": [{"shape": [-1, 4], "dtype": PROBED_DTYPE}],
    "flatten_contiguous_range": [{"X": _PICTURES}, {"start_axis": 0, "stop_axis": -1}],
    "fused_conv2d_add_act": [
        _CONVOLUTION | {"Bias": _of(7), "activation": name}
        for name in ("relu", "identity", "sigmoid", "swish")
    ],
    "gather": [{"Index": _ints(0, 4)}, {"X": _of(3), "Index": _ints(0)}],
    "increment": [{"X": _ONE}],
    "layer_norm": [{"Scale": _of(3), "Bias": _of(3)}],
    "lod_array_length tensor_array_to_tensor": [{"X": _ARRAY}],
    "lookup_table": [{"Ids": Data((4, 5, 1), "int64", 0)}, {"Ids": _AT}],
    "lookup_table_v2": [{"Ids": Data((4,), "int64", 0)}],
    "matmul matmul_v2 mul": [{"Y": _of(3, 4)}],
    "mean": [{}, {"X": _of(70000)}],  # more elements than a float16 can count
    "multiclass_nms multiclass_nms3": [_NMS | {"nms_top_k": -1, "keep_top_k": -1}],
    "nearest_interp": _resizes("nearest", 2.0),
    "nearest_interp_v2": _resizes("nearest", [2.0, 2.0]),
    "one_hot_v2": [{"X": _ints(0, 2), "depth": 3}],
    "pad": [{"paddings": [0, 0, 1, 2]}],
    "pad3d": [
        {"X": _of(2, 3, 4, 5, 6), "paddings": [1] * 6, "mode": mode}
        for mode in ("constant", "reflect", "replicate", "circular")
    ],
    "pixel_shuffle": [{"X": _PICTURES, "upscale_factor": 2}],
    "pool2d": [{"X": _PICTURES, "ksize": [2, 2], "pooling_type": how} for how in ("max", "avg")],
    "prior_box": [
        {"Input": _PICTURES, "Image": _of(2, 3, 8, 9), "min_sizes": [2.0], "variances": [0.1] * 4}
    ],
    "read_from_array": [{"X": array, "I": _AT} for array in (_ARRAY, _NESTED)],
    "reduce_all reduce_any reduce_max reduce_mean reduce_sum": [{"X": _of(2, 3, 4)}],
    "reshape2": [{"shape": [0, 1, 3]}, {"X": _ONE, "shape": []}],
    "scale": [{}, {"scale": 2.0, "bias": -40000.0}],
    "select_input": [{"X": [_MATRIX] * 2, "Mask": _ints(0, 1)}],
    "set_value": [
        _SLICE | {"steps": [1], "ValueTensor": _of(1, 3)},
        _SLICE | {"steps": [1], "shape": [1], "values": [0.1]},
        _SLICE | {"steps": [1], "shape": [], "values": [1]},
        _SLICE | {"steps": [1], "shape": [1, 0], "values": []},
        {"Input": _of(), "ValueTensor": _of()},
    ],
    "sgd": [{"LearningRate": _ONE}],
    "slice": [_SLICE, _POINT | {"decrease_axis": [0, 1]}],
    "softmax": [{}, {"axis": 0}],
    "softmax_with_cross_entropy": [
        labels | {"use_softmax": use} for labels in _LABELS for use in (True, False)
    ],
    "split": [
        {"X": _of(MOST_RESULTS, 3), "num": MOST_RESULTS},
        {"sections": [1, -1]},
        {"SectionsTensorList": [_ints(1, 1)] * 2, "AxisTensor": _ints(0, 1)},
    ],
    "squeeze2": [{"X": _of(2, 1, 3)}],
    "strided_slice": [
        _SLICE | {"strides": [1]},
        _POINT | {"strides": [1, 1], "decrease_axis": [0, 1]},
        {"Input": _of(), "axes": []},
    ],
    "transpose2": [{"axis": [1, 0]}],
    "unsqueeze2": [{"axes": [0]}],
    "while": [{"Condition": _AT, "X": _MATRIX}],
    "write_to_array": [{"I": _AT, "Array": _ARRAY}, {"I": _AT, "Array": _NESTED, "X": _ARRAY}],
    "yolo_box": [{"X": _of(3, 6, 4, 4), "ImgSize": _ints(64, 3, 2), "anchors": [10, 13]}],
}
SEEDS = {op: seeds for ops, seeds in _BY_OPS.items() for op in ops.split()}


def _loop(Condition: Operand, X: Operand) -> list[Operand]:
    _, result = while_loop(lambda i, _: i < 2, lambda i, x: [i + 1, x * x], [Condition, X])
    block = result.program.global_block()
    [flag] = next(op for op in block.ops if op.type == "while").input("Condition")
    return [result, block.var(flag)]


BUILT_BY: dict[str, Callable[..., list[Operand]]] = {"while": _loop}
"""For an op with a region, what builds it from its seed."""


def seeds_of(op: LegacyOp) -> list[Arguments]:
    """A tensor that is required, and that an entry does not give, is 2x3."""
    plain: dict[kinds.Kind, object] = {
        kinds.tensor: _MATRIX,
        kinds.predicate: Data((2, 3), "bool"),
        kinds.tensors: [_MATRIX] * MOST_RESULTS,
    }
    required = [p for p in op.signature.parameters.values() if p.default is REQUIRED]
    given = {p.name: plain[p.kind] for p in required if p.kind in plain}
    # With a lower rank and an axis, Y is aligned before it is broadcast.
    is_aligned = list(op.signature.parameters) == ["X", "Y", "axis"]
    others: list[Arguments] = [{}, {"Y": _of(2), "axis": 0}] if is_aligned else [{}]
    return [given | seed for seed in SEEDS.get(op.name, others)]
