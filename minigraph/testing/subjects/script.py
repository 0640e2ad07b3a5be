"""A program for Paddle as Python source. What a subject runs is what a failure prints."""

import keyword
import math
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.core.types import OPEN, HostArray
from minigraph.migration.records import Route

_MOST_ELEMENTS = 2000
"""That a script spells out."""
_RESERVED = "np paddle feed main block exe fetch results names prefix tempfile"


class Code(str):
    """Source, where a plain string would be quoted."""


class Script(NamedTuple):
    feed: Mapping[str, HostArray]
    body: str
    """It reads `feed`, and sets `results`."""

    @property
    def arrays(self) -> dict[str, HostArray]:
        """With bfloat16 as its bits, which is how Paddle takes it."""
        return {name: _as_paddle_takes(array) for name, array in self.feed.items()}

    @property
    def is_small(self) -> bool:
        return sum(array.size for array in self.feed.values()) <= _MOST_ELEMENTS

    def text(self, expected: Iterable[HostArray], npz: str | None = None) -> str:
        """The whole program. With `npz`, it reads its feed from that file."""
        feed = f"dict(np.load({npz!r}))" if npz else source(self.arrays)
        lines = ["import numpy as np, paddle", "paddle.enable_static()", f"feed = {feed}"]
        lines += [self.body, "print(*results, sep='\\n')"]
        return "\n".join(lines + [f"# expected: {_summary(array)}" for array in expected])


class Writer:
    """Collects the lines that build a program in one route's IR, and then runs it."""

    def __init__(self, route: Route, device: str) -> None:
        self.route, self._device = route, device
        self._lines: list[str] = []
        self._taken = set(_RESERVED.split())

    def line(self, text: str) -> None:
        self._lines.append(text)

    def name(self, hint: str) -> Code:
        """A new variable."""
        name = re.sub(r"\W|^(?=\d)", "_", hint, flags=re.ASCII) or "_"
        while name in self._taken or keyword.iskeyword(name):
            name += "_"
        self._taken.add(name)
        return Code(name)

    def let(self, hint: str, value: str) -> Code:
        name = self.name(hint)
        self.line(f"{name} = {value}")
        return name

    def data(self, name: str, like: HostArray, needs_gradient: bool, is_open: bool) -> Code:
        dtype = _as_paddle_takes(like).dtype.name
        shape = [OPEN] * like.ndim if is_open else like.shape
        variable = self.let(name, call("paddle.static.data", name, shape, dtype))
        if needs_gradient:
            self.line(f"{variable}.stop_gradient = False")
        return variable

    def output(self, name: str, dtype: DType | None) -> Code:
        """Paddle's functions declare a dtype too, since a few legacy ops infer none."""
        if dtype is None:
            return self.let(name, "block.create_var()")
        spelled = "uint16" if dtype is dtypes.bfloat16 else dtype.name
        return self.let(name, call("block.create_var", dtype=spelled))

    def cotangent(self, name: str, like: HostArray, target: Code) -> Code:
        """It has the shape that Paddle inferred, which may be wrong, so its feed is not checked."""
        declare = "paddle.static.data" if self.route == "pir" else "block.create_var"
        dtype = _as_paddle_takes(like).dtype.name
        return self.let(name, call(declare, name=name, shape=Code(f"{target}.shape"), dtype=dtype))

    def script(self, feed: Mapping[str, HostArray], fetches: str) -> Script:
        run = f"exe.run(main, feed, {fetches}, return_numpy=False)"
        lines = [f"exe = paddle.static.Executor(paddle.set_device({self._device!r}))"]
        lines += [*self._lines, f"results = [np.array(t) for t in {run}]"]
        guards = "paddle.static.program_guard(main := paddle.static.Program())"
        if self.route == "pir_translated":
            guards = f"paddle.pir_utils.OldIrGuard(), {guards}"
            lines.insert(0, "paddle.set_flags({'FLAGS_enable_pir_in_executor': True})")
        return Script(feed, f"with {guards}:\n" + textwrap.indent("\n".join(lines), "    "))


def call(function: str, *args: object, **keywords: object) -> str:
    arguments = [*map(source, args), *(f"{k}={source(value)}" for k, value in keywords.items())]
    return f"{function}({', '.join(arguments)})"


def source(value: object) -> str:
    match value:
        case Code():
            return value
        case np.ndarray():
            return _array(value)
        case np.generic():
            return source(value.item())
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case complex():
            return call("complex", value.real, value.imag)
        case None | bool() | int() | float() | str() | bytes():
            return repr(value)
        case Mapping():
            return "{" + ", ".join(f"{source(k)}: {source(v)}" for k, v in value.items()) + "}"
        case Sequence():
            return f"[{', '.join(map(source, value))}]"
    raise NotImplementedError(f"a script cannot hold a {type(value).__name__}")


def _as_paddle_takes(array: HostArray) -> HostArray:
    return array.view(np.uint16) if array.dtype == dtypes.bfloat16.numpy else array


def _array(array: HostArray) -> str:
    if not array.size:
        return call("np.zeros", array.shape, array.dtype.name)
    # By way of its text, a float has no more digits than its dtype needs.
    values = array.astype(str).astype(float) if array.dtype.kind == "f" else array
    return call("np.array", values.tolist(), array.dtype.name)


def _summary(array: HostArray) -> str:
    values = np.array2string(array.reshape(-1), separator=", ", threshold=12, floatmode="unique")
    return f"{array.dtype}{list(array.shape)} {' '.join(values.split())}"
