"""A program with its interface and its weights."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from minigraph.core.types import HostArray, TensorType
from minigraph.ir import legacy, pir, translate
from minigraph.ir.common.operand import Operand, V
from minigraph.ir.common.program import BaseProgram

Weights = dict[str, HostArray]


class Output(NamedTuple):
    name: str
    operand: Operand
    type: TensorType
    """As it is declared, which may be more than can be inferred."""


@dataclass
class Model:
    program: BaseProgram
    inputs: list[Operand]
    outputs: list[Output]
    weights: Weights = field(default_factory=dict)

    @property
    def op_names(self) -> list[str]:
        """Of the global block's ops, in order."""
        assert isinstance(self.program, legacy.Program | pir.Program)
        return [op.definition.name for op in self.program.global_block().ops]

    def in_ir(self, ir: str) -> "Model":
        if self.program.ir == ir:
            return self
        if isinstance(self.program, legacy.Program):
            return self._translated(*translate.to_pir(self.program))
        assert isinstance(self.program, pir.Program)
        return self._translated(*translate.to_legacy(self.program))

    def _translated(self, program: BaseProgram, translated: Mapping[V, Operand]) -> "Model":
        values: dict[Operand, Operand] = dict(translated.items())
        for output in self.outputs:
            if output.operand not in values:
                raise NotImplementedError(
                    f"the output {output.name!r} is an XShape, which PIR lacks"
                )
        return self.remapped(program, values)

    def remapped(self, program: BaseProgram, values: Mapping[Operand, Operand]) -> "Model":
        """The same interface on `program`, given a map from this program's values to its."""
        outputs = [output._replace(operand=values[output.operand]) for output in self.outputs]
        inputs = [values[operand] for operand in self.inputs]
        return replace(self, program=program, inputs=inputs, outputs=outputs)
