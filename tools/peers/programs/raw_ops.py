"""Ops that are appended by hand, in forms that no function of the API builds."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial

import numpy as np

from tools.peers.programs.program import Array, Paddle, Program, Results, Run, declare, float32


def programs() -> Iterator[Program]:
    x, cube = float32([1, 2]), float32(range(1, 9)).reshape(2, 2, 2)
    yield _legacy("elementwise_add", "float32", {"X": cube, "Y": 10 * x}, axis=1)
    yield _legacy("elementwise_max", "float32", {"X": cube, "Y": float32([3, 5])}, axis=1)
    integers = {"X": np.array([7, -7], "int32"), "Y": np.array([2, 2], "int32")}
    yield _legacy("elementwise_div", "int32", integers, axis=-1)
    yield _legacy("mean", "float32", {"X": x})
    yield _legacy("shape", "int32", {"Input": x})
    yield _legacy("relu", "float32", {"X": x - 1.5}, use_mkldnn=True)
    for alpha in (float(np.float32(0.1)), 0.1):
        script = partial(legacy_op, "leaky_relu", "float64", {"X": -np.ones(1)}, {"alpha": alpha})
        yield Program(f"legacy `leaky_relu` of a float64 -1, with `{alpha=}`", script, [[-alpha]])
    for dtype, code, text in (("float64", 6, "0.9"), ("int64", 3, "16777217")):
        what = f"legacy `fill_constant` of {dtype}, with `value={text}, str_value={text!r}`"
        attrs = {"shape": [1], "dtype": code, "value": float(text), "str_value": text}
        script = partial(legacy_op, "fill_constant", dtype, {}, attrs)
        yield Program(what, script, [np.array([float(text)], dtype)], "ignores `str_value`")
    what = "the op `pool2d`, adaptive and max, from [1, 2, 3, 4, 5] to 2 elements"
    yield Program(what, adaptive_max_pool, [float32([[[[3, 5]]]])])


def _legacy(op: str, dtype: str, inputs: dict[str, Array], **attrs: object) -> Program:
    return Program(f"legacy `{op}` with {attrs}", partial(legacy_op, op, dtype, inputs, attrs))


def legacy_op(
    op: str,
    dtype: str,
    inputs: dict[str, Array],
    attrs: dict[str, object],
    paddle: Paddle,
    run: Run,
) -> Results:
    """Where PIR is the default, the op is built in the legacy IR, translated and run in PIR."""
    with paddle.pir_utils.OldIrGuard() if _is_pir(paddle) else nullcontext():
        legacy = paddle.static.Program()
        with paddle.static.program_guard(legacy, paddle.static.Program()):
            slots = {slot: declare(paddle, slot, array) for slot, array in inputs.items()}
            block = legacy.global_block()
            out = block.create_var(name="out", dtype=dtype)
            block.append_op(type=op, inputs=slots, outputs={"Out": out}, attrs=attrs)
    if not _is_pir(paddle):
        return run(["out"], legacy, **inputs)
    program, values = paddle.pir.translate_to_pir_with_param_map(legacy.desc)
    return run([values["out"][-1]], program, **inputs)


def adaptive_max_pool(paddle: Paddle, run: Run) -> Results:
    image = float32([[[[1, 2, 3, 4, 5]]]])
    if not _is_pir(paddle):
        attrs = {"ksize": [1, 2], "pooling_type": "max", "adaptive": True}
        return legacy_op("pool2d", "float32", {"X": image}, attrs, paddle, run)
    x, window = declare(paddle, "x", image), ([1, 2], [1, 1], [0, 0], False, True)
    return run([paddle._C_ops.pool2d(x, *window, "NCHW", "max", False, True, "EXPLICIT")], x=image)


def _is_pir(paddle: Paddle) -> bool:
    return isinstance(paddle.static.Program(), paddle.pir.Program)
