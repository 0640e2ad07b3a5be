import numpy as np

import minigraph as paddle
from legacy_tests.samples import inf, nan
from minigraph.testing import Call, Case, op_cases


def triangle(X, diagonal=0, lower=False):
    out = np.zeros_like(X)
    for row, column in np.ndindex(X.shape[-2:]):
        if column - row == diagonal or (column - row < diagonal) == lower:
            out[..., row, column] = X[..., row, column]
    return out


TestTrilTriu = op_cases(
    "tril_triu",
    lambda x, diagonal=0, lower=False: (paddle.tril if lower else paddle.triu)(x, diagonal),
    Case(X=(2, 3, 4), diagonal=1, lower=True).onnx(),
    Case(X=(4, 3), diagonal=-1).onnx(),
    Case("defaults", X=(3, 3)),
    Case("beyond a corner", X=(2, 3), diagonal=-5),
    Case("nan and inf go", X=[[1, nan], [inf, 2]], lower=True).gradients(X=[[1, 0], [1, 1]]),
    Case("zero size", X=(0, 3)),
    Case(X=(3,)).raises(ValueError, "2 or more axes"),
    Call("x.tril(-1) - x.triu(1)", x=(3, 3)).and_gradient(),
    reference=triangle,
)


def diagonal(Input, offset=0, axis1=0, axis2=1):
    matrices = np.moveaxis(Input, (axis1, axis2), (0, 1))
    picked = [matrices[i, j] for i, j in np.ndindex(matrices.shape[:2]) if j - i == offset]
    stacked = np.array(picked, Input.dtype).reshape(len(picked), *matrices.shape[2:])
    return np.moveaxis(stacked, 0, -1)


TestDiagonal = op_cases(
    "diagonal",
    paddle.diagonal,
    Case(Input=(4, 2, 3), offset=1, axis1=-1, axis2=0).onnx(),
    Case("defaults", Input=(2, 3, 2)),
    Case("below, in a tall matrix", Input=(5, 2), offset=-1),
    Case("beyond a corner", Input=(2, 3), offset=4),
    Case("zero size", Input=(2, 2, 0)),
    Case(Input=(2, 3), axis1=1, axis2=-1).raises(ValueError, "must differ"),
    Case(Input=(3,)).raises(ValueError, "2 or more axes"),
    Call("x.diagonal(-1)", x=(3, 3)).and_gradient(),
    Call("data([-1, 3, 4]).diagonal(2, 1, 2), data([-1, 3]).diagonal()").infers([-1, 2], [-1]),
    reference=diagonal,
)


def diag(X, offset=0, padding_value=0):
    if X.ndim == 2:
        return diagonal(X, offset)
    out = np.full([X.size + abs(offset)] * 2, padding_value).astype(X.dtype)
    for at, element in enumerate(X.flat):
        out[at + max(-offset, 0), at + max(offset, 0)] = element
    return out


TestDiagV2 = op_cases(
    "diag_v2",
    paddle.diag,
    Case(X=(3,), offset=1, padding_value=2.0).onnx(),
    Case(X=(2,), offset=-2, padding_value=0.1),
    Case("defaults", X=(2,)),
    Case("the padding truncates", X=(2,), padding_value=-2.5).on("int32"),
    Case("of a matrix", X=(3, 4), offset=-1, padding_value=2.0).onnx(),
    Case("beyond a corner", X=(2, 2), offset=3),
    Case("0-D", X=(), offset=1),
    Case("exact integer", X=(2,), padding_value=2**53 + 1).on("int64"),
    Case("zero size", X=(0,)),
    Case("of an empty matrix", X=(0, 2)),
    Case(X=(2, 2, 2)).raises(ValueError, "a vector or a matrix"),
    Call("paddle.diagflat(x, 1)", x=(2, 1)),
    Call("data([-1]).diag(1), data([2]).diag(-1)").infers([-1, -1], [3, 3]),
    reference=diag,
)
