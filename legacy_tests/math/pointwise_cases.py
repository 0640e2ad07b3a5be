"""The rows that functions of each element alone share."""

import numpy as np

import minigraph as paddle
from legacy_tests.samples import COMPLEXES, nan
from minigraph.testing import Call, Case, op_cases

# On both sides of every kink, and exact in every dtype.
SPREAD = np.array([[-6.5, -3.5, -2.75, -1.25], [-0.375, 0.125, 0.875, 2.25], [3.25, 4.5, 5.5, 7]])
ULPS = 64  # Paddle's exp, erf and tanh are a few from NumPy's, and gradients subtract their results


def spread(dtype):
    return (SPREAD + 0.25j * np.flip(SPREAD) if dtype in COMPLEXES else SPREAD).astype(dtype)


def spread_with_roots(dtype):
    return spread(dtype) if dtype in COMPLEXES else abs(spread(dtype))


EVERY_DTYPE = Case(X=spread)


def one_by_one(function):
    def reference(X, **attrs):
        out = np.reshape([function(value, **attrs) for value in X.ravel().tolist()], X.shape)
        return out if X.dtype.kind == "c" else out.real.astype(X.dtype)

    return reference


def pointwise(op_type, python_api, function, *rows, first=EVERY_DTYPE):
    shapes = Case("0-D", X=1.5).onnx(), Case("zero size", X=(2, 0)).onnx("open")
    return op_cases(
        op_type, python_api, first.onnx(), *shapes, *rows, reference=one_by_one(function)
    )


def between(low, high):
    """Points across a domain, which are exact in every dtype and never on a branch cut."""
    steps = np.array([[1, 5, 11], [19, 26, 31]]) / 32

    def points(dtype):
        real = low + (high - low) * steps
        return (real + 1j * (np.flip(steps) - 0.5) if dtype in COMPLEXES else real).astype(dtype)

    return points


def elementary(name, function, domain, *rows):
    """A shorter table, for a function that is smooth on this interval."""
    points = between(*domain)
    return op_cases(
        name,
        getattr(paddle, name),
        Case(X=points).onnx(),
        Case("0-D", X=points("float64")[0, 1]),
        Case("zero size", X=(2, 0)),
        Case("nan", X=[nan]).gives([nan]).gradients(X=[nan]),
        *rows,
        Call(f"x.{name}()", x=points("float32")).and_gradient().within(ULPS),
        reference=one_by_one(function),
    )


def of_integers(name, *differs):
    return Call(f"paddle.{name}(int32([1]))").within(ULPS).differs(*differs)


def at(*points, **attrs):
    """Each point is an argument, its result and its slope."""
    x, out, slopes = np.array(points, "float64").T
    case = Case("kinks and extremes", X=x, **attrs).gives(out)
    return case.gradients(X=3 * slopes, weights=[3] * len(x))


def smooth(source):
    call = Call(source, x=[-1.5, -0.25, 0, 0.5, 1.75, nan]).on("float32", "float64")
    return call.and_gradient().within(ULPS), Call(source, x=0.5).within(ULPS)


def piecewise(source, *kinks):
    for x in (np.float32(SPREAD), np.float64([*kinks, nan])):
        yield Call(source, x=x).and_gradient().within(ULPS)


def not_floats(name, integers=(), complexes=()):
    """With the entries of the history by which Paddle differs for each."""
    yield Call(f"{name}(int32([1, 4]))").within(ULPS).differs(*integers)
    call = Call(f"{name}(complex64([1 + 2j]))").within(ULPS)
    yield call.differs(*complexes).and_gradient(differs=complexes)


INTEGERS_SINCE_3 = ["make float32 of integers"]
COMPLEXES_SINCE_3 = ["`sqrt` and `tanh` take complex numbers"]
