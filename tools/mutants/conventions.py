"""Operands moved just off a tie, a zero or a nan, so that a kernel takes another branch."""

import numpy as np

from tools.mutants.arrays import Array


def without_ties(floats: list[Array]) -> list[Array]:
    """Each value that has occurred before, in any operand, becomes the next float up."""
    values = np.concatenate([x.ravel() for x in floats])
    is_repeat = np.isfinite(values) & (values != 0)
    is_repeat[np.unique(values, return_index=True)[1]] = False
    masks = np.split(is_repeat, np.cumsum([x.size for x in floats])[:-1])
    return [
        np.where(mask.reshape(x.shape), np.nextafter(x, x.dtype.type(np.inf)), x)
        for x, mask in zip(floats, masks, strict=True)
    ]


def without_zeros(sign: int, floats: list[Array]) -> list[Array]:
    return [np.where(x == 0, sign * np.finfo(x.dtype).tiny, x) for x in floats]


def without_nans(sign: int, floats: list[Array]) -> list[Array]:
    return [np.where(np.isnan(x), x.dtype.type(sign * np.inf), x) for x in floats]
