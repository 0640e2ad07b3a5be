"""The ops of a model for which a release of Paddle has no kernel."""

from collections import Counter
from collections.abc import Iterator

from minigraph.core.array_types import is_array
from minigraph.core.dtypes import DType
from minigraph.formats.assembly import Blocker
from minigraph.formats.model import Model
from minigraph.formats.paddle_kernels import has_kernel
from minigraph.ir import legacy, pir
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import Release
from minigraph.ir.common.operand import Operand, operands_in
from minigraph.models.conversion import release_text


def lacking_kernels(model: Model, source: Release, target: Release) -> list[Blocker]:
    """On a CPU. If the source's release had none either, the model is meant for another device."""
    lacking = Counter(
        (op.name, dtype)
        for op, dtype in _kernels_of(model)
        for name in _legacy_names(op)[:1]
        if has_kernel(name, dtype, source) and not has_kernel(name, dtype, target)
    )
    return [
        Blocker(op, f"Paddle {release_text(target)} has no CPU kernel for {dtype}", times)
        for (op, dtype), times in lacking.items()
    ]


def _legacy_names(op: Definition) -> list[str]:
    forms = (op, *op.counterparts)
    return [form.name for form in forms if isinstance(form, legacy.LegacyOp) and not form.retired]


def _kernels_of(model: Model) -> Iterator[tuple[Definition, DType]]:
    """Paddle picks one by the dtype of an op's first input or, if it needs none, of its result."""
    assert isinstance(model.program, legacy.Program | pir.Program)
    for op in model.program.global_block().walk():
        results: list[Operand]
        if isinstance(op, pir.Operation):
            args, results = op.inputs(), list(op.values)
        else:
            args, results = op.args, [write.variable for write in op.writes]
        inputs = [
            x for name in op.definition.signature.differentiable for x in operands_in(args[name])
        ]
        for operand in (inputs + results)[:1]:
            dtype = (operand.symbol[0] if operand.is_vector else operand.symbol).dtype
            if not is_array(dtype):
                yield op.definition, dtype
