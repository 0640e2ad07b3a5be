"""What is written to steer round Paddle's predictor. `make conversions` runs such files in it."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import minigraph as paddle
import minigraph.nn.functional as F
from minigraph import static
from minigraph.formats import json_writer, weights
from minigraph.formats.loading import SavedModel
from minigraph.formats.model import Model, Output
from minigraph.formats.predictor.overwriting import ON_ONEDNN, OVERWRITTEN
from minigraph.formats.pruning import for_saving
from minigraph.formats.saving import Encoded
from minigraph.ir import pir
from minigraph.ir.common.releases import EVER, Passage
from minigraph.kernels.devices import HOST
from minigraph.migration.catalogue import paddle_ops
from minigraph.models import running
from tests.models.saved import refusal, report

LINE = "config.disable_mkldnn()"
IMAGE, ROWS = (-1, 2, 4, 2), (-1, 4)
WEIGHTS = {}


def weight(*shape):
    parameter = paddle.create_parameter(shape, "float32")
    values = np.random.default_rng(len(shape)).uniform(0.5, 1, shape)
    WEIGHTS[parameter.name] = values.astype("float32")
    return parameter


def exported(function, shape, dtype="float32"):
    """As Paddle 3.3 writes it: each op as it is."""
    program = pir.Program()
    WEIGHTS.clear()
    with static.program_guard(program, pir.Program()):
        x = static.data("x", shape, dtype)
        ys = function(x)
    outputs = [Output(f"y{n}", y, y.type) for n, y in enumerate(ys if type(ys) is list else [ys])]
    model = for_saving(Model(program, [x], outputs, dict(WEIGHTS)), Passage(EVER, "detour"))
    path = Path("source/m.json")
    Encoded(path, json_writer.encode(model, 4), weights.encode(model.weights)).write()
    return path


def converted(source, target):
    result = report("convert", source, "-o out/ --force --target", target)
    assert result["verified"]
    ops = SavedModel.at(Path("out")).listing.op_counts
    return Counter({name.removeprefix("pd_op."): n for name, n in ops.items()}), result["warnings"]


def conv(x, padding=0, **how):
    return F.conv2d(x, weight(2, 2, 1, 1), padding=padding, **how)


def index(x):
    return (x.sum() > 0).astype("int64") - 1


def norm(x):
    return F.batch_norm(x, *(weight(4) for _ in range(4)), data_format="NC")


def entropy(x):
    p = F.softmax(x)
    return p.log() * p


def scaled_and_kept(x):
    product = x @ weight(4, 3)
    return [product * 2, product.tanh()]


# The target, the input, the op that the detour adds, what meets the fault, and what does not.
DETOURS = {
    "an overwritten result": ("3.3", ROWS, "tile", entropy, lambda x: F.softmax(x).log()),
    "a vector for a bias": (
        *("3.3", IMAGE, "assign"),
        lambda x: conv(x) + weight(2),
        lambda x: conv(x) + weight(2, 1, 1),
    ),
    "a fused leaky_relu": (
        *("3.3", IMAGE, "assign"),
        lambda x: F.leaky_relu(conv(x)),
        lambda x: F.relu(conv(x)),
    ),
    "leaky_relu after a product": (
        *("3.3", ROWS, "assign"),
        lambda x: F.leaky_relu(x @ weight(4, 3) + weight(3)),
        lambda x: F.leaky_relu(x.tanh()),
    ),
    "a window in the padding": (
        *("3.0", IMAGE, "assign"),
        lambda x: conv(x, 1) + weight(1, 2, 6, 4),
        lambda x: conv(x) + weight(1, 2, 4, 2),
    ),
    "a sum that grows": (
        *("3.0", ROWS, "assign"),
        lambda x: x @ weight(4, 1) + weight(3),
        lambda x: x @ weight(4, 3) + weight(3),
    ),
    "a computed weight": (
        *("3.0", (4, 4), "assign"),
        lambda x: x @ x.tanh() + weight(4),
        lambda x: x @ weight(4, 4).tanh() + weight(4),
    ),
    "a vector for a factor": (
        *("2.6", (3, 4), "assign"),
        lambda x: x @ weight(4) + weight(3),
        lambda x: x @ weight(4, 1) + weight(3, 1),
    ),
    "a sum after merged heads": (
        *("3.3", (1, 2, 3, 4), "assign"),
        lambda x: (x @ weight(4, 4)).transpose([0, 2, 1, 3]).reshape([1, 3, 8]) + weight(8),
        lambda x: (x @ weight(4, 4)).reshape([1, 3, 8]) + weight(8),
    ),
    "a smaller dividend of known sizes": (
        *("3.3", (3, 4), "full_like"),
        lambda x: weight(4) / x,
        lambda x: weight(3, 4) / x,
    ),
    "a product of a convolution": (
        *("2.6", IMAGE, "assign"),
        lambda x: F.relu(conv(x) + x) @ weight(2, 3),
        lambda x: conv(x).transpose([0, 2, 1, 3]) @ weight(2, 3),
    ),
    "likewise, flattened": (
        *("3.3", IMAGE, "assign"),
        lambda x: paddle._C_ops.matmul_with_flatten(conv(x), weight(2, 3), 3, 1),
        lambda x: paddle._C_ops.matmul_with_flatten(x, weight(2, 3), 3, 1),
    ),
    "likewise, as the second factor": (
        *("3.3", IMAGE, "assign"),
        lambda x: weight(3, 4) @ paddle.concat([x, conv(x)], 1),
        lambda x: weight(3, 4) @ paddle.concat([x, x], 1),
    ),
    "a quotient without dimensions": (
        *("2.6", ROWS, "reshape2"),
        lambda x: x.sum() / x.max(),
        lambda x: x / x.max(),
    ),
    "a dropout that scales": (
        *("3.3", ROWS, "tile"),
        lambda x: [y := x.tanh(), F.dropout(y, training=False, mode="downscale_in_infer")],
        lambda x: [y := x.tanh(), F.dropout(y, training=False)],
    ),
    "a deleted product": ("2.6", ROWS, "assign", scaled_and_kept, lambda x: x @ weight(4, 3) * 2),
    "a deleted norm": (
        *("2.6", ROWS, "assign"),
        lambda x: F.relu(y := norm(x)) + y,
        lambda x: F.relu(norm(x)) + x,
    ),
    "one product twice": (
        *("2.6", ROWS, "assign"),
        lambda x: F.relu(x @ (w := weight(4, 4))) + x @ w,
        lambda x: F.relu(x @ weight(4, 4)) + x @ weight(4, 4),
    ),
    "a transposed vector": (
        *("3.3", (4,), "assign"),
        lambda x: x.transpose([0]).reshape([4, 1]),
        lambda x: x.reshape([2, 2]).transpose([1, 0]).reshape([4, 1]),
    ),
    "a fused unsqueeze": (
        *("3.3", ROWS, "assign"),
        lambda x: x.transpose([1, 0]).unsqueeze([-1, -1]),
        lambda x: x.transpose([1, 0]).unsqueeze([0, 1]),
    ),
    "a fused squeeze": (
        *("2.6", (1, 2, 3), "assign"),
        lambda x: x.squeeze([-3]).transpose([1, 0]),
        lambda x: x.squeeze([0]).transpose([1, 0]),
    ),
    "equal outputs": (
        *("3.3", ROWS, "assign"),
        lambda x: [x.tanh(), x.tanh()],
        lambda x: [x.tanh(), x.exp()],
    ),
    "a smaller dividend": (
        "3.3",
        ROWS,
        "full_like",
        lambda x: weight(4) / x,
        lambda x: x / weight(4),
    ),
    "likewise in 2.6": (
        "2.6",
        ROWS,
        "fill_any_like",
        lambda x: weight(4) / x,
        lambda x: x / weight(4),
    ),
    "two vectors": ("3.3", (4,), "squeeze", lambda x: x @ weight(4), lambda x: x @ weight(4, 2)),
    "rows of one": (
        *("3.0", (-1, 1), "unsqueeze"),
        lambda x: paddle.matmul(x, weight(5, 1), transpose_y=True),
        lambda x: x @ weight(1, 5),
    ),
    "terms without dimensions": (
        *("3.3", ROWS, "reshape"),
        lambda x: paddle.add_n([x.sum(), x.max()]),
        lambda x: paddle.add_n([x, x]),
    ),
    "a rest before the end": (
        *("2.6", (-1, 6), "slice"),
        lambda x: paddle.split(x, [1, -1, 2], 1),
        lambda x: paddle.split(x, [1, 2, -1], 1),
    ),
    "a rest beside a tensor": (
        *("3.3", (-1, 6), "cast"),
        lambda x: paddle.split(x, [-1, paddle.shape(x)[0] * 0 + 1], 1),
        lambda x: paddle.split(x, [paddle.shape(x)[0] * 0 + 1, -1], 1),
    ),
    "the index -1": ("3.3", (3, 4), "where", lambda x: x[index(x)], lambda x: x[x.argmax(0)[0]]),
    "one element": ("3.3", (4,), "reshape", lambda x: x[1], lambda x: x[1:2]),
    "a slice that may be empty": ("3.3", ROWS, "strided_slice", lambda x: x[1:], lambda x: x[:1]),
    "an empty squeeze": (
        *("3.0", (-1, 1), "cast"),
        lambda x: x[3::2].squeeze(1),
        lambda x: x[::2].squeeze(1),
    ),
    "a sum into integers": ("3.3", ROWS, "cast", lambda x: x.sum(1, "int32"), lambda x: x.sum(1)),
    "a norm of constants": ("3.3", ROWS, "sqrt", lambda x: norm(weight(1, 4)) + x, norm),
    "a norm without a bias": (
        *("3.3", ROWS, "full_like"),
        lambda x: F.layer_norm(x, [4], weight(4)),
        lambda x: F.layer_norm(x, [4], weight(4), weight(4)),
    ),
    "a norm of two axes": (
        *("3.3", IMAGE, "flatten"),
        lambda x: F.layer_norm(x, [4, 2]),
        lambda x: F.layer_norm(x, [2]),
    ),
    "channels last": ("3.3", IMAGE, "transpose", lambda x: conv(x, data_format="NHWC"), conv),
    "a blend with channels last": (
        "3.3",
        IMAGE,
        "transpose",
        lambda x: F.interpolate(x, [3, 3], mode="bicubic", data_format="NHWC"),
        lambda x: F.interpolate(x, [3, 3], mode="bicubic"),
    ),
    "a vector after a 3-D convolution": (
        "3.0",
        (-1, 2, 1, 1, 2),
        "assign",
        lambda x: F.conv3d(x, weight(2, 2, 1, 1, 1)) + weight(2),
        lambda x: F.conv3d(x, weight(2, 2, 1, 1, 1), weight(2)),
    ),
    "a tensor that bounds a sum": (
        "2.6",
        ROWS,
        "assign",
        lambda x: paddle.clip(x + x, max=x.mean()),
        lambda x: paddle.clip(x + x, max=1.0),
    ),
    "a whole scale": ("3.3", (1, 2, -1, -1), "tile", lambda x: F.interpolate(x, None, 2), None),
    "a known size": (
        "3.3",
        IMAGE,
        "gather",
        lambda x: F.interpolate(x, [5, 3], mode="bilinear"),
        None,
    ),
}


@pytest.mark.parametrize("name", DETOURS)
def test_a_detour_keeps_every_bit_and_is_taken_only_where_it_is_needed(name):
    target, shape, added, affected, spared = DETOURS[name]
    ops, warnings = converted(exported(affected, shape), target)
    assert ops[added]
    assert not [warning for warning in warnings if LINE in warning]
    if spared:
        assert not converted(exported(spared, shape), target)[0][added]


def test_an_average_that_counts_its_padding_is_padded_first():
    def function(x):
        return F.avg_pool2d(x, 3, 3, 1, ceil_mode=True, exclusive=False)

    converted(exported(function, (-1, 2, 5, 5)), "3.3")
    [pool] = (op for op in SavedModel.at(Path("out")).listing.ops if op.type == "pd_op.pool2d")
    assert (pool.attributes["exclusive"], set(pool.attributes["paddings"])) == (True, {0})


@pytest.mark.parametrize("ceil_mode", [False, True])
def test_an_average_whose_same_padding_is_all_on_the_far_side_is_proved_the_same(ceil_mode):
    def function(x):
        return F.avg_pool2d(x, [2, 3], [2, 3], "SAME", ceil_mode=ceil_mode, exclusive=False)

    converted(source := exported(function, (-1, 1, 6, 8)), "3.3")
    assert report("diff", source, "out")["same"]


@pytest.mark.parametrize("target", ["2.6", "3.3"])
def test_bytes_are_added_in_int32(target):
    ops, _ = converted(exported(lambda x: x + x, ROWS, "uint8"), target)
    model, x = SavedModel.at(Path("out")).load(), np.uint8([[1, 127, 128, 200]])
    assert ops["cast"]
    assert running.run(model, {"x": x}, HOST)["y0"].tolist() == [[2, 254, 0, 144]]


def test_a_size_that_a_detour_leaves_open_is_no_difference():
    def function(x):
        y = F.interpolate(x, [1, 11])
        start = [paddle.zeros([1], "int64"), paddle.tensor.create_array("float32")]
        count = paddle.shape(x)[0]

        def step(i, array):
            return [i + 1, paddle.tensor.array_write(y, i, array)]

        [_, array] = static.nn.while_loop(lambda i, _: i < count, step, start)
        return paddle.tensor.array_read(array, 0)

    assert converted(exported(function, (-1, 2, -1, 3)), "3.0")[0]["gather"]


def test_a_split_with_a_rest_is_kept_from_onednn_if_a_run_gives_its_axis():
    def function(x):
        return paddle.split(x, [1, -1], (x.sum() * 0).astype("int64"))

    plain, _ = converted(exported(lambda x: paddle.split(x, [1, -1]), (6,)), "3.0")
    assert (plain["cast"], converted(exported(function, (6,)), "3.0")[0]["cast"]) == (0, 4)


def test_a_pool_that_is_transposed_is_not_taken_for_another_of_its_input():
    def function(x):
        last = F.avg_pool2d(x, 2, data_format="NHWC")
        return [F.max_pool2d(last, 1, data_format="NHWC"), F.avg_pool2d(x, [1, 2])]

    assert converted(exported(function, (-1, 4, 6, 4)), "3.3")[0]["transpose"] == 4


def test_ceil_mode_becomes_padding_where_the_paddings_differ():
    converted(
        exported(lambda x: F.max_pool2d(x, 3, 2, [1, 0], ceil_mode=True), (1, 2, -1, -1)), "3.3"
    )
    [pool] = (op for op in SavedModel.at(Path("out")).listing.ops if op.type == "pd_op.pool2d")
    assert (pool.attributes["ceil_mode"], pool.attributes["paddings"]) == (False, [1, 2, 0, 1])


def test_float16_is_interpolated_in_float32():
    ops, _ = converted(exported(lambda x: F.interpolate(x, None, 2), IMAGE, "float16"), "3.0")
    assert (ops["cast"], ops["nearest_interp"]) == (2, 1)


@pytest.mark.parametrize(
    ("op", "dtype", "target", "casts"),
    [
        ("shape", "float16", "3.3", 1),
        ("shape", "int16", "2.6", 1),
        ("shape64", "int16", "3.3", 1),
        ("shape64", "float16", "3.0", 1),
        ("shape64", "float16", "3.3", 0),
    ],
)
def test_a_shape_is_taken_only_of_a_dtype_that_has_a_kernel(op, dtype, target, casts):
    source = exported(getattr(paddle._C_ops, op), ROWS, dtype)
    assert converted(source, target)[0]["cast"] == casts


@pytest.mark.parametrize(
    ("function", "targets"),
    [
        (lambda x: F.interpolate(x, None, 2, "bilinear"), ["3.3"]),
        (lambda x: F.interpolate(x, None, 1.5), ["3.3"]),
        (lambda x: F.interpolate(x, [1, 2], mode="bilinear"), ["3.0", "3.3"]),
        (lambda x: F.avg_pool2d(x, 1, 3, ceil_mode=True), ["2.6", "3.0", "3.3"]),
        (lambda x: paddle.matmul(x, x, transpose_y=True), ["3.0", "3.3"]),
        (lambda x: F.conv2d(x, x[:, :, :1, :1]), ["2.6", "3.0", "3.3"]),
        (lambda x: F.conv2d_transpose(x[:, :1], x[:, :, :1, :1]), ["2.6", "3.0", "3.3"]),
        (lambda x: F.conv2d(x, weight(2, 2, 1, 1).tanh()), []),
        (lambda x: F.adaptive_avg_pool2d(x, [1, 3]), ["2.6", "3.0", "3.3"]),
        (lambda x: F.adaptive_avg_pool2d(x, 1), []),
    ],
)
def test_a_fault_without_a_detour_is_warned_of_with_the_line_that_avoids_it(function, targets):
    source = exported(function, (1, 2, -1, -1))
    warned = [t for t in ("2.6", "3.0", "3.3") if any(LINE in w for w in _warnings(source, t))]
    assert warned == targets


def _warnings(source, target):
    return report("inspect", source, "--target", target)["warnings"]


def test_an_op_that_its_own_release_gets_wrong_is_refused_unless_accepted():
    def function(x):
        return paddle._C_ops.split_with_num(x, 2, paddle.full([1], -1, "int32"))

    source = exported(function, ROWS)
    assert "split_with_num: Along a negative axis" in refusal("convert", source, "-o out/")
    assert report("convert", source, "-o out/ --accept split_with_num")["verified"]


@pytest.mark.parametrize("target", ["2.6", "3.0"])
@pytest.mark.parametrize(
    "how",
    [
        {"scale_factor": [0.7, 2.5]},
        {"size": [5, 1]},
        {"scale_factor": 1.05, "mode": "bilinear"},
        {"size": [1, 7], "mode": "bilinear", "align_mode": 1},
        {"scale_factor": 1.5, "mode": "bilinear", "align_corners": True},
    ],
)
def test_an_interpolation_that_is_spelt_out_keeps_every_bit_at_any_size(how, target):
    source = exported(lambda x: F.interpolate(x, **how), (1, 2, -1, -1))
    ops, _ = converted(source, target)
    assert ops["gather"] or (target == "2.6" and "mode" in how)
    models = [SavedModel.at(path).load() for path in (source, Path("out"))]
    for size in [(2, 1), (5, 1), (3, 7), (10, 10), (41, 23)]:
        x = np.random.default_rng(0).normal(size=(1, 2, *size)).round(1).astype("float32")
        ours, theirs = (running.run(model, {"x": x}, HOST)["y0"] for model in models)
        assert (ours.shape, ours.tobytes()) == (theirs.shape, theirs.tobytes())


@pytest.mark.parametrize("shape", [IMAGE, (1, 2, -1, -1), (1, 2, 3, -1)])
def test_repeated_pixels_are_proved_the_same_as_their_interpolation(shape):
    source = exported(lambda x: F.interpolate(x, None, [2, 4]).tanh(), shape)
    assert converted(source, "3.3")[0]["tile"] == 2
    assert report("diff", source, "out")["same"]


@pytest.mark.parametrize("scale", [2, 4, 8])
def test_repeated_pixels_have_the_gradient_of_their_interpolation(scale):
    source = exported(lambda x: F.interpolate(x, None, scale), IMAGE)
    converted(source, "3.3")
    assert report("diff", source, "out --grad")["same"]


def test_every_op_that_paddle_may_run_in_place_is_guarded():
    twins = (name for op in paddle_ops().values() for name in op.pir_names if name.endswith("_"))
    ours = {name[:-1] for name in twins} & pir.PirOp.registry.keys()
    unguarded = {name.removeprefix("pd_op.") for name in ours} - ON_ONEDNN - OVERWRITTEN.keys()
    harmless = r"assign.*|dropout|unsqueeze|.*equal|.*_than|logical_.*|.*(quantize|_scale).*|rnn"
    assert [name for name in unguarded if not re.fullmatch(harmless, name)] == []
