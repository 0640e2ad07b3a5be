"""Passes on printed IR, and the parts of scans."""

import numpy as np
from hypothesis import strategies

import minigraph as paddle
from minigraph import static
from minigraph.core import dtypes
from minigraph.testing import OpConfig, PassAutoScanTest


def data(name, shape, dtype="float32"):
    return f'pd_op.data() {{name="{name}", shape={shape}, dtype={dtype}}}'


def weight(name, shape, dtype="float32"):
    attributes = f'parameter_name="{name}", shape={shape}, dtype={dtype}, is_parameter=true'
    return f"builtin.parameter() {{{attributes}}}"


def applied(text, passes, fetch=(), **arrays):
    """The passes' result for the last op's first value and `fetch`, whose numbers must hold."""
    program, scope, feed = paddle.pir.parse(text), static.Scope(), {}
    rng = np.random.default_rng(0)
    for value in program.list_vars():
        low = 0.5 if value.name == "variance" else -2
        shape = [2 if dim == -1 else dim for dim in value.shape]
        array = np.asarray(arrays.get(value.name, rng.uniform(low, 2, shape)), value.dtype.numpy)
        (feed if value.is_data else scope.arrays)[value.name] = array
    last = next(op for op in reversed(program.global_block().ops) if op.num_results())
    fetches = [last.result(0), *fetch]
    result = paddle.passes.apply(program, fetches, passes, scope)

    def outputs(program, fetches):
        own = static.Scope()
        own.arrays.update(scope.arrays)
        return static.Executor().run(program, feed, fetches, scope=own)

    for after, before in zip(outputs(*result[:2]), outputs(program, fetches), strict=True):
        tolerance = 1e-5 if dtypes.as_dtype(before.dtype).is_inexact else 0
        np.testing.assert_allclose(after, before, tolerance, tolerance, strict=True)
    return result


def assert_becomes(before, passes, after, fetch=()):
    assert str(applied(before, passes, fetch).program) == str(paddle.pir.parse(after))


def assert_left_alone(text, name, reason, fetch=(), **arrays):
    result = applied(text, [name], fetch, **arrays)
    assert str(result.program) == str(paddle.pir.parse(text))
    assert [miss.reason for miss in result.reports[0].near_misses] == [reason]


def op(type, output, slot="Out", /, **arguments):
    """Capitalised keywords are input slots."""
    inputs = {key: [name] for key, name in arguments.items() if key[0].isupper()}
    attrs = {key: value for key, value in arguments.items() if key not in inputs}
    return OpConfig(type, inputs, {slot: [output]}, attrs)


def rarely(draw, usual, *others):
    """So that a program with many choices is often one that fuses."""
    return draw(strategies.sampled_from([usual] * (3 * len(others) + 2) + list(others)))


class Scan(PassAutoScanTest):
    """Each program carries the ops that it should have afterwards, or None for its own."""

    def sample_predictor_configs(self, program_config):
        ops = program_config.expected or [op.type for op in program_config.ops]
        yield self.create_inference_config(), ops, (1e-5, 1e-5)
