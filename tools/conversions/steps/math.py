"""Arithmetic, comparisons, reductions and matrix products."""

from tools.conversions.drafts import ANY, FLOATS, INTEGERS, NUMBERS, Draft, Tensor


def partner(d: Draft, x: Tensor) -> str:
    """A second operand, which broadcasts with `x`."""
    twins = [y for y in d.tensors if (y.dtype, y.sizes) == (x.dtype, x.sizes)]
    if twins and d.chance(0.3):
        return str(d.one(*twins))
    sizes = [d.one(size, size, 1) for size in x.sizes[d.between(0, x.rank) :]]
    if d.chance(0.15):
        sizes = [2, *(d.one(3, 1) if size == 1 else size for size in x.sizes)]
    return d.weight(x.dtype, sizes) if d.chance() else str(d.data(x.dtype, sizes))


def _pair(d: Draft, x: Tensor) -> str:
    y = partner(d, x)
    return d.one(f"{x}, {y}", f"{x}, {y}", f"{y}, {x}")


def add(d: Draft) -> str:
    return f"paddle.add({_pair(d, d.tensor(NUMBERS))})"


def arithmetic(d: Draft) -> str:
    name = d.one("subtract", "multiply", "multiply", "divide", "maximum", "minimum")
    return f"paddle.{name}({_pair(d, d.tensor(NUMBERS))})"


def division(d: Draft) -> str:
    x = d.tensor(d.one(INTEGERS, NUMBERS))
    low = d.one(-4, 1)
    y = d.data(x.dtype, x.sizes[d.between(0, x.rank) :], low=low, high=low + 3)
    return f"paddle.{d.one('floor_divide', 'remainder')}({x}, {y})"


def with_number(d: Draft) -> str:
    x = d.tensor(NUMBERS)
    number = d.number(d.one(x.dtype, "float32")) or 3
    operator = d.one("+", "-", "*", "/")
    return d.one(f"({x} {operator} {number})", f"({number} {operator} {x})")


def scale(d: Draft) -> str:
    x = d.tensor(NUMBERS)
    factor, bias = d.scalar(float(d.number()), "float32"), d.one(0.0, d.number())
    return f"paddle.scale({x}, {factor}, {bias}, {d.chance(0.7)})"


def power(d: Draft) -> str:
    x = d.tensor(NUMBERS)
    if d.chance():
        return f"paddle.pow({x}, {d.one(0, 1, 2, 3, -1, 2.0)})"
    exponent = d.one(d.number(), d.data(x.dtype, x.sizes[-1:], low=0, high=3).name)
    return f"paddle.pow(paddle.abs({x}) + 1, {exponent})"


def pointwise(d: Draft) -> str:
    x = d.tensor(d.one(FLOATS, NUMBERS))
    positive = f"paddle.abs({x}) + 0.5"
    return d.one(
        f"paddle.abs({x})",
        f"paddle.exp({x})",
        f"paddle.log({positive})",
        f"paddle.sqrt({positive})",
    )


def clip(d: Draft) -> str:
    x = d.tensor(NUMBERS)
    low, high = (d.scalar(n, x.dtype) for n in sorted([d.number(x.dtype), d.number(x.dtype)]))
    return f"paddle.clip({x}, {d.one(low, low, None)}, {d.one(high, high, None)})"


def add_n(d: Draft) -> str:
    x = d.tensor(NUMBERS)
    others = [d.one(str(x), d.weight(x.dtype, x.sizes)) for _ in range(d.between(0, 2))]
    return f"paddle.add_n([{', '.join([str(x), *others])}])"


def cast(d: Draft) -> str:
    x, dtype = d.tensor(), d.one(*ANY, *INTEGERS)
    # C++ leaves the cast of a float that is out of range undefined.
    is_narrow = x.dtype in FLOATS and dtype in ("uint8", "int8", "int16")
    return f"paddle.cast({f'paddle.clip({x}, 0, 100)' if is_narrow else x}, {dtype!r})"


