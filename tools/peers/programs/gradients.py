"""The options of `gradients`, and `append_backward`."""

from collections.abc import Iterator

from tools.peers.programs.program import (
    Paddle,
    Program,
    Results,
    Run,
    declare,
    float32,
    parameter,
    sample,
)

X, Y = float32([1, 2]), float32([3, 5])


def programs() -> Iterator[Program]:
    yield Program("a gradient past `stop_gradient`", stop_gradient)
    yield Program("a gradient past `no_grad_set`", no_grad_set)
    yield Program("the gradient of an input that the target does not use", unreached_input)
    yield Program("the gradient of two targets, one with weights", two_targets)
    yield Program("a gradient with an open size, fed two batches", open_size)
    yield Program("a parameter's gradient by `append_backward`", append_backward)


def stop_gradient(paddle: Paddle, run: Run) -> Results:
    x = declare(paddle, "x", X)
    square = x * x
    square.stop_gradient = True
    return run(paddle.static.gradients([square * x], [x]), x=X)


def no_grad_set(paddle: Paddle, run: Run) -> Results:
    x = declare(paddle, "x", X)
    square = x * x
    return run(paddle.static.gradients([square * x], [x], no_grad_set=[square]), x=X)


def unreached_input(paddle: Paddle, run: Run) -> Results:
    x, y = declare(paddle, "x", X), declare(paddle, "y", Y)
    return run(paddle.static.gradients([x * x], [x, y]), x=X, y=Y)


def two_targets(paddle: Paddle, run: Run) -> Results:
    x, y = declare(paddle, "x", X), paddle.static.data("y", [2])
    return run(paddle.static.gradients([x * x, 3 * x], [x], [y, None]), x=X, y=Y)


def open_size(paddle: Paddle, run: Run) -> Results:
    x = paddle.static.data("x", [-1, 2])
    x.stop_gradient = False
    y = paddle.unsqueeze(x * paddle.mean(x, 0), 1)
    fetches = [y, *paddle.static.gradients([y], [x])]
    return [list(y.shape), *run(fetches, x=sample((1, 2))), *run(fetches, x=sample((4, 2)))]


def append_backward(paddle: Paddle, run: Run) -> Results:
    weight = parameter(paddle, 2, 1.5)
    loss = paddle.mean(weight * weight * paddle.static.data("x", [2]))
    [pair] = paddle.static.append_backward(loss)
    return run([loss, *pair], x=X)
