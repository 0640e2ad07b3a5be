"""Convolution, pooling and normalisation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tools.peers.case import (
    Array,
    Case,
    backward,
    both_ways,
    counting,
    forward,
    fresh_programs,
    sample,
    tensor,
)

# Dividing by a standard deviation, and the cancellation in its gradient, round in many places.
ULPS = 2000

CONVOLUTIONS: dict[str, tuple[str, tuple[int, ...]]] = {
    "conv2d": ("F.conv2d(x, w, b, 2, 1)", (4, 4, 3, 2)),
    "conv2d 1x1": ("F.conv2d(x, w) + b.sum()", (3, 4, 1, 1)),
    "conv2d in groups": ("F.conv2d(x, w, b, 1, [1, 2, 0, 1], (1, 2), 2)", (4, 2, 2, 2)),
    "conv2d SAME": ("F.conv2d(x, w, b, (2, 3), 'SAME')", (4, 4, 3, 3)),
    "conv2d SAME dilated": ("F.conv2d(x, w, b, 1, 'SAME', 2)", (4, 4, 2, 2)),
    "conv2d NHWC": ("F.conv2d(x, w, b, 1, 'VALID', data_format='NHWC')", (4, 4, 2, 3)),
    "depthwise_conv2d": ("F.conv2d(x, w, b, (2, 1), 2, groups=4)", (4, 1, 3, 3)),
    "depthwise_conv2d doubling": ("F.conv2d(x, w, groups=4) + b.sum()", (8, 1, 2, 2)),
    "conv2d_transpose": ("F.conv2d_transpose(x, w, b, 2)", (4, 4, 2, 2)),
    "conv2d_transpose in groups": (
        "F.conv2d_transpose(x, w, b, 2, [1, 2, 0, 1], 1, dilation=2, groups=2)",
        (4, 2, 3, 2),
    ),
    "conv2d_transpose SAME": ("F.conv2d_transpose(x, w, b, 2, 'SAME')", (4, 4, 3, 3)),
    "conv2d_transpose to a size": (
        "F.conv2d_transpose(x, w, b, 2, output_size=[9, 10], data_format='NHWC')",
        (4, 4, 2, 2),
    ),
}
POOLS = {
    "max_pool2d": "F.max_pool2d(x, 3, 2, 1)",
    "max_pool2d ceil_mode": "F.max_pool2d(x, 2, ceil_mode=True, data_format='NHWC')",
    "max_pool2d at ties": "F.max_pool2d(x * 0, 2, 1)",
    "avg_pool2d": "F.avg_pool2d(x, 2, 1, 1)",
    "avg_pool2d with padding counted": "F.avg_pool2d(x, 2, 2, (1, 0), True, False)",
    "avg_pool2d SAME with padding counted": "F.avg_pool2d(x, 2, 1, 'SAME', exclusive=False)",
    "avg_pool2d wider than the image": "F.avg_pool2d(x, (5, 2))",
    "adaptive_avg_pool2d": "F.adaptive_avg_pool2d(x, (3, 4))",
    "adaptive_avg_pool2d to 1": "F.adaptive_avg_pool2d(x, 1, 'NHWC')",
}
NORMS = {
    "batch_norm": "F.batch_norm(x, *running, w, b, epsilon=2**-10)",
    "batch_norm in training": "F.batch_norm(x, *running, w, b, True, epsilon=2**-10)",
    "batch_norm NHWC": "F.batch_norm(x, *running, w, b, True, 0.5, 2**-10, 'NHWC')",
    "batch_norm with global statistics": (
        "F.batch_norm(x, *running, w, b, True, epsilon=2**-10, use_global_stats=True)"
    ),
    "layer_norm": "F.layer_norm(x, 4, w, b, 2**-10)",
    "layer_norm over two axes": "F.layer_norm(x, [5, 4], epsilon=2**-10) * w + b",
}


def cases() -> Iterator[Case]:
    x, b = sample((2, 4, 4, 5)), sample((4,), seed=2)
    last = x.transpose(0, 2, 3, 1).copy()
    for name, (call, shape) in CONVOLUTIONS.items():
        yield from both_ways(
            name, call, x=last if "NHWC" in call else x, w=sample(shape, seed=1), b=b
        )
    for name, call in POOLS.items():
        yield from both_ways(name, call, x=last if "NHWC" in call else x)
    vectors = {"w": sample((4,), "float64", 1), "b": sample((4,), "float64", 2)}
    running = "paddle.full([4], 0.5, 'float64'), paddle.full([4], 2, 'float64')"
    for name, call in NORMS.items():
        pair = both_ways(name, call.replace("*running", running), x=last.astype("f8"), **vectors)
        yield from (replace(case, ulps=ULPS) for case in pair)
    yield Case("batch_norm updates its statistics", _running_statistics)
    yield from _edges()


def _edges() -> Iterator[Case]:
    row, tap = counting((1, 1, 1, 5)), tensor([[[[2]]]])
    yield forward("conv2d of an empty batch", "F.conv2d(x, w)", x=row[:0], w=tap)
    yield forward("max_pool2d with no room", "F.max_pool2d(x, (1, 6), 1)", x=row)
    yield forward("avg_pool2d of only padding", "F.avg_pool2d(x, (1, 2), 2, (0, 1), True)", x=row)
    for name, values, right in (
        ("-inf", [-np.inf, -np.inf], -np.inf),
        ("nan", [np.nan, 1], np.nan),
    ):
        case = forward(f"max_pool2d of {name}", "F.max_pool2d(x, (1, 2))", x=tensor([[[values]]]))
        yield case.gives(tensor([[[[right]]]]))
    source = "the op `pool2d`, adaptive and max, from [1, 2, 3, 4, 5] to 2 elements"
    yield Case("adaptive max pool2d", partial(_adaptive_max, row), source).gives(
        tensor([[[[3, 5]]]])
    )
    yield forward("layer_norm of a vector", "F.layer_norm(x, 2, epsilon=0.0)", x=counting((2,)))

    vectors = "paddle.zeros([1]), paddle.ones([1]), paddle.ones([1]), paddle.zeros([1])"
    yield forward(
        "batch_norm of one element", f"F.batch_norm(x, {vectors}, True)", x=tensor([[3]])
    ).gives(tensor([[0]]))
    yield backward(
        "batch_norm by batch statistics in inference",
        f"F.batch_norm(x, {vectors}, epsilon=0.0, use_global_stats=False)",
        x=tensor([[1], [3]]),
    ).gives(tensor([[0], [0]]))


def _running_statistics(paddle: Any) -> list[Any]:
    with fresh_programs(paddle) as run:
        start = paddle.nn.initializer.Constant(1.0)
        vectors = [
            paddle.static.create_parameter([2], "float32", default_initializer=start)
            for _ in range(4)
        ]
        x = paddle.static.data("x", [4, 2], "float32")
        y = paddle.nn.functional.batch_norm(x, *vectors, training=True, momentum=0.75)
        for seed in range(2):
            run([y], x=sample((4, 2), seed=seed))
        scope = paddle.static.global_scope()
        return [np.array(scope.find_var(vector.name).get_tensor()) for vector in vectors[:2]]


def _adaptive_max(image: Array, paddle: Any) -> list[Any]:
    """No function of Paddle's builds this op."""
    with fresh_programs(paddle) as run:
        x = paddle.static.data("x", image.shape, "float32")
        block = paddle.static.default_main_program().global_block()
        if hasattr(block, "create_var"):
            out = block.create_var(name="out", dtype="float32")
            attrs = {"ksize": [1, 2], "pooling_type": "max", "adaptive": True}
            block.append_op(type="pool2d", inputs={"X": x}, outputs={"Out": out}, attrs=attrs)
        else:
            window = [1, 2], [1, 1], [0, 0], False, True
            out = paddle._C_ops.pool2d(x, *window, "NCHW", "max", False, True, "EXPLICIT")
        return run([out], x=image)
