"""nn.functional.dropout. Masks are predicted with NumPy's own Philox."""

import numpy as np
import pytest
from api_calls import FLOATS, cases, counting, differentiate, evaluate
from helpers import assert_same

import minigraph as paddle
from minigraph import static
from minigraph.nn.functional import dropout
from minigraph.pir_utils import test_with_pir_api

UPSCALE, DOWNSCALE = "upscale_in_train", "downscale_in_infer"
X = counting(4, 5, 6)
SPECIALS = np.array([[1.5, np.inf], [-np.inf, np.nan]])


def kept(shape, p):
    """Seeds the next run, and gives the mask of its first random op."""
    paddle.seed(7)
    generator = np.random.Generator(np.random.Philox(key=np.array([7, 0], "uint64")))
    return generator.integers(2**32, size=shape, dtype="uint32") / 2**32 >= np.float32(p)


@test_with_pir_api
def test_by_default_half_is_dropped_and_the_rest_doubled():
    mask = kept(X.shape, 0.5)
    assert_same(evaluate(dropout, X), X * mask * 2)


@pytest.mark.parametrize("dtype", FLOATS)
@cases("mode, factor", upscale=(UPSCALE, 4), downscale=(DOWNSCALE, 1))
@test_with_pir_api
def test_in_training_output_and_gradient_share_a_mask(mode, factor, dtype):
    factors = kept(X.shape, 0.75) * factor
    x, weights = X.astype(dtype), X[::-1].astype(dtype)
    out, grad = differentiate(lambda x: dropout(x, 0.75, mode=mode), x, weights=weights)
    assert_same(out, (X * factors).astype(dtype))
    assert_same(grad, (X[::-1] * factors).astype(dtype))


@cases("shape", zero_d=(), one_d=(7,), three_d=(2, 3, 4), zero_size=(2, 0))
@cases("mode, factor", upscale=(UPSCALE, 1.0), downscale=(DOWNSCALE, 1 - 0.35))
@test_with_pir_api
def test_inference_scales_in_the_input_s_precision(mode, factor, shape):
    x = counting(*shape)
    out, grad = differentiate(lambda x: dropout(x, 0.35, training=False, mode=mode), x)
    assert_same(out, x * factor)
    assert_same(grad, np.full(shape, factor))


@cases("shape", zero_d=(), one_d=(40,), zero_size=(2, 0, 3))
@test_with_pir_api
def test_training_on_any_shape(shape):
    for p, factor in ((0.0, 1), (0.5, 2), (1.0, 0)):
        x, factors = counting(*shape), kept(shape, p) * float(factor)
        out, grad = differentiate(lambda x, p=p: dropout(x, p), x)
        assert_same(out, x * factors)
        assert_same(grad, factors)


@pytest.mark.parametrize("axis", [None, 1])
@pytest.mark.parametrize("mode", [UPSCALE, DOWNSCALE])
@test_with_pir_api
def test_p_of_0_keeps_and_p_of_1_zeroes_even_inf_and_nan(mode, axis):
    assert_same(evaluate(lambda x: dropout(x, 0, axis, mode=mode), SPECIALS), SPECIALS)
    out, grad = differentiate(lambda x: dropout(x, 1, axis, mode=mode), SPECIALS, weights=SPECIALS)
    assert_same(out, np.zeros((2, 2)))
    assert_same(grad, np.zeros((2, 2)))


@cases(
    "axis, mask_shape",
    int=(1, (1, 5, 1)),
    list=([0, 2], (4, 1, 6)),
    unordered_tuple=((2, 1), (1, 5, 6)),
    every_axis=([0, 1, 2], (4, 5, 6)),
)
@test_with_pir_api
def test_axis_drops_whole_slices(axis, mask_shape):
    mask = np.broadcast_to(kept(mask_shape, 0.5), X.shape)
    assert mask.any() and not mask.all()
    out, grad = differentiate(lambda x: dropout(x, axis=axis), X)
    assert_same(out, X * mask * 2)
    assert_same(grad, mask * 2.0)

    paddle.seed(7)
    unscaled = evaluate(lambda x: dropout(x, axis=axis, mode=DOWNSCALE), X, open_sizes=True)
    assert_same(unscaled, X * mask)


@test_with_pir_api
def test_axis_makes_no_difference_at_inference():
    out = evaluate(lambda x: dropout(x, 0.75, 1, training=False, mode=DOWNSCALE), X)
    assert_same(out, X / 4)


@pytest.mark.parametrize("open_sizes", [False, True])
@test_with_pir_api
def test_axis_of_a_zero_size_input(open_sizes):
    x = np.ones((0, 3))
    for function in (lambda x: dropout(x, axis=0), lambda x: dropout(x, axis=1)):
        assert_same(evaluate(function, x, open_sizes=open_sizes), x)


@cases("p", one_element=np.array([0.75], "float32"), zero_d=np.array(0.75))
@test_with_pir_api
def test_p_as_a_tensor(p):
    mask = kept(X.shape, 0.75)
    out, x_grad, p_grad = differentiate(dropout, X, p)
    assert_same(out, X * mask * 4)
    assert_same(x_grad, mask * 4.0)
    assert p_grad is None

    mask = kept((1, 1, 6), 0.75)
    assert_same(evaluate(lambda x, p: dropout(x, p, axis=2), X, p), X * mask * 4)
    inferred = evaluate(lambda x, p: dropout(x, p, training=False, mode=DOWNSCALE), X, p)
    assert_same(inferred, X / 4)


