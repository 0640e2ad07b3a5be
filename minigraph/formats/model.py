"""A program with its interface and its weights."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from minigraph.core.types import HostArray, TensorType
from minigraph.ir import legacy, translate

Weights = dict[str, HostArray]


class Output(NamedTuple):
    name: str
    operand: Any
    type: TensorType
    """As it is declared, which may be more than can be inferred."""


@dataclass
class Model:
    program: Any
    inputs: list[Any]
    outputs: list[Output]
    weights: Weights = field(default_factory=dict)

    def in_ir(self, ir: str) -> "Model":
        if self.program.ir == ir:
            return self
        is_legacy = isinstance(self.program, legacy.Program)
        program, values = (translate.to_pir if is_legacy else translate.to_legacy)(self.program)
        for output in self.outputs:
            if output.operand not in values:
                raise NotImplementedError(
                    f"the output {output.name!r} is an XShape, which PIR lacks"
                )
        outputs = [output._replace(operand=values[output.operand]) for output in self.outputs]
        inputs = [values[operand] for operand in self.inputs]
        return replace(self, program=program, inputs=inputs, outputs=outputs)
