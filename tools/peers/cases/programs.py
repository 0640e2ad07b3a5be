"""Gradients' options, parameters, open dimensions, and legacy ops appended by hand."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tools.peers.case import Array, Case, counting, declare, forward, fresh_programs, sample, tensor
from tools.peers.outcome import Outcome, describe

X, Y = tensor([1, 2]), tensor([3, 5])


def cases() -> Iterator[Case]:
    for script in (
        stop_gradient,
        no_grad_set,
        unreached_input,
        two_targets,
        append_backward,
        open_dimensions,
        default_initializers,
        fc_flattens,
        assign_to_output,
        unknown_feed_name,
        fetched_parameter,
    ):
        yield Case(script.__name__.replace("_", " "), script)
    for activation in ("relu", "leaky_relu"):
        call = (
            f"paddle.static.nn.fc(x, 1, 1, paddle.nn.initializer.Constant(1), None, {activation!r})"
        )
        yield forward(f"fc with {activation}", call, x=tensor([[-1]]))
    axis = {"X": counting((2, 2, 2)), "Y": tensor([10, 20])}
    yield _legacy_op("legacy axis", "elementwise_add", axis, "float32", axis=1)
    yield _legacy_op(
        "legacy axis of maximum", "elementwise_max", axis | {"Y": Y}, "float32", axis=1
    )
    integers = {"X": tensor([7, -7], "int32"), "Y": tensor([2, 2], "int32")}
    yield _legacy_op("legacy integer division", "elementwise_div", integers, "int32", axis=-1)
    yield _legacy_op("legacy mean", "mean", {"X": X}, "float32")
    yield _legacy_op("legacy shape", "shape", {"Input": X}, "int32")
    yield _legacy_op("legacy use_mkldnn", "relu", {"X": X - 1.5}, "float32", use_mkldnn=True)
    wide = {"X": tensor([-1], "float64")}
    for dtype in ("float32", "float64"):
        alpha = float(tensor(0.1, dtype))
        case = _legacy_op(f"legacy {dtype} attribute", "leaky_relu", wide, "float64", alpha=alpha)
        yield case.gives([-alpha])
    for dtype, code, text in (("float64", 6, "0.9"), ("int64", 3, "16777217")):
        fill = {"shape": [1], "dtype": code, "value": float(text), "str_value": text}
        case = _legacy_op(f"legacy str_value {dtype}", "fill_constant", {}, dtype, **fill)
        yield case.gives(tensor([float(text)], dtype))


def stop_gradient(paddle: Any) -> list[Any]:
    with fresh_programs(paddle) as run:
        x = declare(paddle, "x", X)
        square = x * x
        square.stop_gradient = True
        return run(paddle.static.gradients([square * x], [x]), x=X)


def no_grad_set(paddle: Any) -> list[Any]:
    with fresh_programs(paddle) as run:
        x = declare(paddle, "x", X)
        square = x * x
        return run(paddle.static.gradients([square * x], [x], no_grad_set=[square]), x=X)


def unreached_input(paddle: Any) -> list[Any]:
    with fresh_programs(paddle) as run:
        x, y = declare(paddle, "x", X), declare(paddle, "y", Y)
        return run(paddle.static.gradients([x * x], [x, y]), x=X, y=Y)


def two_targets(paddle: Any) -> list[Any]:
    with fresh_programs(paddle) as run:
        x, y = declare(paddle, "x", X), paddle.static.data("y", [2])
        return run(paddle.static.gradients([x * x, 3 * x], [x], [y, None]), x=X, y=Y)


def append_backward(paddle: Any) -> list[Any]:
    with fresh_programs(paddle) as run:
        start = paddle.nn.initializer.Constant(1.5)
        weight = paddle.static.create_parameter([2], "float32", default_initializer=start)
        loss = paddle.mean(weight * weight * paddle.static.data("x", [2]))
        [(parameter, gradient)] = paddle.static.append_backward(loss)
        return run([loss, parameter, gradient], x=X)


def open_dimensions(paddle: Any) -> list[Any]:
    with fresh_programs(paddle) as run:
        x = paddle.static.data("x", [-1, 2])
        x.stop_gradient = False
        y = paddle.unsqueeze(x * paddle.mean(x, 0), 1)
        fetches = [y, *paddle.static.gradients([y], [x])]
        return [list(y.shape), *run(fetches, x=sample((1, 2))), *run(fetches, x=sample((4, 2)))]


def default_initializers(paddle: Any) -> list[Any]:
    with fresh_programs(paddle) as run:
        weight = paddle.static.create_parameter([200, 400], "float32")
        bias = paddle.static.create_parameter([2], "float32", is_bias=True)
        drawn, zeros = run([weight * 1, bias * 1])
    return [np.round([drawn.min(), drawn.max()], 3), zeros]


def fc_flattens(paddle: Any) -> list[Any]:
    with fresh_programs(paddle) as run:
        x, half = declare(paddle, "x", sample((2, 3, 2))), paddle.nn.initializer.Constant(0.5)
        layers = [paddle.static.nn.fc(x, 2, dims, half, half) for dims in (1, 2, -1)]
        return run(layers, x=sample((2, 3, 2)))


def assign_to_output(paddle: Any) -> list[Any]:
    with fresh_programs(paddle) as run:
        x = paddle.static.data("x", [2])
        target = x * 2
        before = target + 1
        paddle.assign(x * 10, target)
        return run([before, target + 1], x=X)


def unknown_feed_name(paddle: Any) -> list[Any]:
    with fresh_programs(paddle) as run, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        [out] = run([paddle.static.data("x", [2]) * 2], x=X, stray=Y)
    return [out, any("stray" in str(warning.message) for warning in caught)]


def fetched_parameter(paddle: Any) -> list[Any]:
    with fresh_programs(paddle) as run:
        start = paddle.nn.initializer.Constant(1.0)
        weight = paddle.static.create_parameter([1], "float32", default_initializer=start)
        loss = paddle.sum(weight)
        paddle.optimizer.SGD(0.25).minimize(loss)
        return run([loss, weight])


def _legacy_op(
    name: str, op: str, inputs: Mapping[str, Array], dtype: str, /, **attrs: Any
) -> Case:
    """Where PIR is the default, the op is built in the legacy IR, translated and run in PIR."""

    def build(paddle: Any) -> Any:
        program = paddle.static.Program()
        with paddle.static.program_guard(program, paddle.static.Program()):
            slots = {slot: declare(paddle, slot, array) for slot, array in inputs.items()}
            out = program.global_block().create_var(name="out", dtype=dtype)
            program.global_block().append_op(
                type=op, inputs=slots, outputs={"Out": out}, attrs=attrs
            )
        return program

    def script(paddle: Any) -> list[Any]:
        with fresh_programs(paddle) as run:
            if not isinstance(paddle.static.Program(), paddle.pir.Program):
                return run(["out"], build(paddle), **inputs)
            with paddle.pir_utils.OldIrGuard():
                legacy = build(paddle)
            program, values = paddle.pir.translate_to_pir_with_param_map(legacy.desc)
            return run([values["out"][-1]], program, **inputs)

    given = [f"{slot} = {describe(Outcome.of(array))}" for slot, array in inputs.items()]
    given += [f"{key} = {value!r}" for key, value in attrs.items()]
    return Case(name, script, ", ".join([f"legacy `{op}`", *given]))
