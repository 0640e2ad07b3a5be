"""A script that grows a line at a time. Paddle runs each line, and so decides which may stay."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from tools.conversions.scripts import FEEDS, Array, Eager, Size, values

T = TypeVar("T")

FLOATS = ("float32",) * 14 + ("float64",) * 3 + ("float16",)
INTEGERS = ("int64", "int32") * 5 + ("int16", "int8", "uint8")
NUMBERS = FLOATS * 2 + INTEGERS
ANY = NUMBERS + ("bool",) * 4

_PASSED_AS = {"int16": "int32"}
"""The predictor's Python interface can neither take nor return int16."""
_MOST_ELEMENTS = 20_000
_LARGEST = 1e6
_NUDGES = (0, 1, -1)
_SWAY = {"float16": 4e-3, "float32": 2e-5, "float64": 2e-11}
"""How far the nudges may move a result: a fifth or so of what a conversion is allowed."""


class Unfit(Exception):
    """A line that cannot be part of a fair trial."""


@dataclass(frozen=True)
class Tensor:
    name: str
    dtype: str
    sizes: tuple[Size, ...]

    def __str__(self) -> str:
        return self.name

    @property
    def rank(self) -> int:
        return len(self.sizes)

    def least(self, axis: int) -> int:
        return int(np.min(self.sizes[axis]))

    def fixed(self, axis: int) -> int:
        if not isinstance(size := self.sizes[axis], int):
            raise Unfit("the size is open")
        return size


