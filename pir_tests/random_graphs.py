"""A Hypothesis strategy for graphs, each of which can be built in several independent ways."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from hypothesis import strategies as st

import minigraph as paddle
from minigraph import static
from minigraph.nn import functional as F

BINARY = {
    "elementwise_add": paddle.add,
    "elementwise_sub": paddle.subtract,
    "elementwise_mul": paddle.multiply,
    "elementwise_div": paddle.divide,
    "elementwise_max": paddle.maximum,
    "elementwise_min": paddle.minimum,
}


@dataclass
class Step:
    """One legacy op, and the API call that means the same. Inputs are positions in the pool."""

    type: str
    inputs: dict
    attrs: dict
    api: Callable = field(repr=False)
    shape: tuple
    overwrites: int | None = None
    is_region: bool = False
    """If so, only the API builds it."""


@dataclass
class Graph:
    dtype: str
    shapes: list
    steps: list
    targets: list

    def feed(self):
        rng = np.random.default_rng(0)
        # Halves make ties and exact zeros likely; noise on every other input makes order matter.
        return {
            f"x{i}": np.asarray(
                rng.integers(-4, 5, shape) / 2 + i % 2 * rng.normal(size=shape)
            ).astype(self.dtype)
            for i, shape in enumerate(self.shapes)
        }

    def declare(self):
        inputs = [static.data(f"x{i}", shape, self.dtype) for i, shape in enumerate(self.shapes)]
        for tensor in inputs:
            tensor.stop_gradient = False
        return inputs

    def build(self, apply):
        """Returns the inputs, and what the pool holds at the end."""
        inputs = self.declare()
        pool = list(inputs)
        for step in self.steps:
            result = apply(step, pool)
            if step.overwrites is None:
                pool.append(result)
            else:
                pool[step.overwrites] = result
        return inputs, pool


def by_append_op(step, pool):
    if step.is_region:
        return by_api_and_assign(step, pool)
    block = static.default_main_program().global_block()
    out = block.create_var() if step.overwrites is None else pool[step.overwrites]
    outputs = {"Y" if step.type == "stack" else "Out": out}
    if extra := {"dropout": "Mask", "unsqueeze2": "XShape", "reshape2": "XShape"}.get(step.type):
        outputs[extra] = block.create_var()
    inputs = {slot: [pool[i] for i in positions] for slot, positions in step.inputs.items()}
    block.append_op(step.type, inputs, outputs, step.attrs)
    return out


def by_api(step, pool):
    """Never rewrites anything: a new value simply takes the old one's place in the pool."""
    return step.api(*(pool[i] for positions in step.inputs.values() for i in positions))


def by_api_and_assign(step, pool):
    result = by_api(step, pool)
    return result if step.overwrites is None else paddle.assign(result, pool[step.overwrites])


def _broadcasts(a, b):
    return all(m == n or 1 in (m, n) for m, n in zip(a[::-1], b[::-1], strict=False))


def _binary(draw, shapes, x):
    type = draw(st.sampled_from(sorted(BINARY)))
    y = draw(
        st.sampled_from([i for i, shape in enumerate(shapes) if _broadcasts(shapes[x], shape)])
    )
    return Step(
        type, {"X": [x], "Y": [y]}, {}, BINARY[type], np.broadcast_shapes(shapes[x], shapes[y])
    )


def _binary_with_axis(draw, shapes, x):
    """Y matches the leading dimensions of X, which PIR can say only with an unsqueeze."""
    long = shapes[x]
    leading = [i for i, s in enumerate(shapes) if 0 < len(s) < len(long) and s == long[: len(s)]]
    if not leading:
        return _mean(draw, shapes, x)
    type, y = draw(st.sampled_from(sorted(BINARY))), draw(st.sampled_from(leading))
    padding = [-1] * (len(long) - len(shapes[y]))
    return Step(
        type,
        {"X": [x], "Y": [y]},
        {"axis": 0},
        lambda a, b: BINARY[type](a, b.unsqueeze(padding)),
        long,
    )


def _mean(draw, shapes, x):
    rank = len(shapes[x])
    axes = draw(st.lists(st.integers(0, rank - 1), unique=True)) if rank else []
    keep = draw(st.booleans())
    type, api = draw(st.sampled_from([("reduce_mean", paddle.mean), ("reduce_sum", paddle.sum)]))
    shape = np.zeros(shapes[x]).sum(tuple(axes) or None, keepdims=keep).shape
    return Step(
        type,
        {"X": [x]},
        {"dim": axes, "keep_dim": keep},
        lambda a: api(a, axes, keepdim=keep),
        shape,
    )


def _unsqueeze(draw, shapes, x):
    axis = draw(st.integers(-len(shapes[x]) - 1, len(shapes[x])))
    shape = np.expand_dims(np.zeros(shapes[x]), axis).shape
    return Step("unsqueeze2", {"X": [x]}, {"axes": [axis]}, lambda a: a.unsqueeze(axis), shape)


def _reshape(draw, shapes, x):
    shape = shapes[x][::-1]
    return Step("reshape2", {"X": [x]}, {"shape": shape}, lambda a: a.reshape(shape), shape)


