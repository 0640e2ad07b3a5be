"""One program on the CPU and on a device: the stand-in always, and a GPU where there is one."""

import numpy as np
import pytest

import minigraph
from minigraph import static
from minigraph.core import dtypes
from minigraph.nn import functional as F
from minigraph.verify.tolerances import tolerance_for

pytestmark = pytest.mark.usefixtures("each_ir", "either_way")


@pytest.fixture
def on_both(device_place):
    def run_on(place, fetches, feed, runs):
        executor = static.Executor(place)
        with static.scope_guard(static.Scope()):
            executor.run(static.default_startup_program())
            return [a for _ in range(runs) for a in executor.run(feed=feed, fetch_list=fetches)]

    def run(fetches, runs=1, **feed):
        """Each fetch of each run, as a pair of the device's and the CPU's."""
        places = device_place, minigraph.CPUPlace()
        return list(zip(*(run_on(place, fetches, feed, runs) for place in places), strict=True))

    return run


def assert_same_bits(pairs):
    assert pairs
    for got, want in pairs:
        np.testing.assert_array_equal(got, want, strict=True)
        assert got.tobytes() == want.tobytes()


@pytest.mark.parametrize("dtype", dtypes.FLOATS, ids=str)
def test_dropout_draws_the_same_masks_run_after_run(on_both, dtype):
    x = static.data("x", [-1, 37], dtype)
    x.stop_gradient = False
    out = F.dropout(F.dropout(x, 0.3), 0.2)
    fed = np.random.uniform(1, 2, (61, 37)).astype(dtype.numpy)
    pairs = on_both([out, static.gradients(out, x)], runs=3, x=fed)
    assert_same_bits(pairs)
    assert len({got.tobytes() for got, _ in pairs}) == 6


def test_uniform_draws_the_same_numbers(on_both):
    assert_same_bits(on_both([minigraph.uniform([5, 7], t) for t in ("float32", "float64")], 2))


def test_training_takes_the_same_steps(on_both):
    x, y = static.data("x", [-1, 6], "float64"), static.data("y", [-1, 1], "float64")
    hidden = F.dropout(static.nn.fc(x, 16, activation="relu"), 0.1)
    loss = minigraph.mean((static.nn.fc(hidden, 1) - y) ** 2)
    minigraph.optimizer.Adam(learning_rate=0.02).minimize(loss)
    features = np.random.standard_normal((32, 6))
    got, want = zip(*on_both([loss], runs=20, x=features, y=features[:, :1] * 2), strict=True)
    np.testing.assert_allclose(got, want, *tolerance_for(dtypes.float64))
    assert got[-1] < got[0] / 2


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_floor_division_is_not_the_floor_of_a_rounded_quotient(on_both, dtype):
    x, y = static.data("x", [3], dtype), static.data("y", [3], dtype)
    pairs = on_both([x // y, x % y], x=[1.0, -1.0, 7.5], y=[0.1, 0.1, -2.0])
    assert_same_bits(pairs)
    assert pairs[0][0].tolist() == [9, -10, -4]


@pytest.mark.parametrize("dtype", dtypes.FLOATS, ids=str)
def test_a_negative_float_wraps_into_uint8(on_both, dtype):
    pairs = on_both([static.data("x", [4], dtype).astype("uint8")], x=[-1.5, -0.5, -3.0, 260.0])
    assert_same_bits(pairs)
    assert pairs[0][0].tolist() == [255, 0, 253, 4]


@pytest.mark.parametrize("source", dtypes.ALL, ids=str)
def test_every_cast_and_fill(on_both, source):
    x = static.data("x", [2, 2], source)
    fetches = [minigraph.full_like(x, 1), *(x.astype(target) for target in dtypes.ALL)]
    assert_same_bits(on_both(fetches, x=np.array([[0, 1], [2.5, 100]]).astype(source.numpy)))


@pytest.mark.parametrize("dtype", dtypes.INDICES, ids=str)
def test_integer_arithmetic_is_exact(on_both, dtype):
    x, y = static.data("x", [2, 2, 2], dtype), static.data("y", [2, 2], dtype)
    fetches = [x // y, x % y, x**y, x @ y, minigraph.sum(x, 1), minigraph.maximum(x, y)]
    beyond_floats = 2 ** (dtype.bits - 6) + 1
    fed = [[[-7, 7], [-1, beyond_floats]], [[beyond_floats, 1], [0, -9]]]
    assert_same_bits(on_both(fetches, x=fed, y=[[1, -2], [3, -3]]))


@pytest.mark.parametrize("dtype", dtypes.INEXACT, ids=str)
def test_gradients_of_broadcast_products(on_both, dtype):
    x, y = static.data("x", [2, 3, 2], dtype), static.data("y", [2], dtype)
    x.stop_gradient = y.stop_gradient = False
    out = (x * y - y) @ y
    # Small whole numbers, which no order of summation rounds.
    unit = 1 + 1j if dtype in dtypes.COMPLEXES else 1
    feed = {"x": np.arange(2, 14).reshape(2, 3, 2) * unit, "y": np.array([1, 2]) * unit}
    feed = {name: array.astype(dtype.numpy) for name, array in feed.items()}
    for got, want in on_both([out, static.gradients(out, [x, y])], **feed):
        np.testing.assert_array_equal(got, want, strict=True)


def test_integer_division_by_zero_is_refused(device_place):
    x = static.data("x", [2], "int32")
    with pytest.raises(ValueError, match="integer division by zero"):
        static.Executor(device_place).run(feed={"x": [1, 0]}, fetch_list=[x // x])


@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3)], ids=str)
def test_tensors_without_axes_or_elements(on_both, shape):
    x = static.data("x", shape, "float32")
    x.stop_gradient = False
    flat = minigraph.flatten(x)
    total = minigraph.sum(F.dropout(minigraph.stack([x, x * x]))) + flat @ flat
    assert_same_bits(on_both([total, static.gradients(total, x)], x=np.full(shape, 3, "float32")))
