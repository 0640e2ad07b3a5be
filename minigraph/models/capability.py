"""The ops that one release of Paddle runs and another cannot, by their operands' types."""

from collections import Counter
from collections.abc import Container, Iterator
from typing import NamedTuple

from minigraph.core.array_types import is_array
from minigraph.core.dtypes import bfloat16, float16
from minigraph.formats.assembly import Blocker
from minigraph.formats.model import Model
from minigraph.formats.paddle_kernels import is_absent, is_lost, legacy_name
from minigraph.ir import legacy, pir
from minigraph.ir.common.history import Release
from minigraph.ir.common.operand import Operand
from minigraph.models.conversion import release_text
from minigraph.ops.provenance import Op, data_of, may_be_empty
from minigraph.tracing import Symbol, tensors_in

_MOST_AXES: dict[str, dict[Release, int]] = {
    "expand_v2": {(2, 6): 6, (3, 0): 8},
    "squeeze2": {(2, 6): 6, (3, 0): 9},
    "unsqueeze2": {(2, 6): 6, (3, 0): 8},
    "tile": {(2, 6): 6, (3, 1): 7},
    **{op: {(2, 6): 8, (3, 0): 9} for op in ("flatten_contiguous_range", "reshape2", "transpose2")},
}
"""From each release on, for the ops whose limit has changed."""

_TAKE_EMPTY_SINCE: dict[str, Release] = {
    **dict.fromkeys(["expand_v2", "reduce_sum", "reduce_all", "reduce_any", "reshape2"], (3, 0)),
    **dict.fromkeys(["concat", "stack", "sum", "pow"], (3, 0)),
    "index_add": (3, 1),
    **dict.fromkeys(
        [f"elementwise_{op}" for op in ("add", "sub", "mul", "div", "max", "min")], (3, 0)
    ),
    **dict.fromkeys(["reduce_mean", "mean", "reduce_max", "arg_max", "matmul_v2", "mul"], (3, 1)),
    **dict.fromkeys(["conv2d", "depthwise_conv2d", "conv2d_transpose", "pool2d"], (3, 1)),
    **dict.fromkeys(
        ["batch_norm", "layer_norm", "nearest_interp_v2", "bilinear_interp_v2"], (3, 1)
    ),
    **dict.fromkeys(
        ["conv3d", "linear_interp_v2", "bicubic_interp_v2", "trilinear_interp_v2"], (3, 1)
    ),
}
"""The others take an empty tensor in every release."""
_MAKE_EMPTY_SINCE: dict[str, Release] = {"expand_v2": (3, 0), "tile": (3, 1)}


class Limits(NamedTuple):
    blockers: list[Blocker]
    warnings: list[str]


def limits_met(model: Model, source: Release, target: Release, given: Container[str]) -> Limits:
    """On a CPU. What the source's release could not run either is meant for another device.

    An op that is not among those `given` in the source's file is our doing, and so must run.
    """
    assert isinstance(model.program, legacy.Program | pir.Program)
    paddle = f"Paddle {release_text(target)}"
    blocked, warned = Counter[tuple[str, str]](), list[str]()
    for op in model.program.global_block().walk():
        name = op.definition.name
        reasons = _reasons(op, source, target, given)
        blocked.update((name, f"{paddle} {reason}") for reason in reasons)
        if _refuses_empty(op, source, target) and _is_empty(
            op, list(map(may_be_empty, data_of(op)))
        ):
            warned.append(name)
    blockers = [Blocker(*cause, times) for cause, times in blocked.items()]
    names = [name for name in dict.fromkeys(warned) if name not in {b.op for b in blockers}]
    warning = (
        f"{', '.join(names)}: {paddle} fails on an empty tensor, which a slice or a selection "
        "in this model gives on some inputs"
    )
    return Limits(blockers, [warning] if names else [])


def _reasons(op: Op, source: Release, target: Release, given: Container[str]) -> Iterator[str]:
    operands, results = _tensors(data_of(op)), _tensors(_results(op))
    # Paddle picks a kernel by the op's first input or, if it needs none, by its result.
    for x in (operands + results)[:1]:
        is_given = any(form.name in given for form in (op.definition, *op.definition.counterparts))
        must_run = not is_given and x.dtype not in (float16, bfloat16)  # those are for a GPU
        if is_lost(op.definition, x.dtype, source, target) or (
            must_run and all(is_absent(op.definition, y.dtype, target) for y in operands or [x])
        ):
            yield f"has no CPU kernel for {x.dtype}"
    if limits := _MOST_AXES.get(legacy_name(op.definition)):
        most = max(n for since, n in limits.items() if since <= target)
        if (rank := max(x.ndim for x in operands + results[:1])) > most:
            yield f"has no kernel for {rank} axes, only for up to {most}"
    if _refuses_empty(op, source, target) and _is_empty(op, [0 in x.shape for x in operands]):
        yield "fails on an empty tensor, which this one always gets"
    is_newer = target < _MAKE_EMPTY_SINCE.get(legacy_name(op.definition), (0, 0)) <= source
    if is_newer and 0 in results[0].shape and 0 not in operands[0].shape:
        yield "cannot repeat a tensor 0 times"


def _refuses_empty(op: Op, source: Release, target: Release) -> bool:
    name = legacy_name(op.definition)
    if name.startswith("elementwise_") and len({x.type for x in data_of(op)}) == 1:
        return False  # it is only their broadcasting that fails
    return target < _TAKE_EMPTY_SINCE.get(name, (0, 0)) <= source


def _is_empty(op: Op, by_operand: list[bool]) -> bool:
    return all(by_operand) if legacy_name(op.definition) == "concat" else any(by_operand)


def _results(op: Op) -> list[Operand]:
    return [*op.values] if isinstance(op, pir.Operation) else [w.variable for w in op.writes]


def _tensors(operands: list[Operand]) -> list[Symbol]:
    return [x for each in operands for x in tensors_in(each.symbol) if not is_array(x.dtype)]
