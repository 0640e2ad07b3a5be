"""Each op that has an ONNX rule, in an engine; and what each rule must decline."""

import itertools
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import strategies as st

from minigraph.ir.legacy import LegacyOp
from minigraph.migration.inventory import Port, forward_ops
from minigraph.testing import EngineAutoScanTest, OpConfig, ProgramConfig, TensorConfig

pytestmark = pytest.mark.pir


class TestLeakyReluScan(EngineAutoScanTest):
    RANGES = {
        2: ([1, 8], [2, 16], [64, 128]),
        3: ([1, 8, 8], [2, 16, 64], [64, 128, 256]),
        4: ([1, 8, 8, 4], [2, 16, 64, 32], [64, 64, 128, 128]),
    }

    def sample_program_configs(self):
        shapes, slopes = ([64], [32, 64], [8, 32, 32]), (0.02, 1.0, 100.0, -1.0, 0.0)
        for batch, shape, alpha in itertools.product((1, 2), shapes, slopes):
            ops = [OpConfig("leaky_relu", {"X": ["x"]}, {"Out": ["y"]}, alpha=alpha)]
            yield ProgramConfig(ops, {}, {"x": TensorConfig(shape=[batch, *shape])}, ["y"])

    def sample_predictor_configs(self, program_config):
        ends = [{"x": shape} for shape in self.RANGES[len(program_config.inputs["x"].shape)]]
        for shapes in ([{}] * 3, ends):
            span = self.dynamic_shape
            span.min_input_shape, span.opt_input_shape, span.max_input_shape = shapes
            for self.engine_param.precision, limits in (
                ("float32", 1e-5),
                ("float16", (1e-3,) * 2),
            ):
                yield self.create_inference_config(), (1, 2), limits

    def test(self):
        self.run_test()


class TestChainScan(EngineAutoScanTest):
    """Remainders have no rule, so each one between two other ops starts another subgraph."""

    def sample_program_config(self, draw):
        types = draw(
            st.lists(st.sampled_from(["sigmoid", "elementwise_mod", "exp"]), min_size=1, max_size=5)
        )
        ops = [
            OpConfig(
                type,
                {"X": [f"v{n}"], **({"Y": ["w"]} if "mod" in type else {})},
                {"Out": [f"v{n + 1}"]},
            )
            for n, type in enumerate(
                t for pair in zip(types, ["tanh"] * 5, strict=False) for t in pair
            )
        ]
        weights = {"w": TensorConfig(data_gen=lambda: np.float32([50]))}
        x = TensorConfig(data_gen=lambda: np.random.uniform(1, 2, (2, 3)).astype("float32"))
        return ProgramConfig(ops, weights, {"v0": x}, [f"v{len(ops)}"])

    def expected_counts(self, program_config, config):
        stays = [op.type == "elementwise_mod" for op in program_config.ops]
        return sum(not key for key, _ in itertools.groupby(stays)), 2 + sum(stays)

    def test(self):
        self.run_test(max_examples=20)


class Weight(NamedTuple):
    shape: tuple
    low: float = -1.0


class Case:
    """Capitalised keywords are slots: a shape or an array is fed, and a `Weight` is not.

    `taken` is a bool, or names the only shapes or precision for which the engine gets the op.
    """

    def __init__(self, taken=True, out="Out", parts=0, **arguments):
        self.taken, self.out, self.parts, self.arguments = taken, out, parts, arguments

    def is_taken(self, config):
        is_half = config.precision == "float16"
        only = {"static": not config.open_axes, "single": not is_half, "half": is_half}
        return (only | {"open": config.open_axes}).get(self.taken, self.taken)

    def program(self, type):
        slots, inputs, weights = {}, {}, {}
        for slot, held in self.arguments.items():
            for n, item in enumerate(held if isinstance(held, list) else [held]):
                if slot[0].isupper():
                    slots.setdefault(slot, []).append(f"{slot}{n}")
                    (weights if isinstance(item, Weight) else inputs)[f"{slot}{n}"] = tensor(item)
        attrs = {name: value for name, value in self.arguments.items() if name[0].islower()}
        names = [f"out{n}" for n in range(self.parts or 1)]
        ops = [OpConfig(type, slots, {self.out: names}, attrs)]
        if not inputs:  # a literal goes only where an op needs it
            inputs, names = {"x": tensor(ints(1))}, ["sum"]
            ops.append(OpConfig("elementwise_add", {"X": ["x"], "Y": ["out0"]}, {"Out": names}))
        config = ProgramConfig(ops, weights, inputs, names)
        config.case = self
        return config


