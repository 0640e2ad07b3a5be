"""Quantisation in exact fractions, one element at a time, and data for it."""

import math
from fractions import Fraction

import numpy as np

# No element is near a tie between two levels, for any scale in these tables.
X = [[[0.3125, -1.625], [0.71875, 0.09375], [-0.40625, 1.15625]],
     [[1.875, 0.53125], [-1.34375, 0.21875], [0.84375, -0.59375]]]  # fmt: skip
TIES = {"X": [-9, -7.5, -2.5, -0.5, 0.5, 1.5, 2.5, 9], "bit_length": 4}
"""With a scale of 7, a level is worth 1."""


def top_of(bit_length):
    return 2 ** (bit_length - 1) - 1


def level(x, scale, top, round_type):
    if not scale:  # it is nudged, and either way of rounding clips
        return 0 if round_type or not x else top if x > 0 else -top - 1
    exact = Fraction(x) * top / Fraction(scale)
    if round_type == 0:
        return min(max(round(exact), -top - 1), top)
    return math.copysign(min(math.floor(abs(exact) + Fraction(1, 2)), top), x)


def each_with_its_scale(function, X, scales, axis):
    out = np.zeros(X.shape)
    for at in np.ndindex(X.shape):
        out[at] = function(float(X[at]), float(np.ravel(scales)[at[axis] if axis >= 0 else 0]))
    return out


def quantized(X, scales, axis, top, round_type):
    return each_with_its_scale(lambda x, s: level(x, s, top, round_type), X, scales, axis)


def dequantized(X, scales, axis, top):
    return each_with_its_scale(lambda x, s: x * s / top, X, scales, axis)


def peaks(X, axis=-1):
    parts = [X] if axis < 0 else np.moveaxis(X, axis, 0)
    return np.array([max(map(abs, np.ravel(part)), default=0.0) for part in parts])


def statistics(X, InAccum, InState, moving_rate):
    state, accum = moving_rate * InState + 1, moving_rate * InAccum + peaks(X)
    return {"OutScale": accum / state, "OutState": state, "OutAccum": accum}
