"""Running a Python expression as a program, in Paddle or in minigraph. It imports neither.

An expression sees `paddle`, `F`, `np`, `nan`, `inf`, `dtype`, its inputs as fed tensors, and:

    float32([1, 2])     a fed tensor, and likewise for each dtype; `bool_` for bool.
                        With `is_open=True`, its sizes are declared open
    counting(2, 3)      the array [[1, 2, 3], [4, 5, 6]]
    data([-1, 3])       a tensor that is not fed
    legacy_op("relu", X=x)  a legacy op's output, or those in `outputs="Y Mean"`. A tensor goes in
                        a slot, unless it is in `attrs`. Paddle 3 runs it through its translator.
                        A slot that is named twice holds two outputs, and `MeanOut=Mean` is in place
    grad(y)             each inexact fed tensor's gradient, where y's elements weigh 1, 2, 3...
                        If y is several results, so do those of each inexact one

bfloat16 goes in as its bits, in uint16.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple

import numpy as np

Framework = Any
"""The module `paddle` or `minigraph`."""
Array = Any

_DTYPES = "bool_ uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128"


def tensor(values: object, dtype: str = "float32") -> Array:
    if dtype != "bfloat16":
        return np.asarray(values).astype(dtype)
    bits = np.asarray(values, np.float32).view(np.uint32).astype(np.uint64)
    nearest_even = (bits + 0x7FFF + (bits // 2**16) % 2) // 2**16
    return np.asarray(nearest_even).astype(np.uint16)


def counting(*shape: int, dtype: str = "float32") -> Array:
    """1, 2, 3 and so on: all distinct, and summed without rounding."""
    return tensor(np.arange(1, math.prod(shape) + 1).reshape(shape), dtype)


@contextmanager
def fresh_programs(paddle: Framework, place: object = None) -> Iterator[Callable[..., list[Array]]]:
    """Yields `run(fetches, **feed)` for a new main program, whose startup it runs once."""
    static = paddle.static
    main, startup = static.Program(), static.Program()
    executor = static.Executor(place or paddle.CPUPlace())
    pending = [startup]

    def run(fetches: Sequence[object], program: object = main, /, **feed: Array) -> list[Array]:
        if pending:
            executor.run(pending.pop())
        present = [fetch for fetch in fetches if fetch is not None]
        arrays = iter(executor.run(program, feed=feed, fetch_list=present))
        return [None if fetch is None else next(arrays) for fetch in fetches]

    with (
        static.scope_guard(static.Scope()),
        static.program_guard(main, startup),
        paddle.utils.unique_name.guard(),
    ):
        yield run


def declare(paddle: Framework, name: str, like: Array, is_open: bool = False) -> Any:
    fed = paddle.static.data(name, [-1] * like.ndim if is_open else like.shape, like.dtype.name)
    fed.stop_gradient = not (like.dtype.kind in "fc" or like.dtype == np.uint16)
    return fed


@contextmanager
def _in_legacy_ir(paddle: Framework) -> Iterator[None]:
    if not isinstance(paddle.static.Program(), paddle.pir.Program):
        yield
        return
    with paddle.pir_utils.OldIrGuard():
        if paddle.__name__ == "paddle":
            paddle.set_flags({"FLAGS_enable_pir_in_executor": True})
        yield


def _legacy_op(
    paddle: Framework,
    op_type: str,
    outputs: str = "Out",
    attrs: Mapping[str, object] = {},
    **arguments: object,
) -> object:
    def is_a_slot(value: object) -> bool:
        return hasattr(value[0] if isinstance(value, list) and value else value, "stop_gradient")

    block = paddle.static.default_main_program().global_block()
    labels, _, sources = zip(*(word.partition("=") for word in outputs.split()), strict=True)
    results = [
        arguments[source] if source else block.create_var(name=paddle.utils.unique_name.generate(n))
        for n, source in zip(labels, sources, strict=True)
    ]
    by_slot = {slot: [x for n, x in enumerate(results) if labels[n] == slot] for slot in labels}
    slots = {name: value for name, value in arguments.items() if is_a_slot(value)}
    constants = {name: value for name, value in arguments.items() if name not in slots}
    block.append_op(type=op_type, inputs=slots, outputs=by_slot, attrs={**constants, **attrs})
    return results if len(results) > 1 else results[0]


def _several(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


class _Gradient(NamedTuple):
    target: Any
    weights: object = None

    def weights_of(self, results: Sequence[Array]) -> dict[int, Array]:
        """By the result's position. Among several results, indices and the like have none."""
        if len(results) > 1 and self.weights is not None:
            raise TypeError("grad takes weights only for a single result")
        weights = {}
        for at, result in enumerate(results):
            dtype = "bfloat16" if result.dtype == np.uint16 else result.dtype.name
            if self.weights is not None:
                weights[at] = tensor(self.weights, dtype)
            elif len(results) == 1 or "float" in dtype or "complex" in dtype:
                weights[at] = counting(*result.shape, dtype=dtype)
        return weights