def tensor(item):
    if isinstance(item, np.ndarray):
        return TensorConfig(data_gen=lambda: item)
    shape, low = item if isinstance(item, Weight) else (item, -4)
    high = 1 if isinstance(item, Weight) else 4
    return TensorConfig(data_gen=lambda: np.random.uniform(low, high, shape).astype("float32"))


def no(**arguments):
    return Case(False, **arguments)


def ints(*values):
    return np.array(values, "int32")


M, CUBE, IMAGE = (3, 4), (2, 3, 4), (2, 4, 5, 6)
POSITIVE, FLAGS = np.float32([[0.5, 2, 3]] * 2), np.array([[True, False, True], [False] * 3])
COMPLEX, EMPTY = np.complex64([[1j, 2]]), np.zeros((2, 0), "float32")


def pointwise(**attrs):
    return [Case(X=(), **attrs), Case(X=(5, 8), **attrs), Case("open", X=EMPTY, **attrs)]


def binary(x=CUBE, more=()):
    return [Case(X=x, Y=x), Case(X=x, Y=()), Case(X=x, Y=Weight((2,), 0.5), axis=0), *more]


def convolutions(out="Output", **more):
    def conv(taken=True, Input=IMAGE, Filter=(6, 4, 3, 2), **attrs):
        return Case(taken, out, Input=Input, Filter=Weight(Filter), **attrs, **more)

    return [
        conv(strides=[2, 1], paddings=[1, 0, 2, 1], dilations=[1, 2]),
        conv(Filter=(6, 2, 3, 3), groups=2, padding_algorithm="VALID", paddings=[1, 1]),
        conv(Input=(2, 5, 6, 4), data_format="NHWC", padding_algorithm="SAME", strides=[2, 2]),
        conv("static", Filter=(6, 4, 1, 1), padding_algorithm="SAME", strides=[3, 2]),
    ]


def pools():
    for type in ("max", "avg"):

        def pool(taken=True, ksize=(3, 2), type=type, **attrs):
            return Case(taken, X=IMAGE, pooling_type=type, ksize=list(ksize), **attrs)

        yield pool(strides=[2, 1], paddings=[1, 0])
        yield pool(paddings=[1, 1], exclusive=False, data_format="NHWC")
        yield pool(strides=[2, 2], padding_algorithm="SAME")
        yield pool("static", (2, 2), strides=[2, 2], ceil_mode=True)
        yield pool(type == "max" or "static", (4, 4), paddings=[1, 1], exclusive=False)
        yield pool(ksize=(6, 2), strides=[2, 2], exclusive=False)
        yield pool(global_pooling=True)
        yield pool(ksize=(1, 1), adaptive=True)
        yield pool("static", (5, 2), adaptive=True)
        yield pool(False, (2, 2), adaptive=True)
        yield pool(type == "max", paddings=[1, 0, 0, 0], exclusive=False)


