"""p_norm, frobenius_norm and norm."""

import numpy as np

import minigraph as paddle
from legacy_tests.samples import inf, nan
from minigraph.testing import Call, Case, op_cases

CUBE = (2, 3, 4)
X = [[3, -4], [0, 12]]
MATRIX_NORM = "`norm` is a matrix norm"


def p_norm(X, porder=2, axis=-1, epsilon=0, keepdim=False, asvector=False):
    if asvector:
        return np.linalg.norm(X.ravel(), porder).reshape((1,) * X.ndim * keepdim)
    return np.linalg.norm(X, porder, axis, keepdim)


def like_numpy(function, p, axis, keepdim=False):
    call = Call(f"paddle.{function}(x, {p!r}, {axis}, {keepdim})", x=CUBE)
    return call.gives(lambda x: np.linalg.norm(x, p, axis, keepdim)).within(2)


TestPNorm = op_cases(
    "p_norm",
    paddle._C_ops.p_norm,
    Case(X=(3, 3)).onnx(),
    Case(X=CUBE, porder=1.0, axis=-2, keepdim=True).onnx(),
    Case(X=CUBE, porder=3.0, axis=0).onnx(False),
    Case(X=(2, 3), porder=-0.5, asvector=True),
    Case(X=(2, 3), porder=inf, asvector=True, keepdim=True),
    Case(X=(2, 3), porder=-inf),
    Case(X=[[0, 2, -1], [0, nan, 0]], porder=0.0).gradients(X=np.zeros((2, 3))),
    Case("a tie", X=[2, -2, 1], porder=inf).gradients(1, X=[1, -1, 0]),
    Case("zeros", X=[[0, 0], [0, 4]], porder=0.5, epsilon=0.0).gradients(
        [1, 1], X=[[0, 0], [0, 1]]
    ),
    Case("beyond its range", X=[300, 400], porder=3.0).on("float16"),
    Case("0-D", X=-3, asvector=True),
    Case("of nothing", X=(2, 0)),
    Case(X=(0, 2), keepdim=True),
    Case(X=[nan, 1]).gradients(1, X=[nan, nan]),
    Case("doubles", X=(2, 3), porder=2.1, epsilon=1e-13),
    Case(X=[3, -4], epsilon=0.1).gradients(5.1, X=[3, -4]),
    Case(X=[[nan, 1], [inf, 1]], porder=inf).gradients([1, 1], X=[[0, 0], [1, 0]]),
    Case(X=(2,), axis=1).raises(ValueError, "axis 1 is out of range"),
    Call("paddle.norm(x)", x=X).gives(13).open_sizes(),
    like_numpy("linalg.norm", 1, -1, True),
    *(like_numpy("norm", p, (-1, 0)).differs(MATRIX_NORM) for p in (1, -inf)),
    like_numpy("linalg.matrix_norm", inf, (1, 2), True).ours_alone(),
    *(
        Call(f"paddle.linalg.vector_norm(x, {p}, [0, -1])", x=X).gives(out).ours_alone()
        for p, out in ((0, 3), (1, 19), (2, 13))
    ),
    Call("F.normalize(x)", x=[[3, -4], [0, 0]]).gives([[0.6, -0.8], [0, 0]]).open_sizes(),
    Call("F.normalize(x, 1, 0, 4.0)", x=X).gives([[0.75, -0.25], [0, 0.75]]),
    Call("paddle.norm(x, 'nuc')", x=X).raises(NotImplementedError, "singular values").ours_alone(),
    Call("paddle.norm(x, 3, [0, 1])", x=X).raises(ValueError, "order is").differs(MATRIX_NORM),
    reference=p_norm,
)


def frobenius(X, dim=(0,), keep_dim=False, reduce_all=False):
    axes = None if reduce_all else tuple(np.ravel(dim)) or None
    return np.sqrt(np.square(X).sum(axes, keepdims=keep_dim))


TestFrobeniusNorm = op_cases(
    "frobenius_norm",
    paddle._C_ops.frobenius_norm,
    Case(X=CUBE, dim=[-1, 0]).onnx(),
    Case("the first axis by default", X=(3, 3), keep_dim=True).via(
        lambda x: paddle._C_ops.frobenius_norm(x, [0], True, False)
    ),
    Case(X=CUBE, dim=[1], reduce_all=True),
    Case(X=CUBE, dim=np.int64([1, 2])),
    Case(X=(0, 2, 3), dim=[1]),
    Case("0-D", X=-3, dim=[]).gives(3),
    Case(X=[[nan, 1]], dim=[0, 1]).gradients(1, X=[[nan, nan]]),
    Case("beyond its range", X=[[300, 400]], dim=[0, 1]).on("float16"),
    Case("zeros", X=[[0, 0]], dim=[0, 1]).gradients(X=[[0, 0]]),
    like_numpy("linalg.norm", "fro", (1, 2), True),
    reference=frobenius,
)


def unit_vectors(X, axis, epsilon=1e-10, is_test=False):
    lengths = np.hypot(np.linalg.norm(X, axis=axis, keepdims=True), epsilon**0.5)
    return X / lengths, lengths


TestNorm = op_cases(
    "norm",
    paddle._C_ops.norm,
    Case(X=CUBE, axis=1, epsilon=0.5).onnx("single"),
    Case(X=(3, 3), axis=-1, epsilon=0.1),
    Case(X=(3, 2), axis=0, is_test=True),
    Case(X=(0, 2), axis=1),
    Case(X=(), axis=0).raises(ValueError, "has no vectors"),
    Case("beyond its range", X=[300, 400], axis=0).on("float16"),
    Case("zeros", X=[[0, 0], [1e-5, 0]], axis=1).gradients_of(),
    Case(X=(2,), axis=1).raises(ValueError, "axis 1 is out of range"),
    reference=unit_vectors,
)
