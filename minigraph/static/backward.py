"""Asking for gradients. Each IR builds its own backward graph."""

from collections.abc import Iterable

from minigraph.core import dtypes, shapes
from minigraph.core.errors import lacking
from minigraph.core.scoping import collector_paused
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.program import BaseProgram
from minigraph.ir.common.transaction import api
from minigraph.ir.context import program_of
from minigraph.ops.arguments import require_tensor


def _as_list(given: object) -> list[object]:
    if given is None:
        return []
    if type(given) is list:
        return given
    if isinstance(given, Iterable) and not isinstance(given, (Operand, str)):
        return list(given)
    return [given]


def find_all(program: BaseProgram, given: object, what: str) -> list[Operand]:
    """The program's own operands for one or several tensors or names."""
    found = []
    for item in _as_list(given):
        if isinstance(item, str):
            item = program.find(item)
        elif not isinstance(item, Operand) or item.is_vector or item.program is not program:
            item = program.resolve(require_tensor(item, what))
        found.append(item)
    return found


def _checked_seed(program: BaseProgram, target: Operand, given: object) -> Operand | None:
    try:
        dtypes.require(target.dtype, dtypes.INEXACT, f"the target {target.name!r}")
    except TypeError as error:
        raise lacking("gradients of integers", error) from None
    if given is None:
        return None
    seed = program.resolve(require_tensor(given, "a target gradient"))
    if seed.dtype is not target.dtype:
        raise TypeError(f"the gradient given for {target!r} has another dtype: {seed!r}")
    if not shapes.compatible(seed.shape, target.shape):
        raise ValueError(f"the gradient given for {target!r} has another shape: {seed!r}")
    return seed


@api
def gradients(
    targets: object, inputs: object, target_gradients: object = None, no_grad_set: object = None
) -> list[Operand | None]:
    """The gradient of the targets' sum for each input, or None where none reaches it.

    `target_gradients` weight the targets' elements, and are ones by default. No gradient passes
    what is in `no_grad_set` or has `stop_gradient` set, as data has until it is cleared.
    """
    if not _as_list(targets):
        raise ValueError("there must be at least one target")
    program = program_of(require_tensor(_as_list(targets)[0], "a target"))
    if program.open_blocks:
        raise NotImplementedError("gradients cannot be taken inside a branch or a loop body")
    outputs = find_all(program, targets, "a target")
    for operand in (*outputs, *find_all(program, inputs, "an input")):
        program.open_blocks.require_visible(operand)
    seeds = _as_list(target_gradients) or [None] * len(outputs)
    if len(seeds) != len(outputs):
        raise ValueError(f"got {len(seeds)} target gradients for {len(outputs)} targets")
    pairs = [(t, _checked_seed(program, t, seed)) for t, seed in zip(outputs, seeds, strict=True)]
    frozen = set(find_all(program, no_grad_set, "an entry of no_grad_set"))
    with program.origins.in_role("backward"), collector_paused():
        return list(program.differentiate(pairs, find_all(program, inputs, "an input"), frozen))


@api
def append_backward(
    loss: Operand, parameter_list: object = None, no_grad_set: object = None
) -> list[tuple[Operand, Operand]]:
    """A (parameter, gradient) pair for each trainable parameter that `loss` depends on.

    Any other tensor with `stop_gradient` cleared gets a gradient too, to fetch as "<name>@GRAD".
    """
    program = program_of(require_tensor(loss, "loss"))
    parameters = program.all_parameters()
    if parameter_list is not None:
        parameters = list(dict.fromkeys(find_all(program, parameter_list, "a parameter")))
    outermost = (v for v in program.list_vars() if v.block.parent is None)
    others = [v for v in outermost if v.is_data or (v.stops is False and not v.is_stored)]
    found = gradients(loss, parameters + others, no_grad_set=no_grad_set)
    return [(p, grad) for p, grad in zip(parameters, found, strict=False) if grad is not None]
