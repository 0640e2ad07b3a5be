"""Run in Paddle 1.8, on Python 3.7: saves small programs into a folder, and runs them."""

import sys
from pathlib import Path

import numpy as np
from paddle import fluid
from paddle.fluid import layers


def floats(*shape):
    return np.random.RandomState(0).uniform(-8, 8, shape).astype("float32")


def branch(x):
    return layers.cond(layers.reduce_sum(x) > 0, lambda: x * 2, lambda: x - 1)


def loop(x):
    zero, three = (layers.fill_constant([1], "int64", n) for n in (0, 3))
    start = [zero, layers.fill_constant([1], "float32", 0)]
    return layers.while_loop(
        lambda i, _: i < three, lambda i, y: [i + 1, y + layers.reduce_sum(x)], start
    )[1]


def padded(x):
    widths = layers.assign(np.int32([1, 0, 2, 1]))
    return [
        layers.pad2d(x, [1, 0, 0, 2], pad_value=0.5),
        layers.pad2d(x, [2, 1, 0, 1], "reflect"),
        layers.pad2d(x, [0, 1, 2, 0], "edge", data_format="NHWC"),
        layers.pad2d(x, widths, "reflect"),
    ]


def activated(x):
    plain = [layers.relu6(x), layers.swish(x), layers.hard_swish(x)]
    steep = layers.swish(x)
    steep.op._set_attr("beta", 1.7)  # the function drops its argument
    return [layers.relu6(x, 4.0), steep, layers.hard_swish(x, 5.0, 4.0, 2.0), *plain]


def averaged(x):
    def pool(size, stride, padding, **more):
        return layers.pool2d(x, size, "avg", stride, padding, exclusive=False, **more)

    return [
        pool(2, 2, 0, ceil_mode=True),
        pool([3, 2], [2, 3], 1, ceil_mode=True, data_format="NHWC"),
        pool(3, 1, [0, 2, 1, 1]),
        pool([2, 4], [2, 1], "SAME"),
        pool(2, 2, "VALID"),
        pool(3, 2, 1),
    ]


def strided(x):
    return [
        layers.strided_slice(x, [1], [5], [0], [-2]),
        layers.strided_slice(x, [0, 1], [0, 5], [3, -1], [2, -3]),
        layers.strided_slice(x, [0, 1], [3, 4], [-1, 1], [-2, -1]),
    ]


def decoded(x, size):
    heads = (layers.yolo_box(x, size, [3, 4, 9, 6], 1, 0.3, 8, clips) for clips in (True, False))
    return [y for head in heads for y in head]


def divided(x, y):
    return [layers.elementwise_floordiv(x, y), layers.elementwise_mod(x, y)]


_DIVIDENDS, _DIVISORS = np.int64([-7, 7, -4, 5, -6, 2**62 + 3]), np.int64([2, -2, 3, 3, -3, -4])
PROGRAMS = {
    "cond": (branch, floats(2, 3)),
    "while": (loop, floats(2, 3)),
    "pad2d": (padded, floats(1, 2, 3, 4)),
    "activations": (activated, floats(4, 8)),
    "average": (averaged, floats(1, 4, 5, 6)),
    "strided_slice": (strided, floats(4, 6)),
    "yolo_box": (decoded, floats(2, 12, 2, 3) / 4, np.int32([[20, 30], [16, 9]])),
    "division": (divided, _DIVIDENDS, _DIVISORS),
    "division_by_more_axes": (divided, _DIVISORS, np.stack([_DIVIDENDS, -_DIVIDENDS])),
    "division_at_an_axis": (
        lambda x, y: [layers.elementwise_floordiv(x, y, 0), layers.elementwise_mod(x, y, 0)],
        np.int32([[-7, 7, 5], [-4, 5, 6]]),
        np.int32([2, -3]),
    ),
    "power_of_more_axes": (layers.elementwise_pow, np.float32([2, 3]), abs(floats(2, 2))),
    "trailing_one": (lambda x, y: layers.elementwise_add(x, y, 1), floats(2, 3), floats(3, 1)),
    "trailing_ones": (
        lambda x, y: layers.elementwise_sub(x, y, 3),
        floats(2, 1, 2, 3),
        floats(3, 1, 1),
    ),
    "int32_sum": (lambda x: layers.reduce_sum(x, 1), np.int32([[1, 2], [3, -9]])),
    "zeros_like": (lambda x: layers.zeros_like(x) + x, floats(2, 3)),
    "range": (lambda x: layers.range(1, x, 2, "int32"), np.int32([6])),
}


def save(folder, function, *arrays):
    executor, program = fluid.Executor(fluid.CPUPlace()), fluid.Program()
    feed = {"xy"[n]: array for n, array in enumerate(arrays)}
    with fluid.program_guard(program, fluid.Program()), fluid.unique_name.guard():
        results = function(*(fluid.data(name, x.shape, x.dtype.name) for name, x in feed.items()))
        results = results if isinstance(results, list) else [results]
        fluid.io.save_inference_model(
            str(folder), list(feed), results, executor, program, "m.pdmodel"
        )
    program, _, fetches = fluid.io.load_inference_model(str(folder), executor, "m.pdmodel")
    answers = {f"0:out:{n}": y for n, y in enumerate(executor.run(program, feed, fetches))}
    np.savez(folder / "answers.npz", **{f"0:in:{n}": x for n, x in feed.items()}, **answers)


if __name__ == "__main__":
    for name, program in PROGRAMS.items():
        save(Path(sys.argv[1], name), *program)
