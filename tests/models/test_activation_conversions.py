"""Activations and norms keep their answers across releases, and steer round the predictor."""

import numpy as np
import pytest

import minigraph.nn.functional as F
from minigraph import _C_ops
from minigraph.formats.loading import SavedModel
from minigraph.kernels.devices import HOST
from minigraph.models import running
from tests.models import test_predictor_faults as faults
from tests.models.saved import editing_pdmodel, refusal
from tests.models.test_predictor_faults import IMAGE, ROWS, conv, exported, weight
from tests.models.test_releases import converted, ops_in, saved_by


def answer(path, x, dtype="float32"):
    [y] = running.run(SavedModel.at(path).load(), {"x": np.asarray(x, dtype)}, HOST).values()
    return y.tolist()


def thresholds_in(path):
    return [
        op.attributes["threshold"] for op in SavedModel.at(path).listing.ops if "shrink" in op.type
    ]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("source", "target", "keeps"),
    [("2.6", "3.3", False), ("3.0", "3.2", False), ("3.3", "2.6", True), ("3.2", "3.0", True)],
)
def test_hardshrink_treats_its_threshold_as_its_release_did(source, target, keeps, dtype):
    below, at, above = np.nextafter(np.array(0.5, dtype), np.array([0, 0.5, 1], dtype)).tolist()
    path = saved_by(source, F.hardshrink, dtype=dtype)
    result, _ = converted(path, target)
    for each in (path, result):
        assert answer(each, [below, at, -at, above], dtype) == [0, at * keeps, -at * keeps, above]
    assert thresholds_in(result) == ([below if keeps else above] if dtype == "float32" else [])


def test_hardshrink_stays_as_it_is_on_one_side_of_the_change():
    assert thresholds_in(converted(saved_by("2.6", F.hardshrink), "3.0")[0]) == [0.5]


def test_the_first_hard_shrink_doubles_what_is_within_a_negative_threshold():
    path = saved_by("2.6", lambda x: F.hardshrink(x, -1.0))
    assert answer(path, [0.5, 1, -2]) == [0.5, 1, -2]
    with editing_pdmodel(path) as program:
        for pair in program.op_version_map.pair:
            if pair.op_name == "hard_shrink":
                pair.op_version.version = 0
    assert answer(path, [0.5, 1, -2]) == [1, 1, -2]


def test_paddle_2_gets_no_thresholded_relu_with_a_value():
    result, _ = converted(saved_by("3.3", lambda x: F.thresholded_relu(x, 1.0, 5.0)), "2.6")
    assert "thresholded_relu" not in ops_in(result)
    assert answer(result, [1, 2]) == [5, 2]


@pytest.mark.parametrize("target", ["2.6", "3.2"])
def test_a_float64_softplus_keeps_its_beta(target):
    source = saved_by("3.3", lambda x: F.softplus(x, 0.1, 0.3), dtype="float64")
    result, _ = converted(source, target)
    np.testing.assert_allclose(answer(result, [1, 4], "float64"), [7.443966600735708, 4], 1e-14)


def test_a_float64_shuffle_channel_has_no_answer_to_keep():
    source = saved_by("2.6", lambda x: _C_ops.shuffle_channel(x, 2), IMAGE, "float64")
    assert "only half" in refusal("convert", source, "-o out/")


def by_channel(x, *shape, layout="NCHW"):
    return _C_ops.prelu(x, weight(*shape), layout, "channel")


# The input, the op that the detour adds, what meets the fault, and what does not.
DETOURS = {
    "softplus": (ROWS, "where", lambda x: F.softplus(x, 2, 1), F.softplus),
    "a 0-D softplus": ((), "reshape", lambda x: F.softplus(x, 2, 1), F.softplus),
    "mish": (ROWS, "where", lambda x: _C_ops.mish(x, 0.5), F.mish),
    "prelu with channels last": (
        *(IMAGE, "transpose"),
        lambda x: by_channel(x, 2, layout="NHWC"),
        lambda x: _C_ops.prelu(x, weight(1), "NHWC", "all"),
    ),
    "slopes by channel": (
        *(IMAGE, "reshape"),
        lambda x: by_channel(x, 2, 1, 1),
        lambda x: by_channel(x, 1, 2, 1, 1),
    ),
    "slopes by element": (
        *(IMAGE, "reshape"),
        lambda x: _C_ops.prelu(x, weight(1, 16, 1, 1), "NCHW", "element"),
        lambda x: _C_ops.prelu(x, weight(1, 2, 4, 2), "NCHW", "element"),
    ),
    "both results of lrn": (
        *(IMAGE, "transpose"),
        lambda x: list(_C_ops.lrn(x, 3, 1.0, 0.5, 0.5, "NHWC")),
        lambda x: list(_C_ops.lrn(x, 3, 1.0, 0.5, 0.5, "NCHW")),
    ),
    "an overwritten result": (
        *(ROWS, "tile"),
        lambda x: F.hardtanh(y := F.elu(x)) * y,
        lambda x: F.hardtanh(F.elu(x)),
    ),
    "mish after a concat": (
        *(IMAGE, "assign"),
        lambda x: F.mish(_C_ops.concat([conv(x), conv(x)], 1)),
        lambda x: F.mish(conv(x)),
    ),
}


@pytest.mark.parametrize("name", DETOURS)
def test_a_detour_keeps_every_bit_and_is_taken_only_where_it_is_needed(name):
    shape, added, affected, spared = DETOURS[name]
    assert faults.converted(exported(affected, shape), "3.3")[0][added]
    assert not faults.converted(exported(spared, shape), "3.3")[0][added]
