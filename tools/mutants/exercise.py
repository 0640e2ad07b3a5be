"""One call of an op, taken through both IRs, their gradients and both translators."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np

import minigraph as paddle
from minigraph import pir, static
from minigraph.core.array_types import ArrayDType
from minigraph.core.dtypes import as_dtype
from minigraph.ir import legacy
from minigraph.ir.common.definition import as_tuple
from minigraph.ir.common.operand import Operand, operands_in
from minigraph.ir.context import current_builder
from minigraph.ir.legacy import LegacyOp
from minigraph.tensor import array_length, array_read, create_array, tensor_array_to_tensor
from tools.mutants.arrays import Array
from tools.mutants.seeds import BUILT_BY
from tools.mutants.seeds.data import Arguments, Data

_REFUSALS = (TypeError, ValueError, IndexError, ZeroDivisionError, NotImplementedError)


def exercise(op: LegacyOp, call: Arguments) -> None:
    """Goes as far as the op accepts the call. What it computes is for a spy to see."""
    with suppress(*_REFUSALS):
        _exercise(op, call)


def _exercise(op: LegacyOp, call: Arguments) -> None:
    program, feed = legacy.Program(), _Feed()
    with static.program_guard(program, legacy.Program()):
        arguments = {name: feed.declared(value) for name, value in call.items()}
        build = BUILT_BY.get(op.name) or partial(legacy.Builder(program.global_block()), op)
        returned = as_tuple(build(**arguments))
        results = {
            name: [_readable(result) for result in operands_in(held)]
            for name, held in zip(op.outputs, returned, strict=True)
        }
    feed.run([result for held in results.values() for result in held])

    wanted = op.grad_op.signature.parameters if op.grad_op else [op.outputs[0] + op.grad_suffix]
    targets = [r for name, held in results.items() if name + op.grad_suffix in wanted for r in held]
    targets = [target for target in targets if target.dtype.is_inexact]
    inputs = list(feed.inexact)
    with suppress(*_REFUSALS):  # an op that is not ported still has its legacy gradient
        in_pir, translated = pir.translate(program)
        values = dict[Operand, Operand](translated.items())
        pir.translate_to_legacy(in_pir)
        feed.run([values[r] for held in results.values() for r in held if r in values])
        if op.differentiable:
            feed.differentiate([values[t] for t in targets], [values[x] for x in inputs])
            pir.translate_to_legacy(in_pir)
    if op.differentiable:
        feed.differentiate(targets, inputs)
        pir.translate(program)


def _readable(result: Operand) -> Operand:
    if not isinstance(result.dtype, ArrayDType):
        return result
    if result.dtype.is_blank:
        length: Operand = array_length(result)
        return length
    if isinstance(result.dtype.element, ArrayDType):
        return _readable(array_read(result, _index(0)))
    whole: Operand = tensor_array_to_tensor(result, 0, use_stack=True)[0]
    return whole


def _index(position: int) -> Operand:
    index: Operand = paddle.full([1], position, "int64")
    return index


class _Feed:
    def __init__(self) -> None:
        self.arrays: dict[str, Array] = {}
        self.inexact: list[Operand] = []
        self._rng = np.random.default_rng(0)

    def declared(self, value: object) -> object:
        if isinstance(value, list):
            return list(map(self.declared, value))
        if not isinstance(value, Data):
            return value
        held = self._tensor(value)
        for length in value.written:
            array = create_array(held.dtype)
            for position in range(length):
                array = current_builder()("write_to_array", held, _index(position), array)
            held = array
        return held

    def _tensor(self, data: Data) -> Operand:
        dtype, name = as_dtype(data.dtype), f"fed{len(self.arrays)}"
        low, high = (0.2, 0.9) if dtype.is_inexact else (1, 4)
        values = self._rng.uniform(low, high, data.shape) if data.fill is None else data.fill
        self.arrays[name] = np.resize(values, data.shape).astype(dtype.numpy)
        tensor: Operand = static.data(name, data.shape, dtype)
        self.inexact += [tensor] * dtype.is_inexact
        return tensor

    def run(self, fetches: Sequence[Operand]) -> list[Array]:
        if not fetches:
            return []
        program = fetches[0].program
        feed = {v.name: self.arrays[v.name] for v in program.list_vars() if v.is_data}
        return static.Executor("cpu").run(program, feed, list(fetches), scope=static.Scope())

    def differentiate(self, targets: list[Operand], inputs: list[Operand]) -> None:
        """The targets' gradients are fed, since filling them would call kernels of other ops."""
        if not targets:
            return
        for tensor in inputs:
            tensor.stop_gradient = False
        program = targets[0].program
        with static.program_guard(program, type(program)()):
            weights = [self._tensor(Data(x.shape, x.dtype.name)) for x in self.run(targets)]
            gradients = static.gradients(targets, inputs, weights)
        self.run([gradient for gradient in gradients if gradient is not None])
