"""A case is a script that takes the framework as its argument, and so imports none."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tools.peers.outcome import Outcome, describe

Array = NDArray[Any]
Script = Callable[[Any], Sequence[object]]


@dataclass(frozen=True)
class Case:
    name: str
    script: Script
    source: str = ""
    """The call and its inputs, for a reader."""
    ulps: int | None = None
    """In place of the usual `PEER_ULPS`. A float32 scalar is some 10**8 ulps off in float64."""
    right: Outcome | None = None
    """The answer by NumPy or by hand, for a case in which Paddle 3.3.1 cannot supply it."""

    def run(self, paddle: Any) -> Outcome:
        paddle.seed(1)
        try:
            return Outcome.of(*self.script(paddle))
        except Exception as error:
            return Outcome(failure=_kind(error))

    def gives(self, *results: object) -> "Case":
        return replace(self, right=Outcome.of(*results))

    def raises(self, error: type[Exception]) -> "Case":
        return replace(self, right=Outcome(failure=error.__name__))


@contextmanager
def fresh_programs(paddle: Any) -> Iterator[Callable[..., list[Any]]]:
    """Yields `run(fetches, **feed)` for a new main program, whose startup it runs once."""
    static = paddle.static
    main, startup = static.Program(), static.Program()
    executor = static.Executor(paddle.CPUPlace())
    pending = [startup]

    def run(fetches: Sequence[Any], program: Any = main, **feed: Array) -> list[Any]:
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


def declare(paddle: Any, name: str, like: Array) -> Any:
    tensor = paddle.static.data(name, like.shape, like.dtype.name)
    tensor.stop_gradient = not _is_inexact(like)
    return tensor


def last_result(paddle: Any, program: Any) -> Any:
    """What to fetch from a clone, since Paddle's PIR values have no names to find them by."""
    op = program.global_block().ops[-1]
    return op.result(0) if isinstance(program, paddle.pir.Program) else op.output("Out")[0]


def forward(name: str, expression: str, **inputs: Array) -> Case:
    """The value of a Python expression, which sees `paddle`, `F`, `np` and the inputs, fed."""
    return Case(
        name, lambda paddle: _outputs(paddle, expression, inputs), _source(expression, inputs)
    )


def backward(name: str, expression: str, **inputs: Array) -> Case:
    """The gradient for each inexact input, when the result's elements weigh 1, 2, 3 and so on."""

    def script(paddle: Any) -> list[Any]:
        [result] = _outputs(paddle, expression, inputs)
        weights = counting(result.shape, "bfloat16" if result.dtype == np.uint16 else result.dtype)
        with fresh_programs(paddle) as run:
            tensors = {key: declare(paddle, key, array) for key, array in inputs.items()}
            target = _evaluate(paddle, expression, tensors)
            seed = paddle.static.data("weights", target.shape, weights.dtype.name)
            wanted = [tensors[key] for key, array in inputs.items() if _is_inexact(array)]
            gradients = paddle.static.gradients([target], wanted, [seed])
            return run([target, *gradients], **inputs, weights=weights)[1:]

    return Case(f"gradient of {name}", script, "gradient of " + _source(expression, inputs))


def both_ways(name: str, expression: str, **inputs: Array) -> list[Case]:
    return [forward(name, expression, **inputs), backward(name, expression, **inputs)]


def _outputs(paddle: Any, expression: str, inputs: Mapping[str, Array]) -> list[Any]:
    with fresh_programs(paddle) as run:
        tensors = {key: declare(paddle, key, array) for key, array in inputs.items()}
        result = _evaluate(paddle, expression, tensors)
        return run(result if isinstance(result, tuple) else [result], **inputs)


def _evaluate(paddle: Any, expression: str, tensors: Mapping[str, Any]) -> Any:
    return eval(expression, {"paddle": paddle, "F": paddle.nn.functional, "np": np, **tensors})


def _source(expression: str, inputs: Mapping[str, Array]) -> str:
    used = [key for key in inputs if re.search(rf"\b{key}\b", expression)]
    given = [f"{key} = {describe(Outcome.of(inputs[key]), most=4)}" for key in used]
    return ", ".join([f"`{expression}`", *given])


def _is_inexact(array: Array) -> bool:
    return array.dtype.kind in "fc" or array.dtype == np.uint16


def tensor(values: object, dtype: Any = "float32") -> Array:
    """An array. A bfloat16 one is its bits as uint16, which every framework here takes."""
    if str(dtype) != "bfloat16":
        return np.asarray(values).astype(dtype)
    bits = np.asarray(values, np.float32).view(np.uint32).astype(np.uint64)
    nearest_even = (bits + 0x7FFF + (bits // 2**16) % 2) // 2**16
    return np.asarray(nearest_even).astype(np.uint16)


def counting(shape: Sequence[int], dtype: Any = "float32") -> Array:
    return tensor(np.arange(1, math.prod(shape) + 1).reshape(shape), dtype)


def sample(shape: Sequence[int], dtype: str = "float32", seed: int = 0) -> Array:
    """Odd eighths of either sign: no zeros, and sums and products that are exact in any order."""
    real, imaginary = (2 * np.random.RandomState(seed).randint(-12, 12, (2, *shape)) + 1) / 8
    return tensor(real + 1j * imaginary if dtype.startswith("complex") else real, dtype)


def _kind(error: Exception) -> str:
    """minigraph's own classes count as the first built-in one that they derive from."""
    return next(c.__name__ for c in type(error).__mro__ if not c.__module__.startswith("minigraph"))
