"""A draft is a legacy op's arguments, which minigraph may or may not accept."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import NamedTuple, Self

import numpy as np

from minigraph import static
from minigraph.core import dtypes
from minigraph.core.places import CPUPlace
from minigraph.core.types import HostArray
from minigraph.ir import legacy
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.rules import RULES
from minigraph.migration.inventory import Port
from minigraph.testing import routes
from minigraph.testing.op_case import OpCase
from minigraph.testing.routes import GradientRequest
from minigraph.testing.tables.cases import TableOp, with_names
from tools.search.memory import little_memory

MOST_ELEMENTS = 5000
REFUSALS = (TypeError, ValueError, NotImplementedError, IndexError, ZeroDivisionError)


class Position(NamedTuple):
    """Of a tensor among the arguments."""

    name: str
    item: int | None
    """None unless the argument is a list."""


class Accepted(NamedTuple):
    case: OpCase
    request: GradientRequest | None
    """None if it has no gradient."""


@dataclass(frozen=True, eq=False)
class Draft:
    table: TableOp
    arguments: Mapping[str, object]
    """An array stands for a fed tensor."""
    has_open_sizes: bool = False

    @property
    def op(self) -> LegacyOp:
        return self.table.op

    @property
    def tensors(self) -> dict[Position, HostArray]:
        def items(name: str, value: object) -> Iterator[tuple[Position, object]]:
            if isinstance(value, list):
                yield from ((Position(name, n), item) for n, item in enumerate(value))
            yield Position(name, None), value

        every = (pair for argument in self.arguments.items() for pair in items(*argument))
        return {position: x for position, x in every if isinstance(x, np.ndarray)}

    @property
    def data(self) -> dict[Position, HostArray]:
        slots = self.table.data_slots(self.arguments)
        return {at: x for at, x in self.tensors.items() if at.name in slots}

    @property
    def differentiated(self) -> str:
        """One slot, since an expression's `grad` takes one output. A loss comes last."""
        return self.table.differentiated[-1]

    def having(self, **arguments: object) -> Self:
        return replace(self, arguments={**self.arguments, **arguments})

    def without(self, name: str) -> Self:
        return replace(self, arguments={n: v for n, v in self.arguments.items() if n != name})

    def holding(self, tensors: Mapping[Position, HostArray]) -> Self:
        def held(name: str, value: object) -> object:
            if isinstance(value, list):
                return [tensors.get(Position(name, n), item) for n, item in enumerate(value)]
            return tensors.get(Position(name, None), value)

        return self.having(**{name: held(name, value) for name, value in self.arguments.items()})

    def accepted(self) -> Accepted | None:
        """None if minigraph refuses it, or it is large."""
        if any(x.size > MOST_ELEMENTS for x in self.tensors.values()):
            return None
        try:
            case = self._case()
            built = routes.build_legacy(case)
            if self.op in RULES:
                routes.translated(built)
            with little_memory():
                results = built.run(CPUPlace())
            if any(x.size > MOST_ELEMENTS for x in results.values()):
                return None
            case = replace(case, expected={n: x for n, x in results.items() if n != "XShape"})
            if request := self._request(case):
                routes.build_legacy(case, request).run(CPUPlace())
        except (*REFUSALS, MemoryError):
            return None
        return Accepted(case, request)

    def _case(self) -> OpCase:
        slots = {n: v for n, v in self.arguments.items() if n in self.op.signature.inputs}
        attrs = {n: v for n, v in self.arguments.items() if n not in slots}
        outputs = {self.op.outputs[0]: np.zeros(())}  # until the op has run
        fields = SimpleNamespace(
            op_type=self.op.name, inputs=with_names(slots), attrs=attrs, outputs=outputs
        )
        case = OpCase.of(fields)
        opened = case.input_names([at.name for at in self.data]) if self.has_open_sizes else []
        return replace(case, output_slots=_output_slots(case), open_inputs=frozenset(opened))

    def _request(self, case: OpCase) -> GradientRequest | None:
        def is_inexact(x: HostArray) -> bool:
            return dtypes.as_dtype(x.dtype).is_inexact

        slots = [slot for slot in Port(self.op).gradient_slots if slot in case.inputs]
        inputs = [name for name in case.input_names(slots) if is_inexact(case.feed[name])]
        outputs = {n: case.expected[n] for n in case.output_names(self.differentiated)[:1]}
        if not inputs or not any(map(is_inexact, outputs.values())):
            return None
        return GradientRequest(inputs, {name: counted(y) for name, y in outputs.items()})


def counted(like: HostArray) -> HostArray:
    """1, 2, 3 and so on, which are also the weights of an expression's `grad`."""
    return np.arange(1, like.size + 1).reshape(like.shape).astype(like.dtype)


def _output_slots(case: OpCase) -> dict[str, str | list[str]]:
    """How many variables a slot holds, as `split`'s does, follows from the arguments."""
    program = legacy.Program()
    with static.program_guard(program, legacy.Program()):
        tensors = {name: static.data(name, x.shape, x.dtype) for name, x in case.feed.items()}
        op = program.global_block().append_op(
            case.definition.name,
            {slot: routes.substitute(fed, tensors) for slot, fed in case.inputs.items()},
            attrs={name: routes.substitute(value, tensors) for name, value in case.attrs.items()},
        )
    return {
        slot: [f"{slot}{n}" for n in range(len(result))] if isinstance(result, list) else slot
        for slot, result in zip(op.output_names, op.infer(), strict=True)
    }
