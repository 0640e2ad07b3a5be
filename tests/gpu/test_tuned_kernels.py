"""Each tuned kernel against the CPU's, at every size around a load and at every alignment."""

import numpy as np
import pytest

from minigraph.core import dtypes
from minigraph.core.types import TensorType
from minigraph.kernels import tuned
from minigraph.kernels.devices import device_for
from minigraph.kernels.math import elementwise, reduction
from minigraph.kernels.nn import convolution, dropout
from minigraph.kernels.philox import RunCell, random_bits
from minigraph.testing.standin import StandInPlace, recording
from minigraph.tracing import Symbol
from minigraph.verify.tolerances import tolerance_for

STREAM = (123, 4, 2**63 + 5)
SPECIAL = [np.nan, np.inf, -np.inf, 0.0, 1.0, -2.5]

pytestmark = pytest.mark.usefixtures("tuned")
each_float = pytest.mark.parametrize("dtype", [t.numpy for t in dtypes.FLOATS], ids=str)
each_size = pytest.mark.parametrize("shape", [(), (0,), (7,), (16,), (3, 1367)], ids=str)


def normal(shape, dtype, seed=0):
    return np.asarray(np.random.default_rng(seed).standard_normal(shape)).astype(dtype)


def shifted(xp, array, elements):
    """On the device, this many elements past an aligned address."""
    room = xp.empty((array.size + elements,), array.dtype)[elements:].reshape(array.shape)
    room[...] = xp.asarray(array)
    return room


@pytest.fixture
def results(device_place):
    def of(kernels, *args, launches):
        """Pairs of the device's and the CPU's, once the device's are the same at any address."""
        symbols = [
            Symbol(TensorType(dtypes.as_dtype(a.dtype), a.shape)) if hasattr(a, "shape") else a
            for a in args
        ]
        made = [kernel(*symbols) for kernel in kernels]
        [call] = tuned.replaced([(m[0] if isinstance(m, tuple) else m).call for m in made])
        device, got = device_for(device_place), []
        with device.activate(), recording() as traffic:
            for shift in (0, 1, 3):
                placed = [shifted(device.xp, a, shift) if hasattr(a, "shape") else a for a in args]
                got.append([a.get() for a in as_list(call.kernel.compute(device.xp, *placed))])
        if isinstance(device_place, StandInPlace):
            expected = [f"{launches}_{args[0].dtype}"] if launches and args[0].size else []
            assert traffic.launches == expected * 3
        assert len({b"".join(a.tobytes() for a in arrays) for arrays in got}) == 1
        with np.errstate(all="ignore"):
            want = [a for kernel in kernels for a in as_list(kernel.compute(np, *args))]
        return list(zip(got[0], map(np.asarray, want), strict=True))

    return of


def as_list(results):
    return list(results) if isinstance(results, tuple) else [results]


def assert_equal(pairs):
    for got, want in pairs:
        assert (got.dtype, got.shape) == (want.dtype, want.shape)
        np.testing.assert_array_equal(got.astype("float64"), want.astype("float64"))


def assert_close(pairs):
    for got, want in pairs:
        assert (got.dtype, got.shape) == (want.dtype, want.shape)
        limits = tolerance_for(dtypes.as_dtype(want.dtype))
        np.testing.assert_allclose(got.astype("float64"), want.astype("float64"), *limits)


@pytest.mark.parametrize("count", [0, 7, 8, 2049])
def test_random_bits_take_their_run_from_memory(device_place, count):
    xp = device_for(device_place).xp
    cell = RunCell(xp.asarray(np.uint64(STREAM[2])))
    got = random_bits(xp, (*STREAM[:2], cell), count).get()
    np.testing.assert_array_equal(got, random_bits(np, STREAM, count), strict=True)


@each_float
@each_size
def test_dropout_and_its_gradient(results, dtype, shape):
    x = normal(shape, dtype)
    x.flat[: len(SPECIAL)] = SPECIAL
    pairs = results([dropout.dropout], x, 0.3, True, STREAM, launches="dropout")
    assert_equal(pairs)
    mask = pairs[1][1] * np.uint8(255)
    assert_equal(
        results([dropout.dropout_grad], x, 0.3, True, np.asarray(mask), launches="dropout_grad")
    )


def maximum_and_its_gradients(
    results, x, y, grad, names=("maximum", "maximum_grad", "maximum_grads")
):
    forward, one, both = names
    assert_equal(results([elementwise.maximum], x, y, launches=forward))
    for kernel in elementwise.maximum_grads:
        assert_equal(results([kernel], x, y, grad, launches=one))
    assert_equal(results(elementwise.maximum_grads, x, y, grad, launches=both))


@each_float
@each_size
def test_maximum_of_any_size(results, dtype, shape):
    maximum_and_its_gradients(results, *(normal(shape, dtype, seed) for seed in range(3)))


@each_float
def test_maximum_of_ties_and_nans(results, dtype):
    maximum_and_its_gradients(results, *(a.astype(dtype) for a in np.meshgrid(*[SPECIAL] * 3)))


def test_a_broadcast_maximum_is_left_to_the_plain_kernels(results):
    x, y = np.arange(6.0).reshape(2, 3), np.array([1.0, 4.0, 9.0])
    maximum_and_its_gradients(results, x, y, x + 1, names=[None] * 3)


@each_float
@pytest.mark.parametrize(
    ("shape", "axes", "has_rows"),
    [
        ((), (), True),
        ((5,), (), True),
        ((3, 1367), (), True),
        ((3, 1367), (-1,), True),
        ((37, 1), (1,), True),
        ((4, 3, 5), (2, 1), True),
        ((4, 3, 5), (1,), False),
        ((4, 3, 5), (0, 2), False),
        ((0, 3), (1,), False),
    ],
    ids=str,
)
def test_mean_and_its_gradient(results, dtype, shape, axes, has_rows):
    x = np.asarray(normal(shape, "float64") + 3).astype(dtype)
    pairs = results([reduction.mean], x, axes, False, launches=has_rows and "lane_sums")
    assert_close(pairs)
    grad = normal(pairs[0][1].shape, dtype)
    assert_equal(results([reduction.mean_grad], x, grad, axes, launches=has_rows and "spread"))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("x", "filter", "how"),
    [
        ((2, 3, 7, 9), (3, 1, 3, 3), ((1, 1), (1, 1), "EXPLICIT", (1, 1), 3, "NCHW")),
        ((2, 3, 9, 8), (6, 1, 2, 3), ((2, 3), (0, 1, 3, 2), "EXPLICIT", (3, 2), 3, "NCHW")),
        ((2, 7, 6, 4), (8, 1, 4, 5), ((2, 1), (0, 0), "SAME", (1, 1), 4, "NHWC")),
        ((0, 3, 4, 4), (3, 1, 3, 3), ((1, 1), (0, 0), "VALID", (1, 1), 3, "NCHW")),
    ],
)
def test_depthwise_convolution(results, dtype, x, filter, how):
    args = normal(x, dtype), normal(filter, dtype, 1), convolution.Settings(*how)
    assert_close(results([convolution.convolve], *args, launches="depthwise"))
