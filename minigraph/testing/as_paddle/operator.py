"""`op.Operator` and `testsuite.create_op`: one legacy op that runs straight on a scope."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from minigraph import static
from minigraph.core.places import Place
from minigraph.core.types import HostArray
from minigraph.ir import legacy
from minigraph.ir.legacy.definition import slot_label
from minigraph.runtime.scope import Scope
from minigraph.testing.as_paddle.fields import known_attributes
from minigraph.testing.as_paddle.framework import Executor
from minigraph.testing.op_case import collect

__all__ = ["Operator", "create_op", "set_input"]


class Operator:
    def __init__(self, type: str, /, **arguments: Any) -> None:
        """Each keyword is a slot, with the name or names of its variables, or an attribute."""
        self._definition = definition = legacy.LegacyOp.named(type)
        self._inputs = dict(_slots(arguments, definition.signature.inputs))
        self._outputs = dict(_slots(arguments, definition.outputs))
        self._attrs = known_attributes(definition, arguments)

    def type(self) -> str:
        return self._definition.name

    def run(self, scope: Scope, place: Place) -> None:
        program = legacy.Program()
        read = [name for names in self._inputs.values() for name in names]
        feed = {name: np.array(scope.var(name).get_tensor()) for name in read}
        block = program.global_block()
        for name, array in feed.items():
            block.create_var(name, array.shape, array.dtype)
        # One variable may be several outputs, which matters only to the scope.
        outputs = {s: [block.create_var() for _ in names] for s, names in self._outputs.items()}
        block.append_op(self.type(), self._inputs, outputs, self._attrs)
        fetched = Executor(place).run(program, feed, list(outputs.values()), scope=static.Scope())
        written = [name for names in self._outputs.values() for name in names]
        for name, array in zip(written, fetched, strict=True):
            scope.var(name).get_tensor().set(array)


def _slots(arguments: Mapping[str, Any], slots: Any) -> Iterator[tuple[str, list[str]]]:
    for slot in filter(arguments.__contains__, map(slot_label, slots)):
        names = arguments[slot]
        yield slot, [names] if isinstance(names, str) else list(names)


def create_op(
    scope: Scope,
    op_type: str,
    inputs: Mapping[str, object],
    outputs: Mapping[str, object],
    attrs: Mapping[str, object],
    cache_list: None = None,
) -> Operator:
    return Operator(op_type, **{**attrs, **collect(inputs, {}), **collect(outputs, {})})


def set_input(scope: Scope, op: Operator, inputs: Mapping[str, object], place: Place) -> None:
    arrays: dict[str, HostArray] = {}
    collect(inputs, arrays)
    for name, array in arrays.items():
        scope.var(name).get_tensor().set(array)
