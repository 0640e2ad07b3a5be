"""Constants, random tensors, assign, cast, shape and the initializers."""

import numpy as np
import pytest
from api_calls import ALL_DTYPES, COMPLEXES, FLOATS, cases, counting, differentiate, evaluate
from helpers import assert_same, data, run, start

import minigraph as paddle
from minigraph import static
from minigraph.nn import initializer
from minigraph.pir_utils import test_with_pir_api
from minigraph.tensor import fill_constant
from minigraph.tensor.random import gaussian

X = counting(2, 3)


@test_with_pir_api
def test_full_zeros_and_ones_in_every_dtype():
    for dtype in ALL_DTYPES:
        made = [paddle.full([2], 3.8, dtype), paddle.zeros([2], dtype), paddle.ones([2], dtype)]
        assert_same(np.stack(run(made)), np.array([[3.8] * 2, [0] * 2, [1] * 2]).astype(dtype))


@cases(
    "value, dtype, expected",
    an_int_gives_the_default_float=(3, None, np.float32(3)),
    a_bool_gives_bool=(True, None, np.True_),
    a_complex_gives_complex128=(1 - 2j, None, np.complex128(1 - 2j)),
    float64_is_not_narrowed=(0.9, "float64", np.float64(0.9)),
    large_float_as_int64=(1e10, "int64", np.int64(10**10)),
    int64_beyond_a_double=(2**53 + 1, "int64", np.int64(2**53 + 1)),
    largest_int64=(2**63 - 1, "int64", np.int64(2**63 - 1)),
    truncated_towards_0=(-1.7, "int32", np.int32(-1)),
    string_float=("0.9", "float64", np.float64(0.9)),
    string_int=("9007199254740993", "int64", np.int64(2**53 + 1)),
    nan=(np.nan, "float32", np.float32("nan")),
    minus_inf=(-np.inf, np.float64, np.float64("-inf")),
    overflow_to_inf=(1e10, paddle.float16, np.float16("inf")),
)
@test_with_pir_api
def test_fill_value(value, dtype, expected):
    assert_same(run(paddle.full([2], value, dtype)), np.full(2, expected))


@cases("shape", zero_d=[], zero_size=(2, 0), array=np.array([9, 10]))
@test_with_pir_api
def test_every_maker_takes_the_shape(shape):
    makers = (paddle.ones, paddle.rand, paddle.randn, paddle.uniform, gaussian)
    for array in run([make(shape) for make in makers]):
        assert (array.dtype, array.shape) == (np.float32, tuple(shape))


@cases(
    "shape, array",
    int32_tensor=(lambda sizes: sizes, np.int32([2, 3])),
    int64_tensor=(lambda sizes: sizes, np.int64([2, 3])),
    list_with_a_tensor=(lambda size: [2, size], np.int32([3])),
    list_with_a_0d_tensor=(lambda size: [size, 3], np.int64(2)),
    shape_of_another=(paddle.shape, X),
)
@test_with_pir_api
def test_a_shape_that_is_fed(shape, array):
    out = evaluate(lambda fed: fill_constant(shape(fed), "float64", 1.1), array)
    assert_same(out, np.full((2, 3), 1.1))
    for make in (paddle.uniform, gaussian):
        out = evaluate(lambda fed, make=make: make(shape(fed), seed=5), array)
        assert_same(out, run(make([2, 3], seed=5)))


@cases(
    "value, dtype",
    one_element=(np.array([0.9]), "float64"),
    zero_d_of_another_dtype=(np.float32(3.8), "int32"),
    int64_beyond_a_double=(np.array([2**53 + 1]), "int64"),
)
@test_with_pir_api
def test_a_value_that_is_fed(value, dtype):
    expected = np.full(X.shape, value.item(), dtype)
    assert_same(evaluate(lambda value: fill_constant([2, 3], dtype, value), value), expected)
    assert_same(evaluate(lambda x, value: paddle.full_like(x, value, dtype), X, value), expected)


@test_with_pir_api
def test_fill_constant_writes_to_out_for_later_ops_only():
    out = paddle.ones([2], "int32")
    before = out + 1
    assert fill_constant([2], "int32", 7, out=out) is out
    assert_same(np.stack(run([before, out, out + 1])), np.int32([[2, 2], [7, 7], [8, 8]]))


@cases(
    "arguments, error, message",
    unknown_dtype=({"dtype": "uint4"}, TypeError, "not a supported dtype"),
    float_shape=({"shape": 1.5}, TypeError, "shape must be an int"),
    float_in_shape=({"shape": [2.0]}, TypeError, "shape must be an int"),
    array_out=({"out": np.ones(1, "int32")}, TypeError, "out must be a tensor"),
    list_value=({"value": [1]}, TypeError, "must be a number or a tensor"),
    complex_value=({"value": 1j}, TypeError, "cannot be int32"),
    negative_size=({"shape": [-1]}, ValueError, "has a negative size"),
    word_value=({"value": "five"}, ValueError, "not a number"),
    value_too_large=({"value": 2**31}, ValueError, "does not fit in int32"),
    nan_integer=({"value": np.nan}, ValueError, "does not fit in int32"),
)
@test_with_pir_api
def test_a_bad_argument_of_fill_constant(arguments, error, message):
    sound = {"shape": [1], "dtype": "int32", "value": 5}
    assert run(fill_constant(**sound)) == [5]
    with pytest.raises(error, match=message):
        fill_constant(**sound | arguments)