class Draft:
    """Beside each feed run two copies, in which rounded results are nudged up and down. A line
    that magnifies the nudges is dropped, since two right implementations could differ on it."""

    def __init__(self, seed: str, is_legacy: bool) -> None:
        self.random, self.is_legacy = random.Random(seed), is_legacy
        self.lines: list[str] = []
        self.tensors: list[Tensor] = []
        self._runs = [(Eager(feed), nudge) for nudge in _NUDGES for feed in FEEDS]
        self._subject: Tensor | None = None

    def one(self, *choices: T) -> T:
        return self.random.choice(choices)

    def size(self, *choices: Size) -> Size:
        return self.random.choice(choices)

    def chance(self, probability: float = 0.5) -> bool:
        return self.random.random() < probability

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def axis(self, rank: int) -> int:
        return self.between(-rank, rank - 1) if rank else self.one(0, -1)

    def axes(self, rank: int) -> list[int]:
        chosen = self.random.sample(range(rank), self.between(1, rank))
        return [axis - self.one(0, rank) for axis in chosen]

    def number(self, dtype: str = "float32") -> float:
        if "float" not in dtype:
            return self.one(-3, -1, 0, 1, 2, 5)
        return self.one(-2.5, -1.0, -0.3, 0.0, 1e-9, 0.1, 1 / 3, 0.5, 0.7, 1.0, 2.0, 6.0)

    def scalar(self, value: float, dtype: str = "int64", ranks: Sequence[int] = (0, 1)) -> str:
        """An attribute: mostly a number, but also a constant tensor, or an input."""
        if self.chance(0.75):
            return repr(value)
        shape = [1] * self.one(*ranks)
        if self.chance(0.7):
            return f"paddle.full({shape}, {value!r}, {dtype!r})"
        return str(self.data(dtype, shape, low=value, high=value))

    def integers(self, numbers: Sequence[int]) -> str:
        """An attribute: a list, a list with tensors in it, or a tensor."""
        dtype = self.one("int32", "int64")
        if self.chance(0.7):
            return repr(list(numbers))
        if self.chance():
            return f"[{', '.join(self.scalar(number, dtype) for number in numbers)}]"
        return f"paddle.assign(np.array({list(numbers)}, {dtype!r}))"

    def weight(self, dtype: str, sizes: Sequence[Size], **bounds: float) -> str:
        """Mostly a parameter, if the sizes allow it."""
        if "float" in dtype and all(isinstance(size, int) for size in sizes) and self.chance(0.9):
            return self.call("weight", dtype, sizes, **bounds)
        return str(self.data(dtype, sizes, **bounds))

    def data(self, dtype: str, sizes: Sequence[Size], **bounds: float) -> Tensor:
        fed = self.call("data", _PASSED_AS.get(dtype, dtype), sizes, **bounds)
        cast = f".astype({dtype!r})" if dtype in _PASSED_AS else ""
        return self.add(fed + cast, rounds=False, letter="x")[0]

    def call(self, function: str, dtype: str, sizes: Sequence[Size], **bounds: float) -> str:
        keywords = [f"{k}={v!r}" for k, v in {**bounds, "seed": self.between(0, 99)}.items()]
        return f"{function}({', '.join([repr(dtype), *map(repr, sizes), *keywords])})"

    def tensor(self, dtypes: Sequence[str] = ANY, ranks: Sequence[int] = range(7)) -> Tensor:
        """An operand: most often the latest result that will do, and otherwise a new input."""
        known = [self._subject] if self._subject else self.tensors
        fit = [x for x in known if x.dtype in dtypes and x.rank in ranks]
        fit = [x for x in fit if all(x.least(axis) for axis in range(x.rank))]
        if self._subject and not fit:
            raise Unfit("the step does not take that tensor")
        if fit and (self._subject or self.chance(0.9)):
            results = [x for x in fit if x.name.startswith("v")] or fit
            return results[-1] if self.chance(0.6) else self.one(*fit)
        rank = self.one(*(rank for rank in (0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 5) if rank in ranks))
        sizes = [self._input_size(axis, rank) for axis in range(rank)]
        return self.data(self.one(*dtypes), sizes)

    def _input_size(self, axis: int, rank: int) -> Size:
        if rank > 3 and axis == 0:
            return self.size(1, 2, (1, 2), (2, 1), (2, 3))
        if rank > 3 and axis == 1:
            return self.one(1, 2, 3, 4, 4, 8)
        size = self.one(1, 2, 3, 4, 4, 5, 6, 8, 10)
        return (size, size + self.one(1, 2, 5, 10)) if self.chance(0.4) else size

    @contextmanager
    def about(self, subject: Tensor | None) -> Iterator[None]:
        """Within it, `tensor` gives only this one."""
        outer, self._subject = self._subject, subject
        try:
            yield
        finally:
            self._subject = outer

    def applied(self, step: Callable[["Draft"], str], like: Tensor, operand: str) -> str:
        """The step's expression, for an operand that is itself an expression."""
        with self.about(replace(like, name=operand)):
            return step(self)

    def add(self, expression: str, rounds: bool, letter: str = "v") -> list[Tensor]:
        code = compile(expression, "<script>", "eval")
        runs: list[list[Array]] = []
        for run, _ in self._runs:
            result = eval(code, run.names)
            runs.append(
                [y.numpy() for y in (result if type(result) in (list, tuple) else [result])]
            )
        for at, arrays in enumerate(runs):
            for array, plain in zip(arrays, runs[at % len(FEEDS)], strict=True):
                _require_steady(array, plain)

        first = sum(x.name.startswith(letter) for x in self.tensors)
        made = [
            Tensor(f"{letter}{first + at}", a.dtype.name, _sizes(a.shape, b.shape))
            for at, (a, b) in enumerate(zip(runs[0], runs[1], strict=True))
        ]
        for (run, nudge), arrays in zip(self._runs, runs, strict=True):
            for x, array in zip(made, arrays, strict=True):
                run.names[x.name] = run.paddle.to_tensor(_nudged(array, nudge * rounds, x.name))
        targets = ", ".join(map(str, made))
        is_list = type(result) in (list, tuple)
        self.lines.append(f"{f'[{targets}]' if is_list else targets} = {expression}")
        self.tensors += made
        return made

    def attempt(self, step: Callable[["Draft"], str], rounds: bool) -> Tensor | None:
        """Adds the step's lines and gives its result, or leaves the draft as it was."""
        lines, tensors = len(self.lines), len(self.tensors)
        try:
            return self.add(step(self), rounds)[0]
        except Exception:  # Paddle refuses with errors of every class
            for x in self.tensors[tensors:]:
                for run, _ in self._runs:
                    del run.names[x.name]
            del self.lines[lines:], self.tensors[tensors:]
            return None

    def script(self) -> str:
        """Its outputs are the results that nothing uses, and a few others."""
        results = [x for x in self.tensors if x.name.startswith("v")]
        outputs = [
            f"{y}.astype({_PASSED_AS[y.dtype]!r})" if y.dtype in _PASSED_AS else y.name
            for y in results
            if not _is_used(y.name, self.lines) or self.chance(0.1)
        ]
        lines = [*self.lines, f"outputs = [{', '.join(outputs)}]"]
        idle = [x.name for x in self.tensors if not _is_used(x.name, lines)]
        return "\n".join(line for line in lines if line.partition(" = ")[0] not in idle)


def _is_used(name: str, lines: Sequence[str]) -> bool:
    return any(re.search(rf"\b{name}\b", line.partition(" = ")[2]) for line in lines)


def _sizes(first: Sequence[int], second: Sequence[int]) -> tuple[Size, ...]:
    return tuple(a if a == b else (a, b) for a, b in zip(first, second, strict=True))


def _largest(array: Array) -> float:
    return float(np.abs(array.astype("float64")).max(initial=0))


def _nudged(array: Array, direction: int, name: str) -> Array:
    if not direction or array.dtype.kind != "f":
        return array
    noise = values("float64", array.shape, 0, name, 0.5, 1.5)
    signs = np.where(values("bool", array.shape, 0, name), direction, -direction)
    ulp = float(np.finfo(array.dtype).eps) * _largest(array)
    return np.asarray(array + ulp * noise * signs).astype(array.dtype)


def _require_steady(array: Array, plain: Array) -> None:
    if array.size > _MOST_ELEMENTS or not _largest(array) < _LARGEST:
        raise Unfit("it is too large, or not finite")
    sway = _SWAY.get(array.dtype.name, 0) * _largest(plain)
    if array.shape != plain.shape or _largest(array.astype("float64") - plain) > sway:
        raise Unfit("rounding decides it")