def resizes(method, scale):
    def resize(taken=True, **arguments):
        arguments = {"align_corners": False, "X": (2, 3, 4, 6)} | arguments
        return Case(taken, interp_method=method, **arguments)

    return [
        resize(out_h=7, out_w=4, align_mode=1),
        resize(out_h=9, out_w=1, align_mode=0 if method == "bilinear" else 1, data_layout="NHWC"),
        resize(method == "bilinear", out_h=7, out_w=4, align_corners=True),
        resize(OutSize=ints(9, 5)),
        resize(SizeTensor=[ints(3), ints(11)]),
        *([resize(scale=[2.0, 4.0]), resize(scale=[3.0, 1.0])] if scale else []),
        *([resize("static", scale=[0.5, 1.5]), resize(False, scale=[1.3, 1.3])] if scale else []),
    ]


def norm(taken=True, X=IMAGE, **attrs):
    slots = {name: Weight((4,), 0.5) for name in ("Scale", "Bias", "Mean", "Variance")}
    return Case(taken, "Y", X=X, **slots, **attrs)


def reductions():
    return [
        Case(X=CUBE, dim=[-1, 0]),
        Case(X=CUBE, dim=[1], keep_dim=True),
        Case(X=CUBE, dim=[1], reduce_all=True),
        Case("half", X=np.ones(2, "bfloat16"), dim=[0]),
    ]


def comparisons():
    return [Case(X=ints(1, 2, 3), Y=ints(2)), Case(X=POSITIVE, Y=np.float32([2]))]