@pytest.mark.parametrize("training", [True, False])
@test_with_pir_api
def test_a_fed_p_is_checked_when_it_runs(training):
    with pytest.raises(ValueError, match=r"between 0 and 1, but is 1\.5"):
        evaluate(lambda x, p: dropout(x, p, training=training), X, [1.5])


@cases(
    "arguments, error, message",
    array_input=({"x": X}, TypeError, "x must be a tensor"),
    string_p=({"p": "0.5"}, TypeError, "must be a number or a tensor"),
    complex_p=({"p": 0.5j}, TypeError, "p must be a real number"),
    float_axis=({"axis": 1.2}, TypeError, "axis must be a list of ints"),
    float_among_axes=({"axis": [0, 1.0]}, TypeError, "axis must be a list of ints"),
    p_above_1=({"p": 1.2}, ValueError, "between 0 and 1"),
    negative_p=({"p": -0.1, "training": False}, ValueError, "between 0 and 1"),
    nan_p=({"p": np.nan}, ValueError, "between 0 and 1"),
    unknown_mode=({"mode": "abc"}, ValueError, "mode must be one of"),
    the_op_s_name_for_a_mode=({"mode": "downgrade_in_infer"}, ValueError, DOWNSCALE),
    negative_axis=({"axis": [0, -1]}, ValueError, r"each in \[0, 1\]"),
    axis_too_large=({"axis": 2}, ValueError, r"each in \[0, 1\]"),
    too_many_axes=({"axis": [0, 1, 1]}, ValueError, "1 to 2 axes"),
    no_axes=({"axis": []}, ValueError, "1 to 2 axes"),
    in_place=({"inplace": True}, ValueError, "not supported"),
)
@test_with_pir_api
def test_a_bad_argument(arguments, error, message):
    with pytest.raises(error, match=message):
        dropout(**{"x": static.data("x", [2, 3]), **arguments})


@test_with_pir_api
def test_only_real_floats_are_dropped():
    for dtype in ("bool", "int32", "complex64"):
        with pytest.raises(TypeError, match=f"is {dtype}, but must be one of float16"):
            dropout(static.data(dtype, [2], dtype))


@test_with_pir_api
def test_a_tensor_p_has_one_element():
    with pytest.raises(ValueError, match="must have one element"):
        dropout(static.data("x", [2]), static.data("p", [2]))


@test_with_pir_api
def test_the_op_refuses_the_api_s_name_for_a_mode():
    with pytest.raises(ValueError, match="downgrade_in_infer"):
        paddle._C_ops.dropout(static.data("x", [2]), None, 0.5, False, DOWNSCALE, 0, False)


@cases(
    "function, shape, data_format",
    images=(paddle.nn.functional.dropout2d, (4, 5, 2, 3), "NCHW"),
    images_last=(paddle.nn.functional.dropout2d, (4, 2, 3, 5), "NHWC"),
    volumes=(paddle.nn.functional.dropout3d, (4, 5, 2, 1, 3), "NCDHW"),
    volumes_last=(paddle.nn.functional.dropout3d, (4, 2, 1, 3, 5), "NDHWC"),
)
@test_with_pir_api
def test_whole_channels_are_dropped(function, shape, data_format):
    x = counting(*shape)
    mask = kept([n if c in "NC" else 1 for n, c in zip(shape, data_format, strict=True)], 0.5)
    assert_same(evaluate(lambda x: function(x, 0.5, True, data_format), x), 2 * x * mask)
    assert_same(evaluate(lambda x: function(x, 0.5, False, data_format), x), x)
    with pytest.raises(ValueError, match="-D, but is"):
        evaluate(function, x[0])
    with pytest.raises(ValueError, match="data_format must be"):
        evaluate(lambda x: function(x, data_format="CN"), x)


@cases("dtype, rtol", double=("float64", 1e-12), half=("float16", 1e-3))
@test_with_pir_api
def test_alpha_dropout_is_klambauer_s(dtype, rtol):
    x, floor, p = X.astype(dtype), -1.0507009873554805 * 1.6732632423543772, 0.25
    mask, gain = kept(x.shape, p), ((1 - p) * (1 + p * floor**2)) ** -0.5
    out, grad = differentiate(lambda x: paddle.nn.functional.alpha_dropout(x, p), x)
    assert out.dtype == grad.dtype == dtype
    np.testing.assert_allclose(out, gain * (np.where(mask, X, floor) - floor * p), rtol)
    np.testing.assert_allclose(grad, gain * mask, rtol)


@cases("p, share", none=(0, 1), some=(0.3, None), all=(1, 0))
@test_with_pir_api
def test_alpha_dropout_leaves_x_alone_outside_training(p, share):
    x = static.data("x", X.shape, X.dtype)
    out = paddle.nn.functional.alpha_dropout(x, p)
    assert paddle.nn.functional.alpha_dropout(x, p, training=False) is x
    for_test = static.default_main_program().clone(for_test=True)
    assert_same(static.Executor().run(for_test, {"x": X}, [out])[0], X)
    if share is not None:
        assert_same(static.Executor().run(feed={"x": X}, fetch_list=[out])[0], X * share)
    with pytest.raises(ValueError, match=r"p must be in \[0, 1\]"):
        paddle.nn.functional.alpha_dropout(x, p + 1.1)