@pytest.mark.parametrize("dtype", ["float32", "bool"])
@test_with_pir_api
def test_a_tensor_of_the_wrong_dtype_as_shape_or_out(dtype):
    tensor = static.data("tensor", [1], dtype)
    for arguments in ({"shape": tensor}, {"shape": [2, tensor]}, {"shape": [1], "out": tensor}):
        with pytest.raises(TypeError, match=dtype):
            fill_constant(dtype="int32", value=5, **arguments)


@test_with_pir_api
def test_a_fed_size_is_checked_when_it_runs():
    for make in (paddle.zeros, paddle.rand, paddle.randn):
        with pytest.raises(ValueError, match="has a negative size"):
            evaluate(make, [2, -3])


@cases("x", matrix=np.int32(X), zero_d=np.array(np.nan), zero_size=np.ones((0, 2), "float16"))
@test_with_pir_api
def test_full_like_takes_the_fed_shape_and_by_default_the_dtype(x):
    for function, expected in (
        (paddle.zeros_like, np.zeros_like(x)),
        (lambda x: paddle.ones_like(x, "bool"), np.ones(x.shape, "bool")),
        (lambda x: paddle.full_like(x, 2.5), np.full_like(x, 2.5)),
    ):
        assert_same(evaluate(function, x, open_sizes=True), expected)


@test_with_pir_api
def test_no_gradient_passes_full_like_or_detach():
    _, grad = differentiate(lambda x: x * paddle.full_like(x, 3) + x.detach(), X)
    assert_same(grad, np.full(X.shape, 3.0))


def assert_distributed(values, mean, std):
    values = values.astype("float64")
    error = 4 * std / np.sqrt(values.size)  # four standard errors of the mean, more of the std
    assert values.mean() == pytest.approx(mean, abs=error)
    assert values.std() == pytest.approx(std, abs=error)


@pytest.mark.parametrize("dtype", FLOATS)
@test_with_pir_api
def test_uniform_and_gaussian_follow_their_parameters(dtype):
    even, bell = run([paddle.uniform([9999], dtype, -2, 4), gaussian([9999], -3, 2, dtype=dtype)])
    assert even.dtype == bell.dtype == dtype
    assert even.min() >= -2 and even.max() <= 4
    assert_distributed(even, 1, 3**0.5)
    assert_distributed(bell, -3, 2)


@cases(
    "make, mean, std",
    uniform=(paddle.uniform, 0.5, 12**-0.5),
    rand=(paddle.rand, 0.5, 12**-0.5),
    randn=(paddle.randn, 0, 1),
    normal=(lambda shape: paddle.normal(5, 3, shape), 5, 3),
)
@test_with_pir_api
def test_the_shorthands_and_defaults(make, mean, std):
    assert_distributed(run(make([9999])), mean, std)


@pytest.mark.parametrize("dtype", COMPLEXES)
@test_with_pir_api
def test_the_parts_of_a_complex_normal_share_its_variance(dtype):
    values = run(paddle.randn([9999], dtype))
    assert values.dtype == dtype
    assert_distributed(values.real, 0, 0.5**0.5)
    assert_distributed(values.imag, 0, 0.5**0.5)


@cases("make", uniform=paddle.uniform, gaussian=gaussian)
@test_with_pir_api
def test_only_an_op_with_its_own_seed_repeats_in_every_run(make):
    tensors = [make([8], seed=3), make([8], seed=4), make([8])]
    first, second = np.stack(run(tensors)), np.stack(run(tensors))
    assert (first == second).all(axis=1).tolist() == [True, True, False]
    assert (first[0] != first[1]).all()


@test_with_pir_api
def test_uniform_between_fed_bounds():
    out = evaluate(lambda low, high: paddle.uniform([8], "float64", low, high, 3), [-0.3], 2.1)
    assert_same(out, run(paddle.uniform([8], "float64", -0.3, 2.1, 3)))


@test_with_pir_api
def test_the_bounds_of_uniform_are_real_even_for_a_complex_dtype():
    for bounds in ({"min": -1j}, {"max": static.data("max", [1], "complex64")}):
        with pytest.raises(TypeError, match="must be a real number"):
            paddle.uniform([2], "complex64", **bounds)


@cases("make", uniform=paddle.uniform, gaussian=gaussian)
@test_with_pir_api
def test_random_tensors_refuse_integer_dtypes_and_float_seeds(make):
    with pytest.raises(TypeError, match="dtype is int32"):
        make([2], dtype="int32")
    with pytest.raises(TypeError, match="seed must be an int"):
        make([2], seed=1.5)