def compare(d: Draft) -> str:
    x = d.tensor()
    name = d.one("equal", "not_equal", "less_than", "less_equal", "greater_than", "greater_equal")
    y = d.one(partner(d, x), f"paddle.full([], {d.number(x.dtype)}, {x.dtype!r})")
    return f"paddle.{name}({x}, {y})"


def logic(d: Draft) -> str:
    x = d.tensor(d.one(("bool",), ("bool",), ANY))
    if d.chance(0.25):
        return f"(~{x})" if x.dtype == "bool" and d.chance() else f"paddle.logical_not({x})"
    if x.dtype == "bool" and d.chance(0.3):
        return f"({x} {d.one(*'&|^')} {partner(d, x)})"
    return f"paddle.logical_{d.one('and', 'or', 'xor')}({_pair(d, x)})"


def where(d: Draft) -> str:
    x = d.tensor(NUMBERS)
    condition = f"{x} > 0" if d.chance() else d.data("bool", x.sizes[d.between(0, x.rank) :])
    return f"paddle.where({condition}, {_pair(d, x)})"


def _axes(d: Draft, x: Tensor) -> object:
    if not x.rank or d.chance(0.25):
        return d.one(None, [])
    return d.axis(x.rank) if d.chance() else d.integers(d.axes(x.rank))


def reduce(d: Draft) -> str:
    name = d.one("sum", "mean", "max")
    x = d.tensor(FLOATS if name == "mean" else ANY)
    dtype = f", dtype={d.one(*NUMBERS)!r}" if name == "sum" and d.chance(0.2) else ""
    return f"paddle.{name}({x}, {_axes(d, x)}, keepdim={d.chance()}{dtype})"


def quantify(d: Draft) -> str:
    x = d.tensor(("bool",))
    return f"paddle.{d.one('all', 'any')}({x}, {_axes(d, x)}, {d.chance()})"


def argmax(d: Draft) -> str:
    x = d.tensor(NUMBERS)
    axis = d.scalar(d.axis(x.rank)) if d.chance(0.8) else None
    return f"paddle.argmax({x}, {axis}, {d.chance()}, {d.one('int32', 'int64')!r})"


def matmul(d: Draft) -> str:
    x = d.tensor(FLOATS, range(1, 6))
    flip_x, flip_y = x.rank > 1 and d.chance(0.2), d.chance(0.3)
    sizes = [x.sizes[-1 - flip_x], d.one(1, 2, 4, 5)][:: -1 if flip_y else 1]
    if d.chance(0.3):
        sizes = [d.one(size, size, 1) for size in x.sizes[:-2]] + sizes
    elif d.chance(0.15):
        sizes, flip_y = [x.sizes[-1 - flip_x]], False
    return f"paddle.matmul({x}, {d.weight(x.dtype, sizes)}, {flip_x}, {flip_y})"


def linear(d: Draft) -> str:
    x, n = d.tensor(FLOATS, range(1, 5)), d.one(1, 3, 4)
    return f"F.linear({x}, {d.weight(x.dtype, [x.sizes[-1], n])}, {d.weight(x.dtype, [n])})"


def legacy_product(d: Draft) -> str:
    x = d.tensor(FLOATS, range(2, 5))
    y = d.weight(x.dtype, [x.sizes[-1], 3])
    if d.chance():
        return f"legacy_op('matmul', {x}, {y}, alpha={d.number()})"
    return f"legacy_op('mul', {x}, {y}, x_num_col_dims={x.rank - 1})"


def legacy_broadcast(d: Draft) -> str:
    x = d.tensor(NUMBERS, range(1, 6))
    axis = d.between(0, x.rank - 1)
    y = d.weight(x.dtype, x.sizes[axis : d.between(axis + 1, x.rank)])
    name = d.one("add", "add", "sub", "mul", "max")
    return f"legacy_op('elementwise_{name}', {x}, {y}, axis={axis})"


def legacy_mean(d: Draft) -> str:
    return f"legacy_op('mean', {d.tensor(FLOATS)})"
