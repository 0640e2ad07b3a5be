"""The two kinds of row. Each method returns a changed copy, so that rows can share a base."""

import copy
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, Self

import numpy as np

from minigraph.core.dtypes import DType, as_dtype
from minigraph.core.types import HostArray
from minigraph.ir.common.history import Difference
from minigraph.migration.inventory import difference_named

DTYPE = object()
"""As the value of an attribute: the row's dtype."""

Taken = bool | Literal["static", "open", "single", "half"]
"""Whether the engine gets the op, or the only sizes or precision for which it does."""


class Row:
    dtypes: tuple[str, ...] = ()
    error: type[Exception] | None = None
    match: str | None = None

    def __init__(self, label: str, arguments: dict[str, object]) -> None:
        self.label, self.arguments = label, arguments

    def _with(self, **changes: object) -> Self:
        row = copy.copy(self)
        vars(row).update(changes)
        return row

    def on(self, *dtypes: str | DType | Iterable[str | DType]) -> Self:
        """Run it once in each of these dtypes."""
        groups = ([each] if isinstance(each, str | DType) else each for each in dtypes)
        return self._with(dtypes=tuple(as_dtype(t).name for group in groups for t in group))

    def raises(self, error: type[Exception], match: str | None = None) -> Self:
        """Building or running it must fail, with a message in which this regex is found."""
        return self._with(error=error, match=match)

    @property
    def name(self) -> str:
        """For a test's method."""
        text = self.label or " ".join(f"{k} {_summary(v)}" for k, v in self.arguments.items())
        return re.sub(r"\W+", "_", text.replace("-", "m"), flags=re.ASCII).strip("_")[:80]


def _summary(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.tolist() if value.size < 4 else value.shape}"
    if isinstance(value, list):
        return " ".join(map(_summary, value))
    return "" if callable(value) or value is DTYPE else str(value)


class Case(Row):
    """The legacy op's slots and attributes, in its own spelling.

    A slot takes a shape as a tuple, numbers as a list, an array, or a function of the dtype; or a
    list of those, if it holds several tensors.
    """

    expected: tuple[object, ...] | dict[str, object] = ()
    meant: dict[str, object] | None = None
    given_gradients: dict[str, object] | None = None
    weights: object = None
    wanted: tuple[str, ...] | None = None
    checker: Callable[[list[HostArray]], object] | None = None
    python_api: Callable[..., object] | None = None
    tolerance: dict[str, object] | None = None
    has_fixed_sizes = False
    has_open_sizes = False
    in_onnx: Taken | None = None
    onnx_weights: tuple[str, ...] = ()
    onnx_output: str | None = None

    def __init__(self, label: str = "", /, **arguments: object) -> None:
        super().__init__(label, arguments)

    def gives(self, *outputs: object, **slots: object) -> Self:
        """These outputs, in order or by slot, in place of the table's reference."""
        return self._with(expected=slots or outputs)

    def means(self, **arguments: object) -> Self:
        """The reference gets these instead, such as the attribute that a tensor overrides."""
        return self._with(meant=arguments)

    def satisfies(self, checker: Callable[[list[HostArray]], object]) -> Self:
        """For a random op: `checker` asserts what it likes of the list of outputs."""
        return self._with(checker=checker)

    def gradients(self, weights: object = None, **slots: object) -> Self:
        """These gradients, in place of finite differences. By default each output weighs 1."""
        return self._with(given_gradients=slots, weights=weights)

    def gradients_of(self, *slots: str) -> Self:
        """Ask for only these gradients, or for none."""
        return self._with(wanted=slots)

    def via(self, python_api: Callable[..., object]) -> Self:
        return self._with(python_api=python_api)

    def within(self, reason: str, atol: float | None = None, rtol: float | None = None) -> Self:
        return self._with(tolerance={"atol": atol, "rtol": rtol, "reason": reason})

    def fixed_sizes(self) -> Self:
        """With open sizes the op would be refused, or have another rank."""
        return self._with(has_fixed_sizes=True)

    def open_sizes(self) -> Self:
        """Declare its data with open sizes on every route, and so in a subject too."""
        return self._with(has_open_sizes=True)

    def onnx(self, taken: Taken = True, weights: str = "", output: str | None = None) -> Self:
        """What the ONNX rule must do with it. The slots in `weights` are stored, not fed."""
        return self._with(in_onnx=taken, onnx_weights=tuple(weights.split()), onnx_output=output)


class Call(Row):
    """A call of the API as text, which both IRs run, and so does real Paddle in `make peers`.

    `minigraph.peers.expressions` says what it sees. An input is given as for a `Case`, but a shape
    holds 1, 2, 3 and so on, and the dtype is float32 by default.
    """

    expected: tuple[object, ...] | None = None
    shapes: tuple[list[int], ...] | None = None
    ulps: int | None = None
    has_open_sizes = False
    known: tuple[Difference, ...] = ()
    is_ours_alone = False
    gradient: "Call | None" = None
    names: Mapping[str, object] = {}

    def __init__(self, source: str, /, **inputs: object) -> None:
        super().__init__(source, inputs)

    def gives(self, *results: object) -> Self:
        """Exactly these. A function gets the inputs by name, and None is no gradient."""
        return self._with(expected=results)

    def infers(self, *shapes: list[int]) -> Self:
        """The shapes that are known before a run. Such a call is only built."""
        return self._with(shapes=shapes)

    def within(self, ulps: int) -> Self:
        """Room for another order of operations."""
        return self._with(ulps=ulps)

    def open_sizes(self) -> Self:
        """Run it also with every size of its inputs open."""
        return self._with(has_open_sizes=True)

    def differs(self, *entries: str) -> Self:
        """A release of Paddle answers otherwise, as the history entries with these words say."""
        return self._with(known=tuple(map(difference_named, entries)))

    def ours_alone(self) -> Self:
        """Paddle lacks the function or the argument, and so is not asked."""
        return self._with(is_ours_alone=True)

    def using(self, **names: object) -> Self:
        """Further names for its text, such as your own functions. Paddle is not asked."""
        return self._with(names={**self.names, **names}).ours_alone()

    def with_api(self, python_api: Callable[..., object] | None) -> Self:
        """In an op's table, `api` is the table's function."""
        is_wanted = python_api and "api" not in self.names and re.search(r"\bapi\(", self.label)
        return self.using(api=python_api) if is_wanted else self

    def and_gradient(self, *gradients: object, differs: Sequence[str] = ()) -> Self:
        """Also `grad(...)` of it, which gives these if there are any."""
        own = Call("").differs(*[differs] if isinstance(differs, str) else differs)
        return self._with(gradient=own._with(expected=gradients or None))

    @property
    def is_for_paddle(self) -> bool:
        """A message, and what is known before a run, are minigraph's own."""
        return not (self.is_ours_alone or self.match or self.shapes is not None)

    def expanded(self) -> Iterator["Call"]:
        yield self
        if own := self.gradient:
            label = f"grad({self.label})"
            yield self._with(label=label, expected=own.expected, known=own.known, gradient=None)
