"""matmul_v2, the older matmul with its alpha, and the flattening mul."""

import numpy as np

import minigraph as paddle
from legacy_tests.samples import HALVES, INDICES, swamped_ones
from minigraph.peers.expressions import counting
from minigraph.testing import Call, Case, op_cases

X, Y = {"trans_x": True}, {"trans_y": True}
OLD_X, OLD_Y = {"transpose_X": True}, {"transpose_Y": True}
SWAMPED = swamped_ones(30, "float64")
A, B, WEIGHTS = (counting(*s, dtype="float64") for s in [(2, 1, 4, 3), (3, 2, 4), (2, 3, 3, 2)])
NO_GRADIENT, ZERO_SIZE = "no gradient for a transposed vector", "Zero-size operands work"
PRODUCTS = [
    ((2, 3), (3, 4), ""),
    ((3,), (3,), ""),
    ((3,), (2, 3, 4), ""),
    ((2, 4, 3), (3,), ""),
    ((2, 4, 3), (3, 2), ""),
    ((2, 1, 4, 3), (1, 3, 3, 2), ""),
    ((3, 2), (3, 4), ", True"),
    ((2, 3), (4, 3), ", False, True"),
    ((2, 3, 2), (2, 4, 3), ", True, True"),
]


def product(formula, x, y, **attrs):
    """The reference is this formula of einsum's."""
    return Case(formula, X=x, Y=y, **attrs).means(formula=formula)


def of_nothing(**shapes):
    return Call("paddle.matmul(x, y)", **shapes).differs(ZERO_SIZE).and_gradient(differs=ZERO_SIZE)


def einsum(X, Y, formula, alpha=1):
    return np.einsum(formula, X, Y) * alpha


def scaled_matmul(x, y, transpose_x, transpose_y, alpha):
    return paddle.scale(paddle.matmul(x, y, transpose_x, transpose_y), alpha)


def flat_product(X, Y, x_num_col_dims=1, y_num_col_dims=1):
    rows, inner = X.shape[:x_num_col_dims], Y.shape[:y_num_col_dims]
    return np.tensordot(X.reshape(rows + inner), Y, len(inner))


TestMatmulV2 = op_cases(
    "matmul_v2",
    paddle.matmul,
    product("bik,kj->bij", (2, 3, 4), (4, 5)).onnx(weights="Y"),
    product("bik,jk->bij", (2, 3, 4), (5, 4), **Y).on(INDICES),
    product("k,k->", [2**53, 1], [1, 1]).on("int64"),
    product("k,k->", [2**24 + 1], [1]).on(INDICES),
    # A vector ignores transposition.
    product("k,k->", (4,), (4,)),
    product("k,k->", (4,), (4,), **X, **Y),
    product("k,kj->j", (4,), (4, 3)),
    product("k,bkj->bj", (3,), (2, 3, 4)).onnx(),
    product("k,bjk->bj", (4,), (2, 3, 4), **X, **Y),
    product("bik,k->bi", (2, 3, 4), (4,)),
    product("bki,k->bi", (2, 4, 3), (4,), **X, **Y).onnx(weights="Y"),
    product("ik,kj->ij", (3, 3), (3, 3)),
    product("ki,kj->ij", (3, 3), (3, 3), **X),
    product("ik,jk->ij", (3, 3), (3, 3), **Y),
    product("ki,jk->ij", (4, 2), (3, 4), **X, **Y),
    product("ki,jk->ij", (4, 2), (3, 4), **X, **Y).on("complex128").onnx(False),  # no conjugate
    product("ik,kj->ij", (3, 1), (1, 4)),
    product("ik,bkj->bij", (3, 4), (2, 4, 5)),
    product("...ik,...kj->...ij", (2, 1, 3, 4), (1, 3, 4, 2)),
    product("...ki,...jk->...ij", (2, 1, 4, 3), (3, 2, 4), **X, **Y).onnx(weights="Y"),
    product("ik,kj->ij", (0, 4), (4, 3)),
    product("ik,kj->ij", (2, 0), (0, 3)),
    product("k,k->", (0,), (0,)),
    product("...ik,...jk->...ij", (0, 2, 4), (1, 3, 4), **Y),
    *(product("ik,kj->ij", (2, 4), (4, 3)).gradients_of(slot) for slot in "XY"),
    # Halves accumulate in float32, and so does their gradient over the batch.
    product("k,kj->j", [*SWAMPED], [[1, 1]] * 32).on(HALVES).gradients_of(),
    product("bik,kj->bij", [[[x]] for x in SWAMPED], [[1, 1]]).on(HALVES).gradients(Y=[[30, 30]]),
    *(Call(f"paddle.matmul(x, y{flags})", x=x, y=y).and_gradient() for x, y, flags in PRODUCTS),
    Call("x @ y", x=(2, 3), y=(3, 2)).and_gradient(),
    Call("x.matmul(y)", x=(2, 3), y=(3, 2)),
    Call("paddle.matmul(complex64([[1 + 2j, -3j]]), complex64([[2 - 1j], [1j]]))").and_gradient(),
    Call("paddle.matmul(x, y, True)", x=(2,), y=(2, 2)).and_gradient(
        [5, 11], [[1, 2], [2, 4]], differs=NO_GRADIENT
    ),
    Call("x @ y", x=(2, 1, 1, 1), y=(3, 1, 1)).and_gradient(
        [[[[14]]], [[[32]]]], [[[9]], [[12]], [[15]]], differs=NO_GRADIENT
    ),
    Call("paddle.matmul(x, y, True, True)", x=A, y=B)
    .gives(np.einsum("aki,bjk->abij", A[:, 0], B))
    .and_gradient(
        np.einsum("abij,bjk->aki", WEIGHTS, B)[:, None],
        np.einsum("abij,aki->bjk", WEIGHTS, A[:, 0]),
        differs=NO_GRADIENT,
    ),
    of_nothing(x=(2, 0), y=(0, 3)).gives([[0] * 3] * 2),
    of_nothing(x=(0, 3), y=(3, 2)),
    Call("paddle.matmul(x, y)", x=1, y=[1]).raises(ValueError, "operands need a dimension"),
    Call("x.matmul(y)", x=(2, 3), y=(2, 2)).raises(ValueError, "inner sizes differ").open_sizes(),
    reference=einsum,
)

