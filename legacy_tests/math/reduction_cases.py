"""What the tables of ops that compare elements share."""

import numpy as np


def shuffled(shape, dtype):
    """No two are near, so that a finite difference keeps their order."""
    count = int(np.prod(shape))
    return ((np.random.permutation(count) - count + 3) / 3).reshape(shape).astype(dtype)
