"""Rounding, integers and quantisers from one release to another. Each answer is real Paddle's."""

import numpy as np
import pytest

import minigraph as paddle
from minigraph import _C_ops
from minigraph.formats.loading import SavedModel
from tests.models.saved import editing_pdmodel, refusal
from tests.models.test_releases import answer, converted, ops_in, raw, saved_by

TIES = [-2.5, -0.5, 0.5, 1.5, 2.25]


@pytest.fixture(autouse=True)
def empty_folder(clean_slate, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def one(value):
    return paddle.full([1], value)


def linear(name, **attributes):
    return lambda x: raw(name, x, one(7), one(0), quant_axis=-1, **attributes)[0]


def pir_linear(name, qmax):
    op = getattr(_C_ops, name)
    return lambda x: op(x, one(7), one(0), one(0), one(0), -1, 8, -qmax - 1, qmax)[0]


def by_range(x):
    return _C_ops.fake_quantize_range_abs_max(x, one(7), None, 1, 4, True, 1)


def assert_kept(source, release, x, expected):
    np.save("x.npy", np.asarray(x, "float32"))
    np.testing.assert_array_equal(answer(source, x), expected)
    for target in sorted({"2.6", "3.0", "3.3"} - {release}):
        path, result = converted(source, target, "--feed x.npy")
        assert result["verified"]
        np.testing.assert_array_equal(answer(path, x), expected)


@pytest.mark.parametrize(
    ("release", "function", "x", "expected"),
    [
        ("2.6", paddle.round, TIES, [-3, -1, 1, 2, 2]),
        ("3.3", paddle.round, TIES, [-2, 0, 0, 2, 2]),
        ("3.0", lambda x: x.round(-1), [25, -14], [30, -10]),
        ("3.3", lambda x: x.round(-1), [25, -14], [20, -10]),
        ("3.3", lambda x: x.astype("int64").floor().round(), [3, -4], [3, -4]),
        ("2.6", linear("quantize_linear", bit_length=4), [*TIES, -9], [-2, 0, 0, 2, 2, -8]),
        ("2.6", linear("quantize_linear", bit_length=4, round_type=1), [0.5, -9], [1, -7]),
        ("2.6", linear("dequantize_linear"), [127, -254], [7, -14]),
        ("3.3", pir_linear("quantize_linear", 7), [2.5, 9], [2, 7]),
    ],
)
def test_a_file_keeps_the_answer_of_its_own_release(release, function, x, expected):
    assert_kept(saved_by(release, function), release, x, expected)


def test_a_logarithm_of_integers_is_a_float32_whatever_the_file_declares():
    source = saved_by("2.6", lambda x: x.astype("int64").square().astype("float64"))
    with editing_pdmodel(source) as program:
        [op] = (op for op in program.blocks[0].ops if op.type == "square")
        op.type = "log2"
    assert_kept(source, "2.6", [1, 8], [0, 3])


def test_bitwise_ops_on_bools_are_saved_as_logical_ones():
    path, _ = converted(saved_by("3.3", lambda x: ~(x > 0) ^ (x > 1)), "2.6")
    assert {"logical_not", "logical_xor"} <= set(ops_in(path))
    assert answer(path, [0, 1, 2]).tolist() == [True, False, True]


def test_a_pdmodel_of_paddle_3_has_8_bits_unless_it_says_qmax():
    source = saved_by("2.6", linear("quantize_linear", bit_length=4))
    with editing_pdmodel(source) as program:
        program.version.version = 3_000_000
    assert_kept(source, "3.0", [7], [127])


def test_a_json_has_no_linear_quantiser_and_convert_says_so():
    source = saved_by("2.6", lambda x: linear("dequantize_linear")(linear("quantize_linear")(x)))
    path, result = converted(source, "3.3")
    assert not [name for name in ops_in(path) if "quantize" in name]
    assert any("no engine will run in int8" in warning for warning in result["warnings"])


def test_what_paddle_3_gets_wrong_or_2_cannot_hold_is_refused():
    source = saved_by("3.3", pir_linear("dequantize_linear", 127))
    assert "`dequantize_linear` quantises" in refusal("convert", source, "-o out.pdmodel")
    source = saved_by("3.2", pir_linear("quantize_linear", 100))
    assert "only a number of bits" in refusal("convert", source, "-o out.pdmodel")


def test_a_quantiser_in_place_overwrites_its_scale_and_not_its_input():
    source = saved_by("3.3", lambda x: by_range(x)[0] + x)
    source.write_text(source.read_text().replace("range_abs_max", "range_abs_max_"))
    assert answer(source, [2.25]).tolist() == [4.25]


def test_a_quantiser_of_a_constant_is_spelled_out_for_the_predictor():
    path, _ = converted(saved_by("2.6", lambda x: by_range(one(2.5))[0] + by_range(x)[0]), "3.3")
    assert SavedModel.at(path).listing.op_counts["pd_op.fake_quantize_range_abs_max"] == 1
    assert answer(path, [1.25]).tolist() == [4]


def test_a_rate_that_pir_cannot_hold_is_refused():
    def training(x):
        slots = x, one(7), one(0), one(1), one(1)
        return raw("quantize_linear", *slots, quant_axis=-1, is_test=False, moving_rate=0.5)[0]

    assert "moving_rate=0.5" in refusal("convert", saved_by("2.6", training), "-o out.json")