TestMatmul = op_cases(
    "matmul",
    scaled_matmul,
    product("bik,kj->bij", (2, 3, 4), (4, 5), alpha=-2),
    product("ik,kj->ij", (3, 3), (3, 3)),
    product("ik,kj->ij", (3, 3), (3, 3), alpha=0.3),
    product("ki,kj->ij", (3, 3), (3, 3), **OLD_X),
    product("ik,jk->ij", (3, 3), (3, 3), **OLD_Y),
    product("ik,jk->ij", (3, 4), (5, 4), **OLD_Y, alpha=0.5).onnx(weights="Y"),
    product("...ki,...jk->...ij", (2, 1, 4, 3), (3, 2, 4), **OLD_X, **OLD_Y, alpha=-1.7),
    product("k,k->", (4,), (4,), alpha=0.3),
    product("k,k->", (2,), (2,), **OLD_X, **OLD_Y),
    product("bik,k->bi", (2, 3, 4), (4,)),
    product("ik,kj->ij", (0, 4), (4, 3), alpha=0.3),
    product("ik,kj->ij", (2, 0), (0, 3)),
    product("k,k->", [1, 2], [3, -1], alpha=2**53 + 1).on("int64"),
    *(product("ik,kj->ij", (2, 4), (4, 3), alpha=0.3).gradients_of(slot) for slot in "XY"),
    product("k,kj->j", [*SWAMPED], [[1, 1]] * 32, alpha=0.5).on(HALVES).gradients_of(),
    reference=einsum,
)

TestMul = op_cases(
    "mul",
    paddle._C_ops.matmul_with_flatten,
    Case(X=(3, 2, 2), Y=(4, 5)).onnx(weights="Y"),
    Case(X=(3, 3), Y=(3, 3)),
    Case("y keeps its columns", X=(2, 3), Y=(3, 2, 4)),
    Case(X=(2, 3, 4), Y=(4, 5, 2), x_num_col_dims=2).onnx(weights="Y"),
    Case(X=(2, 6), Y=(2, 3, 4), y_num_col_dims=2),
    Case(X=(2, 1, 3, 4, 3), Y=(2, 6, 5), x_num_col_dims=3, y_num_col_dims=2),
    Case("open inner sizes", X=(2, 3, 2), Y=(6, 2)).open_sizes(),
    Case("open rows", X=(2, 3, 2), Y=(2, 2), x_num_col_dims=2).open_sizes(),
    Case("no rows", X=(0, 2, 2), Y=(4, 3)),
    Case("no inner size", X=(2, 0, 2), Y=(0, 3)),
    *(Case(f"only {slot}", X=(3, 2, 2), Y=(4, 5)).gradients_of(slot) for slot in "XY"),
    Case("accumulates in float32", X=[[*SWAMPED]], Y=[[1, 1]] * 32).on(HALVES).gradients_of(),
    reference=flat_product,
)
