"""Tensors made from numbers."""

from collections.abc import Iterator

from tools.peers.case import Case, backward, counting, forward, tensor

BIG = 2**53 + 1
CALLS = {
    "full": "paddle.full([2, 3], 1.5)",
    "full of an int": "paddle.full([2], 3)",
    "full of a bool": "paddle.full([2], True)",
    "full of a complex": "paddle.full([1], 1 + 2j)",
    "full as complex": "paddle.full([1], 1 + 2j, 'complex64')",
    "full of a string": "paddle.full([1], '0.5', 'float64')",
    "full float64": "paddle.full([1], 0.9, 'float64')",
    "full float16": "paddle.full([1], 0.1, 'float16')",
    "full truncates": "paddle.full([1], -2.75, 'int32')",
    "full past float32": "paddle.full([1], 16777217, 'int64')",
    "full past float64": "paddle.full([1], 2**53 + 1, 'int64')",
    "full of inf and nan": "paddle.full([1], -np.inf), paddle.full([1], np.nan)",
    "full 0-D": "paddle.full([], 2.0)",
    "full zero-size": "paddle.full([0, 2], 2.0)",
    "fill_constant": "paddle.tensor.fill_constant([2], 'int64', 7)",
    "fill_constant force_cpu": "paddle.tensor.fill_constant([2], 'int64', 7, force_cpu=True)",
    "zeros and ones": "paddle.zeros([2]), paddle.ones([1, 2], 'int32')",
    "assign an array": "paddle.assign(np.float32([[1.5, 2]]))",
    "assign a float64 array": "paddle.assign(np.float64([0.1]))",
    "assign a bool array": "paddle.assign(np.array([True, False]))",
    "assign a list": "paddle.assign([1, 2])",
    "assign a number": "paddle.assign(2.5)",
}


def cases() -> Iterator[Case]:
    for name, call in CALLS.items():
        yield forward(name, call)
    yield forward("full largest int64", "paddle.full([1], 2**63 - 1, 'int64')").gives([2**63 - 1])
    yield forward("full past uint8", "paddle.full([1], 300, 'uint8')").raises(ValueError)
    yield forward("assign an int64 array", f"paddle.assign(np.int64([{BIG}]))").gives([BIG])
    x, size = counting((2, 3)), tensor([2], "int32")
    yield forward("full tensor shape", "paddle.full(a, 1.5)", a=tensor([2, 3], "int32"))
    yield forward("full list with a tensor", "paddle.full([a, 3], 1.5)", a=size)
    yield forward("full tensor value", "paddle.full([2], x)", x=tensor([1.5]))
    yield backward("full tensor value", "paddle.full([2], x) * y", x=tensor([3]), y=tensor([1, 1]))
    yield forward("full_like", "paddle.full_like(x, 2.5), paddle.full_like(x, 2, 'int64')", x=x)
    for name, value, dtype in (("float64", 0.1, "float64"), ("past float64", BIG, "int64")):
        case = forward(f"full_like {name}", f"paddle.full_like(x, {value})", x=tensor([0], dtype))
        yield case.gives([value])
    yield forward("full_like 0-D", "paddle.full_like(x, 2)", x=tensor(1))
    yield forward("full_like zero-size", "paddle.full_like(x, 2)", x=counting((0, 2)))
    yield forward("zeros_like and ones_like", "paddle.zeros_like(x), paddle.ones_like(x)", x=x)