POINTWISE = ("relu", "sigmoid", "tanh", "silu", "swish", "hard_swish", "abs", "exp")
CASES = {
    **{type: pointwise() for type in POINTWISE},
    **{type: [Case(X=M), Case(X=FLAGS), no(X=COMPLEX)] for type in ("assign", "share_data")},
    "relu6": [Case(X=np.float32([-1, 3, 7]))],
    "sqrt": [Case(X=POSITIVE), no(X=COMPLEX)],
    "leaky_relu": [Case(X=M, alpha=0.1), Case("half", X=np.float64([-1, 1]), alpha=0.1)],
    "hard_sigmoid": pointwise(slope=0.3, offset=0.4),
    "gelu": [Case(X=(5, 8), approximate=approximate) for approximate in (False, True)],
    "pow": [Case(X=POSITIVE, factor=1.5), no(X=ints(2, 3), factor=2)],
    "scale": [
        Case(X=M, scale=2.0, bias=0.5),
        Case(X=M, scale=-3.0, bias=1.0, bias_after_scale=False),
        Case(X=M, ScaleTensor=(1,)),
        Case(X=ints(1, 2), scale=2.0, bias=3.0),
        Case("single", X=POSITIVE / 1000, scale=1e5),
    ],
    "clip": [Case(X=M, min=-1.0, max=2.0), no(X=M, Min=np.float32([0]), min=-1.0, max=2.0)],
    "cast": [
        Case(X=ints(1, 300), in_dtype="int32", out_dtype="float32"),
        Case(X=ints(0, 3), in_dtype="int32", out_dtype="bool"),
        no(X=ints(1, 3), in_dtype="int32", out_dtype="complex64"),
    ],
    **{f"elementwise_{name}": binary() for name in ("add", "sub", "mul", "max", "min")},
    "elementwise_div": binary(POSITIVE, [no(X=ints(7), Y=ints(2))]),
    "elementwise_pow": binary(POSITIVE, [no(X=ints(7), Y=ints(2))]),
    **{f"{a}_{b}": comparisons() for a in ("less", "greater") for b in ("than", "equal")},
    **{type: comparisons() for type in ("equal", "not_equal")},
    "logical_and": [Case(X=FLAGS, Y=FLAGS[0]), no(X=POSITIVE, Y=POSITIVE)],
    "logical_or": [Case(X=FLAGS, Y=FLAGS[::-1].copy()), no(X=POSITIVE, Y=POSITIVE)],
    "logical_xor": [Case(X=FLAGS, Y=FLAGS[0]), no(X=POSITIVE, Y=POSITIVE)],
    "logical_not": [Case(X=FLAGS), no(X=ints(0, 1))],
    "sum": [Case(X=[M, M, M]), no(X=[ints(1), ints(2)])],
    "assign_value": [Case(shape=[2], dtype="int32", values=[15, -2])],
    "fill_constant": [
        Case(shape=[2, 3], dtype="int32", value=15),
        Case(ShapeTensorList=[ints(2), ints(3)], ValueTensor=ints(4), dtype="int32"),
    ],
    "fill_any_like": [Case(X=M, value=2.5), Case(X=M, value=3.0, dtype="int64")],
    "dropout": [
        *(
            Case(X=M, is_test=True, dropout_prob=0.25, dropout_implementation=mode)
            for mode in ("downgrade_in_infer", "upscale_in_train")
        ),
        no(X=M, dropout_prob=0.25),
    ],
    "conv2d": convolutions(),
    "depthwise_conv2d": convolutions(),
    "fused_conv2d_add_act": [
        *convolutions(Bias=Weight((6,))),
        *(
            Case(out="Output", Input=IMAGE, Filter=Weight((4, 4, 1, 1)), ResidualData=IMAGE, **how)
            for how in [{"activation": "leaky_relu", "fuse_alpha": 0.3}, {"activation": "swish"}]
            + [{"activation": name} for name in ("identity", "sigmoid", "tanh")]
        ),
    ],
    "conv2d_transpose": [
        Case(taken, "Output", Input=IMAGE, Filter=Weight((4, 3, 3, 2)), strides=[2, 3], **attrs)
        for taken, attrs in [
            (True, {"paddings": [1, 0, 0, 1], "output_padding": [1, 2]}),
            (True, {"groups": 2, "dilations": [2, 1]}),
            (False, {"padding_algorithm": "SAME"}),
            (False, {"output_size": [12, 18]}),
        ]
    ],
    "pool2d": list(pools()),
    "batch_norm": [
        norm(is_test=True, epsilon=0.1),
        norm(X=M, use_global_stats=True),
        norm(X=(2, 3, 5, 4), is_test=True, data_layout="NHWC"),
        norm(False),
    ],
    "layer_norm": [
        Case(out="Y", X=CUBE, Scale=Weight((12,)), Bias=Weight((12,)), epsilon=0.1),
        Case(out="Y", X=CUBE, begin_norm_axis=2),
        no(out="Variance", X=CUBE),
    ],
    **{f"{m}_interp_v2": resizes(m, scale=True) for m in ("nearest", "bilinear")},
    **{f"{m}_interp": resizes(m, scale=False) for m in ("nearest", "bilinear")},
    "pixel_shuffle": [
        Case(X=(2, 8, 3, 4), upscale_factor=2, data_format=layout) for layout in ("NCHW", "NHWC")
    ],
    "pad": [Case(X=M, paddings=[1, 0, 2, 3], pad_value=0.5)],
    "pad3d": [
        Case(X=(2, *IMAGE), paddings=[1, 2, 0, 1, 3, 0], value=0.5, data_format="NDHWC"),
        no(X=(2, *IMAGE), Paddings=ints(1, 2, 0, 1, 3, 0)),
    ],
    "matmul_v2": [
        Case(X=CUBE, Y=Weight((4, 5))),
        Case(X=CUBE, Y=Weight((5, 3)), trans_x=True, trans_y=True),
        Case(X=CUBE, Y=Weight((3,)), trans_x=True),
        Case(X=(3,), Y=CUBE),
        no(X=COMPLEX, Y=COMPLEX, trans_x=True),
    ],
    "matmul": [Case(X=M, Y=Weight((5, 4)), transpose_Y=True, alpha=0.5)],
    "mul": [Case(X=CUBE, Y=Weight((12, 5))), Case(X=CUBE, Y=Weight((4, 5, 2)), x_num_col_dims=2)],
    "mean": [Case(X=CUBE)],
    **{f"reduce_{name}": reductions() for name in ("mean", "sum", "max")},
    "arg_max": [
        Case(X=CUBE, axis=-2),
        Case(X=np.float32([[1, 3, 3]]), axis=1, keepdims=True, dtype="int32"),
        no(X=CUBE, axis=0, flatten=True),
    ],
    "softmax": [Case(X=CUBE, axis=1), Case(X=CUBE), no(X=())],
    "shape": [Case(Input=CUBE), no(Input=COMPLEX)],
    "reshape2": [
        Case(X=CUBE, shape=[0, -1, 2]),
        Case(X=CUBE, Shape=ints(6, 4)),
        Case(X=CUBE, ShapeTensor=[ints(-1), ints(3)]),
    ],
    "flatten2": [Case(X=IMAGE, axis=axis) for axis in (0, 1, 3)],
    "flatten_contiguous_range": [
        Case(X=IMAGE, start_axis=start, stop_axis=stop) for start, stop in [(1, -1), (0, 1), (2, 2)]
    ],
    "squeeze2": [Case(X=(2, 1, 3, 1), axes=[-1]), Case("static", X=(2, 1, 3, 1), axes=[])],
    "unsqueeze2": [Case(X=M, axes=[2, 0, 0]), Case(X=(), axes=[-1]), no(X=M, AxesTensor=ints(1))],
    "transpose2": [Case(X=CUBE, axis=[2, 0, 1]), Case(X=CUBE, axis=[-1, 1, 0])],
    "expand_v2": [Case(X=(3, 1), shape=[2, -1, 4]), Case(X=(3, 1), Shape=ints(-1, 5))],
    "concat": [Case(X=[M, (3, 2)], axis=-1), no(X=[M, M], AxisTensor=ints(1))],
    "stack": [Case(out="Y", X=[M, M], axis=axis) for axis in (0, -1)],
    "split": [
        Case(X=M, parts=2, sections=[1, 3], axis=1),
        Case("static", X=M, parts=2, sections=[-1, 1], axis=1),
        Case("static", X=M, parts=2, num=2, axis=1),
    ],
    "slice": [
        Case(Input=CUBE, axes=[1, 2], starts=[-2, 1], ends=[99, -1]),
        Case(Input=CUBE, axes=[2], starts=[-1], ends=[0], decrease_axis=[2]),
        Case(Input=CUBE, axes=[1], StartsTensor=ints(-1), EndsTensor=ints(0), decrease_axis=[1]),
    ],
    "strided_slice": [
        Case(Input=IMAGE, axes=[3, 1], starts=[1, 0], ends=[9, -1], strides=[2, 1]),
        no(Input=IMAGE, axes=[3], starts=[4], ends=[0], strides=[-2]),
    ],
    "gather": [Case(X=CUBE, Index=ints(2, -1, 0), axis=1), Case(X=M, Index=ints([1], [0]))],
    "lookup_table_v2": [
        Case(Ids=ints([2, 0], [1, 1]), W=Weight(M)),
        no(Ids=ints(2, 0), W=Weight(M), padding_idx=0),
    ],
    "lookup_table": [Case(Ids=np.int64([[2], [0]]), W=Weight(M))],
}


class RuleScan:
    def sample_program_configs(self):
        return (case.program(self.type) for case in CASES[self.type])

    def open_axes(self, program_config):
        return {n: range(x.ndim) for n, x in program_config.feed.items() if x.dtype.kind == "f"}

    def expected_counts(self, program_config, config):
        ends = len(program_config.inputs) + len(program_config.outputs)
        return (1, ends) if program_config.case.is_taken(config) else (0, ends + 1)

    def test(self):
        self.run_test()


for _type in CASES:
    _name = f"Test_{_type}_Scan"
    globals()[_name] = type(_name, (RuleScan, EngineAutoScanTest), {"type": _type})


def test_every_op_with_a_rule_is_scanned():
    assert {op.name for op in forward_ops(LegacyOp) if Port(op).has_onnx_rule} == set(CASES)