def _dropout(draw, shapes, x):
    p, training = draw(st.sampled_from([0.0, 0.3, 1.0])), draw(st.booleans())
    op_mode, mode = draw(
        st.sampled_from([("upscale_in_train",) * 2, ("downgrade_in_infer", "downscale_in_infer")])
    )
    attrs = {"dropout_prob": p, "is_test": not training, "dropout_implementation": op_mode}
    return Step(
        "dropout",
        {"X": [x]},
        attrs,
        lambda a: F.dropout(a, p, training=training, mode=mode),
        shapes[x],
    )


def _unary(draw, shapes, x):
    number = draw(st.sampled_from([-1.5, 0.1, 3.0]))
    type, attrs, api = draw(
        st.sampled_from(
            [
                ("scale", {"scale": number, "bias": 0.7}, lambda a: paddle.scale(a, number, 0.7)),
                ("leaky_relu", {"alpha": number}, lambda a: F.leaky_relu(a, number)),
                ("pow", {"factor": 2}, lambda a: a**2),
                ("relu", {}, F.relu),
                ("assign", {}, paddle.assign),
                ("share_data", {}, lambda a: a.detach()),
            ]
        )
    )
    return Step(type, {"X": [x]}, attrs, api, shapes[x])


def _of_many(draw, shapes, x):
    alike = [i for i, shape in enumerate(shapes) if shape == shapes[x]]
    parts = [x, *draw(st.lists(st.sampled_from(alike), max_size=2))]
    if draw(st.booleans()):
        return Step("sum", {"X": parts}, {}, lambda *xs: paddle.add_n(xs), shapes[x])
    return Step("stack", {"X": parts}, {}, lambda *xs: paddle.stack(xs), (len(parts), *shapes[x]))


def _matmul(draw, shapes, x):
    if len(shapes[x]) < 2:
        return _unsqueeze(draw, shapes, x)
    y = draw(st.sampled_from([i for i, shape in enumerate(shapes) if shape == shapes[x]]))
    attrs, shape = {"transpose_Y": True, "alpha": 0.3}, (*shapes[x][:-1], shapes[x][-2])
    return Step(
        "matmul",
        {"X": [x], "Y": [y]},
        attrs,
        lambda a, b: paddle.matmul(a, b, False, True).scale(0.3),
        shape,
    )


def _region(draw, shapes, x):
    alike = [i for i, shape in enumerate(shapes) if shape == shapes[x]]
    tree = draw(
        _around(st.recursive(st.tuples(st.sampled_from(sorted(_LEAVES))), _around, max_leaves=2))
    )
    inputs = {"X": [x, draw(st.sampled_from(alike))]}
    return Step("region", inputs, {"tree": tree}, partial(_grown, tree), shapes[x], is_region=True)


def _grown(tree, a, b):
    """A function of two tensors of one shape."""
    match tree:
        case ["cond", then, otherwise]:
            branches = (partial(_grown, branch, a, b) for branch in (then, otherwise))
            return static.nn.cond(a.sum() > b.sum(), *branches)
        case ["while", count, first, second]:

            def body(i, p, q):
                return i + 1, _grown(first, q, b), _grown(second, p, q)

            return paddle.add(*static.nn.while_loop(lambda i, *_: i < count, body, [0, a, b])[1:])
        case ["in place", inner]:
            own = paddle.assign(a)
            static.nn.cond(
                b.sum() > 0, lambda: [paddle.assign(_grown(inner, own, b), own)][:0], list
            )
            return own * a
    return _LEAVES[tree[0]](a, b)


_LEAVES = {
    "first": lambda a, b: a,
    "product": lambda a, b: a * b + a,
    "maximum": paddle.maximum,
    "dropout": lambda a, b: F.dropout(a - b, 0.3),
    "detached": lambda a, b: a.detach() * b,
}


def _around(trees):
    return (
        st.tuples(st.just("cond"), trees, trees)
        | st.tuples(st.just("while"), st.integers(0, 3), trees, trees)
        | st.tuples(st.just("in place"), trees)
    )


_KINDS = [
    _region,
    _binary,
    _binary,
    _binary_with_axis,
    _mean,
    _unsqueeze,
    _reshape,
    _dropout,
    _unary,
    _of_many,
    _matmul,
]
_SHAPES = [(2, 3), (2, 3), (3,), (2,), (2, 1), (), (2, 3, 3), (0, 3)]


@st.composite
def graphs(draw):
    inputs = draw(st.lists(st.sampled_from(_SHAPES), min_size=2, max_size=4))
    shapes, steps = list(inputs), []
    for _ in range(draw(st.integers(3, 12))):
        small = [i for i, shape in enumerate(shapes) if len(shape) <= 4] or [0]
        step = draw(st.sampled_from(_KINDS))(draw, shapes, draw(st.sampled_from(small[::-1])))
        if draw(st.integers(0, 2)) == 0:
            step.overwrites = draw(st.integers(0, len(shapes) - 1))
            shapes[step.overwrites] = step.shape
        else:
            shapes.append(step.shape)
        steps.append(step)
    targets = draw(st.lists(st.sampled_from(range(len(shapes))[::-1]), min_size=1, max_size=4))
    return Graph(draw(st.sampled_from(["float32", "float64", "float16"])), inputs, steps, targets)
