"""The dropout op. Masks are predicted with NumPy's own Philox."""

import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, inf, nan
from minigraph.nn import functional as F
from minigraph.peers.expressions import counting
from minigraph.testing import Case, convert_float_to_uint16, op_cases

UPSCALE, DOWNGRADE = "upscale_in_train", "downgrade_in_infer"
DOWNSCALE = "downscale_in_infer"  # the API's name for DOWNGRADE
M, SHAPES = (8, 9), [(), (37,), (3, 5, 7), (2, 0, 3)]
SPECIALS = np.tile([1.5, -2.0, inf, -inf, nan], 8)


def philox_mask(shape, p, key=(123, 0)):
    """The default key is a Case's: the program's seed, and the number of its first random op."""
    generator = np.random.Generator(np.random.Philox(key=np.array(key, dtype=np.uint64)))
    words = generator.integers(2**32, size=shape, dtype=np.uint32)
    return np.asarray(words / 2**32 >= np.float32(p), dtype=np.uint8)


def dropped(X, dropout_prob=0.5, dropout_implementation=DOWNGRADE, is_test=False, own_seed=None):
    p, upscales = np.asarray(dropout_prob).item(), dropout_implementation == UPSCALE
    if is_test:
        return X * (1 if upscales else 1 - p), np.ones(X.shape, "uint8")
    key = (123, 0) if own_seed is None else (own_seed % 2**64, 2**64 - 1)
    mask = philox_mask(X.shape, p, key)
    return np.where(mask, X / (1 - p) if upscales else X, 0), mask


def follows_its_mask(X, Mask, dropout_prob=0.5, dropout_implementation=DOWNGRADE, is_test=False):
    if is_test:
        return dict(
            zip(
                ["Out", "Mask"], dropped(X, dropout_prob, dropout_implementation, True), strict=True
            )
        )
    p = np.asarray(dropout_prob).item()
    assert Mask.shape == X.shape and np.isin(Mask, [0, 1]).all()
    assert abs(np.sum(Mask == 0) - p * X.size) <= 5 * np.sqrt(p * (1 - p) * X.size)
    return {"Out": np.where(Mask, X / (1 - p) if dropout_implementation == UPSCALE else X, 0)}


def case(p, mode, X=M, **others):
    return Case(X=X, dropout_prob=p, dropout_implementation=mode, **others)


def with_specials(p, mode):
    """An inf or a nan passes only where it is kept, forwards and backwards."""
    out, _ = dropped(SPECIALS, p)
    return case(p, mode, SPECIALS).gradients(X=out, weights=SPECIALS)


def drops_at_the_rate(p):
    def is_binomial(outputs):
        out, mask = outputs
        np.testing.assert_array_equal(out, mask)
        # If this holds and a bound below does not, the cause is chance.
        np.testing.assert_array_equal(mask, philox_mask(mask.shape, p))
        for part in (mask, mask[::2], mask[:, ::8]):
            assert abs(1 - part.mean() - p) < 4 * np.sqrt(p * (1 - p) / part.size)

    # Enough for the smallest part to expect 2600 drops, and so to show a rate 8% off.
    ones = np.broadcast_to(np.float32(1), (4096, 256))
    return Case(f"drop rate {p}", X=ones, dropout_prob=p).satisfies(is_binomial)


def public(x, seed, p, is_test, mode):
    return F.dropout(x, p, training=not is_test, mode=DOWNSCALE if mode == DOWNGRADE else mode)


TestDropout = op_cases(
    "dropout",
    paddle._C_ops.dropout,
    # In training.
    case(0.35, UPSCALE),
    case(0.35, DOWNGRADE).on(FLOATS).onnx(False),
    Case("by default half is dropped and nothing scaled", X=M),
    *(case(0.1, UPSCALE, shape) for shape in SHAPES),
    *(case(0.0, mode) for mode in (UPSCALE, DOWNGRADE)),
    *(with_specials(*row) for row in [(0.5, DOWNGRADE), (1.0, DOWNGRADE), (1.0, UPSCALE)]),
    *(case(p, UPSCALE) for p in (np.float32([0.35]), np.array(0.35))),
    *map(drops_at_the_rate, (0.02, 0.35, 0.9)),
    case(0.75, UPSCALE, convert_float_to_uint16(counting(*M)))
    .gives(convert_float_to_uint16(counting(*M) * 4 * philox_mask(M, 0.75)), philox_mask(M, 0.75))
    .on("bfloat16"),
    # With a seed of its own.
    *(Case(X=M, seed=n, fix_seed=True).means(own_seed=n) for n in (0, 7, -7, 2**53 + 1)),
    Case("a seed is ignored unless fixed", X=M, seed=7),
    *(Case(X=M, Seed=np.int32([n])).means(own_seed=n) for n in (125, 0)),
    Case(X=M, Seed=np.int64(2**53 + 1)).means(own_seed=2**53 + 1),
    Case("Seed overrides", X=M, Seed=np.int32([125]), seed=7, fix_seed=True).means(own_seed=125),
    # At inference.
    *(case(0.35, mode, is_test=True).on(FLOATS).onnx() for mode in (UPSCALE, DOWNGRADE)),
    Case("by default inference halves", X=M, is_test=True),
    *(case(0.75, DOWNGRADE, shape, is_test=True) for shape in SHAPES),
    *(case(p, DOWNGRADE, is_test=True) for p in (0.0, 1.0, np.array([0.35]))),
    case(1.0, UPSCALE, is_test=True),
    # Through the public function.
    *(case(0.35, m, is_test=t).via(public) for m in (UPSCALE, DOWNGRADE) for t in (False, True)),
    reference=dropped,
    properties=follows_its_mask,
)