class Expression:
    def __init__(
        self,
        source: str,
        inputs: Mapping[str, Array],
        dtype: str,
        is_open: bool = False,
        names: Mapping[str, object] = {},
    ) -> None:
        self.source, self.inputs, self.dtype, self.is_open = source, inputs, dtype, is_open
        self.names = names

    def build(self, paddle: Framework) -> tuple[Any, dict[str, Array], list[Any]]:
        """In the default programs: its value, its feed, and the fed tensors."""
        feed: dict[str, Array] = {}
        tensors = []

        def fed(name: str, array: Array, is_open: bool = False) -> object:
            feed[name] = array
            tensors.append(declare(paddle, name, array, is_open or self.is_open))
            return tensors[-1]

        def literal(dtype: str, values: object, is_open: bool = False) -> object:
            return fed(f"fed_{len(feed)}", tensor(values, dtype), is_open)

        def data(shape: list[int], dtype: str = self.dtype) -> object:
            return paddle.static.data(paddle.utils.unique_name.generate("data"), shape, dtype)

        names = {name: partial(literal, name.rstrip("_")) for name in _DTYPES.split()} | {
            "paddle": paddle,
            "F": paddle.nn.functional,
            "np": np,
            "dtype": self.dtype,
            "nan": np.nan,
            "inf": np.inf,
            "counting": counting,
            "data": data,
            "grad": _Gradient,
            "legacy_op": partial(_legacy_op, paddle),
            **self.names,
            **{name: fed(name, array) for name, array in self.inputs.items()},
        }
        return eval(self.source, names), feed, tensors

    def run(self, paddle: Framework, place: object = None) -> tuple[list[Any], list[Array]]:
        """Its tensors, and their values. Both have None for a gradient that does not exist."""
        with _in_legacy_ir(paddle) if "legacy_op(" in self.source else nullcontext():
            return self._run(paddle, place)

    def _run(self, paddle: Framework, place: object) -> tuple[list[Any], list[Array]]:
        paddle.seed(1)
        with fresh_programs(paddle, place) as run:
            value, feed, _ = self.build(paddle)
            if not isinstance(value, _Gradient):
                return _several(value), run(_several(value), **feed)
            weights = value.weights_of(run(_several(value.target), **feed))
        with fresh_programs(paddle, place) as run:
            value, feed, tensors = self.build(paddle)
            targets, seeds = [_several(value.target)[at] for at in weights], list[object]()
            for target, array in zip(targets, weights.values(), strict=True):
                feed[name := f"weights_{len(seeds)}"] = array
                seeds.append(paddle.static.data(name, target.shape, array.dtype.name))
            wanted = [fed for fed in tensors if not fed.stop_gradient]
            gradients = paddle.static.gradients(targets, wanted, seeds)
            return gradients, run([*targets, *gradients], **feed)[len(targets) :]


def evaluate(
    source: str, inputs: Mapping[str, Array], dtype: str, paddle: Framework
) -> list[Array]:
    return Expression(source, inputs, dtype).run(paddle)[1]


def run_script(script: Callable[..., Sequence[object]], paddle: Framework) -> Sequence[object]:
    """`script(paddle, run)`, in programs of its own."""
    paddle.seed(1)
    with fresh_programs(paddle) as run:
        return script(paddle, run)
