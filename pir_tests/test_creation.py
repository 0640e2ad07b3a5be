"""Creation that no table can hold: `out`, distributions, repeated runs, and the initializers."""

import numpy as np
import pytest
from api_calls import COMPLEXES, FLOATS, cases, counting
from helpers import assert_same, run, start

import minigraph as paddle
from minigraph import static
from minigraph.nn import initializer
from minigraph.pir_utils import test_with_pir_api
from minigraph.tensor import fill_constant
from minigraph.tensor.random import gaussian

X = counting(2, 3)


@test_with_pir_api
def test_fill_constant_writes_to_out_for_later_ops_only():
    out = paddle.ones([2], "int32")
    before = out + 1
    assert fill_constant([2], "int32", 7, out=out) is out
    assert_same(np.stack(run([before, out, out + 1])), np.int32([[2, 2], [7, 7], [8, 8]]))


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
def test_assign_copies_the_array_when_it_is_called():
    array = X.copy()
    tensor = paddle.assign(array)
    array[:] = 0
    assert_same(run(tensor), X)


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