@test_with_pir_api
def test_assign_of_an_array_of_every_dtype():
    arrays = [(X * 1.1).astype(dtype) for dtype in ALL_DTYPES]
    for out, array in zip(run([paddle.assign(a) for a in arrays]), arrays, strict=True):
        assert_same(out, array)


@cases(
    "given, expected",
    a_number_becomes_a_vector=(2.1, [2.1]),
    nested_list=([[1, 2**53 + 1]], [[1, 2**53 + 1]]),
    zero_d=(np.array(1 - 2j), 1 - 2j),
    zero_size=(np.ones((0, 2)), np.ones((0, 2))),
    transposed=(counting(9, 10).T, counting(9, 10).T),
)
@test_with_pir_api
def test_assign_of_a_constant(given, expected):
    assert_same(run(paddle.assign(given)), expected)


@test_with_pir_api
def test_assign_copies_the_array_when_it_is_called():
    array = X.copy()
    tensor = paddle.assign(array)
    array[:] = 0
    assert_same(run(tensor), X)


@test_with_pir_api
def test_assign_to_an_output_passes_the_value_and_the_gradient():
    out, grad = differentiate(lambda x: paddle.assign(x, paddle.zeros_like(x)), X, weights=-X)
    assert_same(out, X)
    assert_same(grad, -X)


@test_with_pir_api
def test_assign_refuses_text_and_an_output_of_another_type():
    x = data("x", X)
    for arguments, message in (
        (["abc"], "array or list of numbers"),
        ([x, X], "output must be a tensor"),
        ([x, paddle.zeros([2, 3])], "cannot write a float64 value"),
    ):
        with pytest.raises(TypeError, match=message):
            paddle.assign(*arguments)


@cases(
    "x, expected",
    floats_truncate=([1.9, -1.9], np.int32([1, -1])),
    integers_wrap=([257, -1], np.uint8([1, 255])),
    all_but_zero_is_true=([0.0, -0.0, 0.1, np.nan], np.array([False, False, True, True])),
    an_imaginary_number_is_true=([1j, 0j], np.array([True, False])),
    complex_keeps_its_real_part=([1.5 + 2j], np.float32([1.5])),
    bfloat16_rounds_to_even=([257.0, 259.0], np.array([256, 260], "bfloat16")),
    zero_d=(True, np.float64(1)),
    zero_size=(np.ones((0, 2)), np.ones((0, 2), "int8")),
)
@test_with_pir_api
def test_cast(x, expected):
    assert_same(evaluate(lambda x: paddle.cast(x, expected.dtype), x), expected)


@test_with_pir_api
def test_the_gradient_of_cast_is_cast_back():
    x = np.float32([1, 2])
    _, grad = differentiate(lambda x: paddle.cast(x, "complex128"), x, weights=[0.1 + 1j, 3])
    assert_same(grad, np.float32([0.1, 3]))


@cases("shape", matrix=(2, 3), zero_d=(), zero_size=(4, 0))
@test_with_pir_api
def test_shape_is_the_fed_one_as_int64(shape):
    assert_same(evaluate(paddle.shape, counting(*shape), open_sizes=True), np.int64(shape))


@test_with_pir_api
def test_known_sizes_survive_a_trip_through_shape():
    assert paddle.zeros(paddle.shape(static.data("x", [-1, 3]))).shape == (-1, 3)


def first_value(shape, dtype, chosen):
    parameter = paddle.create_parameter(shape, dtype, default_initializer=chosen)
    start()
    return run(parameter)


@cases(
    "chosen, expected",
    constant_is_0_by_default=(initializer.Constant(), np.zeros(2, "float32")),
    constant_keeps_float64=(initializer.Constant(0.9), np.array(0.9)),
    assign=(initializer.Assign(X), X),
    assign_casts=(initializer.Assign([[1, 2]]), np.float16([[1, 2]])),
    xavier_of_nothing=(initializer.XavierNormal(), np.ones((0, 0))),
)
@test_with_pir_api
def test_a_parameter_s_first_value(chosen, expected):
    assert_same(first_value(expected.shape, expected.dtype, chosen), expected)


@cases(
    "shape, fans",
    zero_d=([], 2),
    vector=([8], 16),
    matrix=([3, 5], 8),
    filter=([4, 2, 3, 3], 54),
)
@test_with_pir_api
def test_xavier_counts_fans_from_the_shape(shape, fans):
    def drawn(chosen):
        with static.program_guard(static.Program(), static.Program()):
            paddle.seed(1)
            return first_value(shape, "float64", chosen)

    for xavier, unit, scale in (
        (initializer.XavierUniform(), initializer.Uniform(), (6 / fans) ** 0.5),
        (initializer.XavierNormal(), initializer.Normal(), (2 / fans) ** 0.5),
    ):
        np.testing.assert_allclose(drawn(xavier), drawn(unit) * scale, rtol=0, atol=1e-14)
