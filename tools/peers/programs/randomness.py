"""Random ops. Each framework draws its own numbers, so a program reports what all must share."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tools.peers.programs.program import Array, Paddle, Program, Results, Run, declare, last_result

# Statistics are rounded to tenths, and with this many draws 0.05 is over ten standard errors.
SHAPE = [500, 500]


def programs() -> Iterator[Program]:
    for call in ("uniform(shape, 'float64', -2.0, 5.0)", "uniform(shape)", "rand(shape)"):
        what = f"the least, mean and greatest of many draws of `{call}`"
        yield Program(what, partial(statistics, call, ["min", "mean", "max"]))
    gaussian = "tensor.random.gaussian(shape, 3.0, 0.5, dtype='float64')"
    for call in (gaussian, "normal(-1.0, 2.0, shape)", "randn(shape)"):
        what = f"the mean and deviation of many draws of `{call}`"
        yield Program(what, partial(statistics, call, ["mean", "std"]))
    yield Program("which draws repeat in another run, and after `seed`", repeats)
    for mode in ("upscale_in_train", "downscale_in_infer"):
        for axes in (None, [0, 2]):
            what = f"what survives `dropout(ones, 0.2, {axes}, mode={mode!r})`"
            yield Program(what, partial(survivors, axes, mode))
    what = "a float64 1 that survives `dropout(ones, 0.1)`"
    yield Program(what, float64_survivor, [1 / (1 - 0.1)], "Dropout's p is narrowed")
    for axis in (None, 0):
        what = f"the values in `dropout(ones, axis={axis})` after `clone(for_test=True)`"
        yield Program(what, partial(switched_off, axis))


def statistics(call: str, measures: list[str], paddle: Paddle, run: Run) -> Results:
    [drawn] = run([eval(f"paddle.{call}", {"paddle": paddle, "shape": SHAPE})])
    rounded = [round(float(getattr(drawn, measure)()), 1) for measure in measures]
    return [np.array(rounded, drawn.dtype) + 0]  # adding 0 turns -0 into 0


def repeats(paddle: Paddle, run: Run) -> Results:
    def two_runs(seed: int) -> list[list[Array]]:
        paddle.seed(seed)
        program = paddle.static.Program()
        with paddle.static.program_guard(program):
            fetches = [paddle.rand([8]), paddle.uniform([8], seed=3)]
        return [run(fetches, program), run(fetches, program)]

    (first, second), (again, _), (other, _) = two_runs(1), two_runs(1), two_runs(2)
    return [list(map(np.array_equal, first * 3, second + again + other))]


def survivors(axes: list[int] | None, mode: str, paddle: Paddle, run: Run) -> Results:
    ones = np.ones((200, 2, 200), np.float32)
    x = declare(paddle, "x", ones)
    y = paddle.nn.functional.dropout(x, 0.2, axes, mode=mode)
    out, grad = run([y, *paddle.static.gradients([y], [x])], x=ones)
    is_shared = np.array_equal(out[:, 0], out[:, 1])
    return [np.unique(out), np.mean(out == 0).round(1), np.array_equal(out, grad), is_shared]


def float64_survivor(paddle: Paddle, run: Run) -> Results:
    [out] = run([paddle.nn.functional.dropout(paddle.ones([100], "float64"), 0.1)])
    return [out.max()]


def switched_off(axis: int | None, paddle: Paddle, run: Run) -> Results:
    ones = np.ones((64, 2), np.float32)
    paddle.nn.functional.dropout(declare(paddle, "x", ones), axis=axis)
    clone = paddle.static.default_main_program().clone(for_test=True)
    [out] = run([last_result(paddle, clone)], clone, x=ones)
    return [np.unique(out)]
