"""The CUDA kernels against NumPy: built by g++ for the stand-in, and by NVRTC for a GPU."""

import numpy as np
import pytest

from minigraph.core import dtypes
from minigraph.kernels.devices import device_for
from minigraph.kernels.nn.dropout import dropout
from minigraph.kernels.philox import random_bits
from minigraph.testing.standin import xp as standin

STREAMS = [(0, 0, 0), (123, 4, 5), (2**63 + 9, -1, 2**63 + 1), (2**64 - 1, 2**40, 2**64 - 1)]

each_float = pytest.mark.parametrize("dtype", [t.numpy for t in dtypes.FLOATS], ids=str)


@pytest.fixture
def xp(device_place):
    device = device_for(device_place)
    with device.activate():
        yield device.xp


def philox_words(stream, count):
    seed, ordinal, run = (part % 2**64 for part in stream)
    generator = np.random.Philox(key=seed + (ordinal << 64), counter=run << 192)
    return np.random.Generator(generator).integers(2**32, size=count, dtype=np.uint32)


def assert_dropout_matches(xp, x, p, upscale=True, stream=STREAMS[1], view=lambda x: x):
    """Bit for bit, but for which nan it is, since a GPU has a nan of its own. Returns the mask."""
    with np.errstate(all="ignore"):
        want, want_mask = map(np.asarray, dropout.compute(np, view(x), p, upscale, stream))
        got, mask = (a.get() for a in dropout.compute(xp, view(xp.asarray(x)), p, upscale, stream))
        is_number = want == want
        np.testing.assert_array_equal(got == got, is_number)
    np.testing.assert_array_equal(mask, want_mask, strict=True)
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    bits = f"u{want.itemsize}"
    np.testing.assert_array_equal(got[is_number].view(bits), want[is_number].view(bits))
    return mask


def normal(shape, dtype):
    return np.asarray(np.random.default_rng(0).standard_normal(shape)).astype(dtype)


@pytest.mark.parametrize("stream", STREAMS, ids=str)
@pytest.mark.parametrize("count", [0, 1, 7, 8, 9, 2048, 2049, 5003])
def test_random_bits_are_numpys_philox(xp, stream, count):
    want = philox_words(stream, count)
    np.testing.assert_array_equal(random_bits(xp, stream, count).get(), want, strict=True)
    np.testing.assert_array_equal(random_bits(np, stream, count), want, strict=True)


@each_float
@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (1,), (8,), (3, 5), (2049,), (7, 11, 61)])
def test_dropout_of_any_size(xp, dtype, shape):
    assert_dropout_matches(xp, normal(shape, dtype), 0.3)


@each_float
@pytest.mark.parametrize("upscale", [True, False])
@pytest.mark.parametrize("p", [0.0, 1e-9, 0.1, 0.5, 0.999, 1.0])
def test_dropout_keeps_the_words_that_reach_p(xp, dtype, p, upscale):
    mask = assert_dropout_matches(xp, normal(1001, dtype), p, upscale)
    np.testing.assert_array_equal(mask, philox_words(STREAMS[1], 1001) / 2**32 >= np.float32(p))


@pytest.mark.parametrize("stream", STREAMS, ids=str)
def test_dropout_in_any_stream(xp, stream):
    assert_dropout_matches(xp, normal(99, "float32"), 0.5, stream=stream)


@each_float
def test_dropout_of_inf_nan_and_negative_zero(xp, dtype):
    x = np.tile([np.inf, -np.inf, np.nan, -0.0, 65504.0], (40, 1)).astype(dtype)
    mask = assert_dropout_matches(xp, x, 0.5)
    assert mask.any(axis=0).all() and not mask.all(axis=0).any()


def test_dropout_numbers_a_strided_input_in_c_order(xp):
    assert_dropout_matches(xp, normal((5, 9), "float32"), 0.5, view=lambda x: x.swapaxes(0, 1))


@pytest.mark.parametrize("p", [0.0, 0.1, 1 / 3])
@pytest.mark.parametrize("dtype", [dtypes.float16.numpy, dtypes.bfloat16.numpy], ids=str)
def test_the_stand_in_rounds_every_16_bit_float_as_numpy_does(dtype, p):
    # Not for a GPU, on which CuPy has subnormal float32s, and so bfloat16s, flushed to zero.
    assert_dropout_matches(standin, np.arange(2**16, dtype=np.uint16).view(dtype), p)
