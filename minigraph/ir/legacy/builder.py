"""Appending legacy ops whose results go to new variables."""

from typing import Any

from minigraph.ir.common.definition import as_returned
from minigraph.ir.common.program import Origin
from minigraph.ir.legacy.definition import LegacyOp
from minigraph.ir.legacy.graph import Block, Variable, Write, infer
from minigraph.kernels.tracing import Tensor


class Builder:
    def __init__(self, block: Block, origin: Origin | None = None) -> None:
        self.block = block
        self.origin = origin

    def __call__(self, definition: LegacyOp | str, /, *args: Any, **kwargs: Any) -> Any:
        if isinstance(definition, str):
            definition = LegacyOp.named(definition)
        if not isinstance(definition, LegacyOp):
            raise TypeError(f"{definition!r} cannot be part of a legacy program")
        block = self.block
        op = block.start_op(definition, definition.signature.bind(args, kwargs), self.origin)
        names = block.program.result_names(op.type)

        def fresh(slot: str, position: int | None, symbol: Tensor) -> Variable:
            variable = block.new_variable(next(names))
            variable.role = op.origin.role
            block.add_write(op, Write(slot, position, variable, symbol))
            return variable

        return as_returned(
            [
                [fresh(slot, *item) for item in enumerate(result)]
                if isinstance(result, list)
                else fresh(slot, None, result)
                for slot, result in zip(definition.outputs, infer(op), strict=True)
            ]
        )
