"""nn.functional.alpha_dropout. Masks are predicted with NumPy's own Philox."""

import numpy as np
import pytest
from api_calls import cases, counting, differentiate
from helpers import assert_same

import minigraph as paddle
from minigraph import static
from minigraph.pir_utils import test_with_pir_api

X = counting(4, 5, 6)


def kept(shape, p):
    """Seeds the next run, and gives the mask of its first random op."""
    paddle.seed(7)
    generator = np.random.Generator(np.random.Philox(key=np.array([7, 0], "uint64")))
    return generator.integers(2**32, size=shape, dtype="uint32") / 2**32 >= np.float32(p)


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
