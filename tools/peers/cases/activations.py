"""Activations, elementary functions, clip, softmax, logic and maxima."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tools.peers.case import Case, backward, both_ways, forward, sample, tensor

inf, nan = math.inf, math.nan

SMOOTH = {
    **{name: f"paddle.{name}(x)" for name in ("exp", "sqrt", "tanh")},
    **{name: f"F.{name}(x)" for name in ("sigmoid", "silu", "swish", "gelu")},
    "gelu by tanh": "F.gelu(x, True)",
}
PIECEWISE = {
    "abs": ("paddle.abs(x)", [0, nan]),
    "relu6": ("F.relu6(x)", [0, 6, nan]),
    "hardswish": ("F.hardswish(x)", [-3, 3, nan]),
    "hardsigmoid": ("F.hardsigmoid(x, 0.25, 0.5)", [-2, 2, nan]),
}
AXES = {"all": "", "one axis": ", -1", "keepdim": ", [2, 0], keepdim=True"}


def cases() -> Iterator[Case]:
    # Paddle's exp, erf and tanh are a few ulps from NumPy's, and gradients subtract their results.
    for case in (*_functions(), *_softmax(), *_cross_entropy()):
        yield replace(case, ulps=64)
    yield from _clip()
    yield from _logic()
    yield from _maxima()


def _functions() -> Iterator[Case]:
    for name, call in SMOOTH.items():
        for dtype in ("float32", "float64"):
            x = tensor([-1.5, -0.25, 0, 0.5, 1.75, nan], dtype)
            yield from both_ways(f"{name} of {dtype}", call, x=x)
        yield forward(f"{name} of 0-D", call, x=tensor(0.5))
    for name, (call, kinks) in PIECEWISE.items():
        yield from both_ways(f"{name} of float32", call, x=3 * sample((3, 4)))
        yield from both_ways(f"{name} at its kinks", call, x=tensor(kinks, "float64"))
    for name in ("exp", "sqrt", "tanh", "sigmoid", "abs"):
        call = f"F.{name}(x)" if name == "sigmoid" else f"paddle.{name}(x)"
        yield forward(f"{name} of int32", call, x=tensor([1, 4], "int32"))
        yield from both_ways(f"{name} of complex64", call, x=tensor([1 + 2j], "complex64"))
    yield forward("exp of complex128", "paddle.exp(x)", x=tensor([1j], "complex128"))
    yield from both_ways("hardsigmoid by default", "F.hardsigmoid(x)", x=sample((4,)))
    call, one = "F.hardsigmoid(x, 0.1, 0.0)", tensor([1], "float64")
    yield forward("hardsigmoid float64 slope", call, x=one).gives(one / 10)
    yield forward("gelu of -inf", "F.gelu(x)", x=tensor([-inf]))
    for name in ("sigmoid", "tanh", "softmax"):
        yield forward(f"scale then {name}", f"paddle.scale(x, act={name!r})", x=sample((2, 2)))


def _softmax() -> Iterator[Case]:
    x = sample((2, 3, 2), "float64") / 4
    yield from both_ways("softmax", "F.softmax(x)", x=x)
    yield from both_ways("softmax middle axis", "F.softmax(x, 1)", x=x)
    yield from both_ways("softmax 0-D", "F.softmax(x)", x=tensor(3))
    yield forward("softmax with dtype", "F.softmax(x, 0, 'float32')", x=x)
    yield forward("softmax of large numbers", "F.softmax(x)", x=tensor([1000, 1001]))
    yield forward("softmax of -inf", "F.softmax(x)", x=tensor([0, -inf]))


def _cross_entropy() -> Iterator[Case]:
    x = sample((2, 3), "float64")
    for label, (arguments, classes) in {
        "hard": ("", [[2], [0]]),
        "ignored": (", ignore_index=1", [[1], [0]]),
        "first axis": (", axis=0", [[1, -100, 0]]),
    }.items():
        call = f"F.softmax_with_cross_entropy(x, y{arguments})"
        yield from both_ways(f"cross-entropy {label}", call, x=x, y=tensor(classes, "int64"))
    call, first = "F.softmax_with_cross_entropy(x, y)", tensor([[0]], "int64")
    yield forward("cross-entropy flat label", call, x=tensor([[0, 0]]), y=first[0])
    yield forward("cross-entropy far off", call, x=tensor([[0, 100]]), y=first).gives(
        tensor([[100]])
    )
    yield forward("cross-entropy label too large", call, x=tensor([[0, 0]]), y=first + 2)

    soft = "F.softmax_with_cross_entropy(x, paddle.assign(np.float32({})), True)"
    yield from both_ways("cross-entropy soft", soft.format([[0.25, 0.75]]), x=tensor([[1, 0]]))
    yield backward("cross-entropy soft, sum 2", soft.format([[0.5, 1.5]]), x=tensor([[0, 0]]))
    call = "F.softmax_with_cross_entropy(x, y, return_softmax=True)[1]"
    yield from both_ways("cross-entropy's softmax", call, x=tensor([[0, 0]]), y=first)


def _clip() -> Iterator[Case]:
    x, whole = tensor([-2, 0.25, 3, nan]), tensor([-4, 0, 4], "int32")
    for label, bounds in {"both": "-1, 0.5", "min": "min=0", "max": "max=1"}.items():
        yield from both_ways(f"clip {label}", f"paddle.clip(x, {bounds})", x=x)
    call = "paddle.clip(x, paddle.full([1], -1.0), paddle.full([], 0.5))"
    yield from both_ways("clip tensors", call, x=x)
    yield from both_ways("clip at its bounds", "x.clip(0, 1)", x=tensor([0, 1]))
    yield forward("clip crossed bounds", "x.clip(1, 0)", x=x)
    yield forward("clip int32", "x.clip(-1, 2)", x=whole)
    yield forward("clip int32 by floats", "x.clip(-1.5, 1.5)", x=whole)
    yield forward("clip float32 inf", "x.clip(0)", x=tensor([inf]))
    yield forward("clip large float64", "x.clip(0)", x=tensor([1e300], "float64"))
    yield forward("clip float64 bound", "x.clip(0.1)", x=tensor([0], "float64"))
    yield forward("clip largest int32", "x.clip(0)", x=tensor([2**31 - 1], "int32"))


def _logic() -> Iterator[Case]:
    for dtype, values in (("bool", [0, 1]), ("int32", [0, 1, 2]), ("float32", [0, 0.5, nan])):
        x = tensor(values, dtype)
        for name in ("logical_and", "logical_or"):
            yield forward(f"{name} of {dtype}", f"paddle.{name}(x, y)", x=x[:, None], y=x)
        for name in ("logical_not", "all", "any"):
            yield forward(f"{name} of {dtype}", f"paddle.{name}(x)", x=x)
    x = tensor([0, 1], "bool")
    yield forward("logical operators", "x & y, x | y, ~x", x=x[:, None], y=x)
    for name in ("all", "any"):
        for label, arguments in AXES.items():
            call = f"paddle.{name}(x{arguments})"
            yield forward(f"{name} over {label}", call, x=sample((2, 3, 2)) > 0)
        yield forward(f"{name} of nothing", f"paddle.{name}(x, 1)", x=tensor([[]], "bool"))


def _maxima() -> Iterator[Case]:
    x = tensor(np.random.RandomState(0).permutation(12).reshape(2, 3, 2))
    axis = tensor([1], "int64")
    for label, arguments in AXES.items():
        yield from both_ways(f"max over {label}", f"paddle.max(x{arguments})", x=x)
    yield from both_ways("max over a tensor", "x.max(a)", x=x, a=axis)
    yield from both_ways("max at a tie", "x.max()", x=tensor([1, 1]))
    yield from both_ways("max with nan", "x.max()", x=tensor([nan, 1, 2], "float64"))
    for label, arguments in {
        "all": "",
        "all with keepdim": "keepdim=True",
        "one axis": "-2",
        "one axis as int32": "0, True, 'int32'",
        "a tensor": "a",
    }.items():
        yield forward(f"argmax over {label}", f"x.argmax({arguments})", x=x, a=axis)
    yield forward("argmax of ties and nan", "x.argmax(1)", x=tensor([[1, 3, 3], [nan, 1, 2]]))
    for name in ("max", "argmax"):
        yield forward(f"{name} of 0-D", f"x.{name}()", x=tensor(2))
        yield forward(f"{name} of nothing", f"x.{name}(1)", x=tensor([[]]))
