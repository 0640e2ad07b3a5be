"""`cond` and `while_loop`.

If a branch or a body changes an outer tensor in place, it is traced again with that tensor as one
more result. A loop's body is also traced again if it changes a size.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from minigraph.core.errors import require_default
from minigraph.ir import legacy, pir
from minigraph.ir.common.block import BlockLike
from minigraph.ir.common.open_blocks import Bindings, Fill
from minigraph.ir.common.operand import Operand, ProgramLike
from minigraph.ir.common.transaction import api
from minigraph.ir.common.widening import until_settled
from minigraph.ir.context import current, current_builder, default_main_program
from minigraph.ops.arguments import require_tensor
from minigraph.ops.creation.assign import assign, overwrite
from minigraph.ops.creation.full import full
from minigraph.runtime.control import require_condition

_NUMBER_DTYPES = {bool: "bool", int: "int64", float: "float32"}


class _ChangesMore(Exception):
    """A region has changed an outer tensor that is not yet among its results."""


@api
def cond(
    pred: Operand,
    true_fn: Callable[[], object] | None = None,
    false_fn: Callable[[], object] | None = None,
    name: str | None = None,
    return_names: object = None,
) -> Any:
    """What `true_fn` or `false_fn` returns: None, or tensors and numbers in lists and dicts."""
    require_condition(pred := current(require_tensor(pred, "pred")))
    changed: dict[Operand, None] = {}
    returned: list[object] = []
    stored = _stored(pred.program)

    def region(function: Callable[[], object] | None, what: str) -> Fill:
        if function is not None and not callable(function):
            raise TypeError(f"{what} must be a function, but got {function!r}")

        def fill(build: legacy.Builder | pir.Builder) -> list[Operand]:
            with default_main_program().open_blocks.rebinding({}) as bindings:
                returned.append(function and function())
                _require_alike(returned[0], returned[-1], "true_fn returns", "false_fn returns")
                results = list(map(_as_tensor, [*_leaves(returned[-1]), *changed]))
                _retry_if_more_changed(changed, bindings, build.block, stored)
                return results

        return fill

    def attempt() -> Sequence[Operand]:
        returned.clear()
        return current_builder().cond(
            pred, region(true_fn, "true_fn"), region(false_fn, "false_fn")
        )

    results = iter(until_settled(attempt, _ChangesMore))
    nest = _rebuilt(returned[0], results)
    _write_back(changed, results)
    return nest


@api
def while_loop(
    cond: Callable[..., object],
    body: Callable[..., object],
    loop_vars: Sequence[object],
    is_test: bool = False,
    name: str | None = None,
) -> list[Any]:
    """`while cond(*loop_vars): loop_vars = body(*loop_vars)`. `is_test` changes nothing."""
    if not (callable(cond) and callable(body)):
        raise TypeError("cond and body must be functions")
    if not isinstance(loop_vars, list | tuple):
        raise TypeError(f"loop_vars must be a list or a tuple, but got {loop_vars!r}")
    if not loop_vars:
        raise ValueError("there must be at least one of loop_vars")
    start = _rebuilt_all(loop_vars, map(_as_tensor, _leaves(loop_vars)))
    count, changed = len(list(_leaves(start))), dict[Operand, None]()

    def holds(variables: Sequence[object]) -> Operand:
        require_condition(flag := current(require_tensor(cond(*variables), "what cond returns")))
        return flag

    def fill(build: legacy.Builder | pir.Builder, *arguments: Operand) -> list[Operand]:
        carried = dict(zip(changed, arguments[count:], strict=True))
        with default_main_program().open_blocks.rebinding(carried) as bindings:
            returned = body(*_rebuilt_all(start, iter(arguments)))
            after = list(returned) if isinstance(returned, list | tuple) else [returned]
            _require_alike(start, after, "loop_vars are", "body returns")
            after = _rebuilt_all(after, map(_as_tensor, _leaves(after)))
            results = [holds(after), *map(_as_tensor, [*_leaves(after), *changed])]
            _retry_if_more_changed(changed, bindings, build.block, stored, arguments)
        for argument in arguments:
            require_default("a loop variable's stop_gradient", argument.stops, None)
        return results

    first = holds(start)
    stored = _stored(first.program)

    def attempt() -> Sequence[Operand]:
        return current_builder().loop(
            first, list(map(_as_tensor, [*_leaves(start), *changed])), fill
        )

    results = iter(until_settled(attempt, _ChangesMore))
    final = _rebuilt_all(start, results)
    _write_back(changed, results)
    return final


def _stored(program: ProgramLike) -> set[Operand]:
    return {operand for operand in program.list_vars() if operand.is_stored}


def _retry_if_more_changed(
    changed: dict[Operand, None],
    bindings: Bindings,
    block: BlockLike,
    stored: set[Operand],
    arguments: Sequence[Operand] = (),
) -> None:
    own = set(arguments)
    outer = [x for x in bindings if x.block is not block and x not in own and x not in changed]
    for x in (x for x in outer if x.is_stored and x not in stored):
        raise NotImplementedError(
            f"it updates {x.name!r}, which it also creates, as batch_norm does in training; "
            "create that outside, and use nn.functional.batch_norm"
        )
    if outer:
        changed.update(dict.fromkeys(outer))
        raise _ChangesMore


def _write_back(changed: dict[Operand, None], results: Iterator[Operand]) -> None:
    """Give each outer tensor that the region changed its new value."""
    for target, result in zip(changed, results, strict=True):
        overwrite(target, assign(result))


def _as_tensor(leaf: object) -> Operand:
    if isinstance(leaf, int | float) and type(leaf) in _NUMBER_DTYPES:
        return full([1], leaf, _NUMBER_DTYPES[type(leaf)])
    return current(require_tensor(leaf, "each result"))


def _leaves(nest: object) -> Iterator[object]:
    if isinstance(nest, dict | list | tuple):
        for item in (nest[key] for key in sorted(nest)) if isinstance(nest, dict) else nest:
            yield from _leaves(item)
    elif nest is not None:
        yield nest


def _rebuilt(nest: object, leaves: Iterator[Operand]) -> object:
    """The lists, tuples and dicts of `nest`, around the next of `leaves`."""
    if isinstance(nest, dict):
        items = {key: _rebuilt(nest[key], leaves) for key in sorted(nest)}
        return {key: items[key] for key in nest}
    if isinstance(nest, list | tuple):
        parts = _rebuilt_all(nest, leaves)
        return nest._make(parts) if hasattr(nest, "_make") else type(nest)(parts)
    return None if nest is None else next(leaves)


def _rebuilt_all(nests: Sequence[object], leaves: Iterator[Operand]) -> list[object]:
    return [_rebuilt(nest, leaves) for nest in nests]


def _outline(nest: object) -> str:
    if isinstance(nest, dict):
        return "{" + ", ".join(f"{key!r}: {_outline(nest[key])}" for key in sorted(nest)) + "}"
    if isinstance(nest, list | tuple):
        return f"[{', '.join(map(_outline, nest))}]"
    return "None" if nest is None else "tensor"


def _require_alike(first: object, second: object, first_is: str, second_is: str) -> None:
    if _outline(first) != _outline(second):
        raise ValueError(f"{first_is} {_outline(first)}, but {second_is} {_outline(second)}")
