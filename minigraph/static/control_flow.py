"""`cond` and `while_loop`.

A function that changes an outer tensor in place is called again, with that tensor as one more
result. So is a loop's body, if it changes a size.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from minigraph.core.errors import require_default
from minigraph.ir.common.widening import until_settled
from minigraph.ir.context import current, current_builder, rebinding
from minigraph.ops.creation.assign import assign, overwrite
from minigraph.ops.creation.full import full
from minigraph.ops.toolkit import Operand, api, require_tensor
from minigraph.runtime.control import require_condition

_NUMBER_DTYPES = {bool: "bool", int: "int64", float: "float32"}


class _ChangesMore(Exception):
    pass


@api
def cond(
    pred: Operand,
    true_fn: Callable[[], Any] | None = None,
    false_fn: Callable[[], Any] | None = None,
    name: str | None = None,
    return_names: object = None,
) -> Any:
    """What `true_fn` or `false_fn` returns: None, or tensors and numbers in lists and dicts."""
    require_condition(pred := current(require_tensor(pred, "pred")))
    changed: dict[Operand, None] = {}
    returned: list[Any] = []
    stored = _stored(pred.program)

    def region(function: Callable[[], Any] | None, what: str) -> Callable[[Any], list[Any]]:
        if function is not None and not callable(function):
            raise TypeError(f"{what} must be a function, but got {function!r}")

        def fill(build: Any) -> list[Any]:
            with rebinding({}) as bindings:
                returned.append(function and function())
                _require_alike(returned[0], returned[-1], "true_fn returns", "false_fn returns")
                results = list(map(_as_tensor, [*_leaves(returned[-1]), *changed]))
                _require_known(changed, bindings, build.block, stored)
                return results

        return fill

    def attempt() -> Any:
        returned.clear()
        return current_builder().cond(
            pred, region(true_fn, "true_fn"), region(false_fn, "false_fn")
        )

    results = iter(until_settled(attempt, _ChangesMore))
    return _finished(returned[0], results, changed)


@api
def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Sequence[Any],
    is_test: bool = False,
    name: str | None = None,
) -> Any:
    """`while cond(*loop_vars): loop_vars = body(*loop_vars)`. `is_test` changes nothing."""
    if not (callable(cond) and callable(body)):
        raise TypeError("cond and body must be functions")
    if not isinstance(loop_vars, list | tuple):
        raise TypeError(f"loop_vars must be a list or a tuple, but got {loop_vars!r}")
    if not loop_vars:
        raise ValueError("there must be at least one of loop_vars")
    start = _rebuilt(list(loop_vars), map(_as_tensor, _leaves(loop_vars)))
    count, changed = len(list(_leaves(start))), dict[Operand, None]()

    def holds(variables: Sequence[Any]) -> Any:
        require_condition(flag := current(require_tensor(cond(*variables), "what cond returns")))
        return flag

    def fill(build: Any, *arguments: Any) -> list[Any]:
        with rebinding(dict(zip(changed, arguments[count:], strict=True))) as bindings:
            after = body(*_rebuilt(start, iter(arguments)))
            after = list(after) if isinstance(after, list | tuple) else [after]
            _require_alike(start, after, "loop_vars are", "body returns")
            after = _rebuilt(after, map(_as_tensor, _leaves(after)))
            results = [holds(after), *map(current, [*_leaves(after), *changed])]
            _require_known(changed, bindings, build.block, stored, arguments)
        for argument in arguments:
            require_default("a loop variable's stop_gradient", argument.stops, None)
        return results

    first = holds(start)
    stored = _stored(first.program)

    def attempt() -> Any:
        return current_builder().loop(first, list(map(current, [*_leaves(start), *changed])), fill)

    return _finished(start, iter(until_settled(attempt, _ChangesMore)), changed)


def _stored(program: Any) -> set[Operand]:
    return {operand for operand in program.list_vars() if operand.is_stored}


def _require_known(
    changed: dict[Operand, None],
    bindings: Mapping[Operand, Any],
    block: Any,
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


def _finished(form: Any, results: Iterator[Any], changed: dict[Operand, None]) -> Any:
    returned = _rebuilt(form, results)
    for target, result in zip(changed, results, strict=True):
        overwrite(target, assign(result))
    return returned


def _as_tensor(leaf: Any) -> Any:
    if type(leaf) in _NUMBER_DTYPES:
        return full([1], leaf, _NUMBER_DTYPES[type(leaf)])
    return current(require_tensor(leaf, "each result"))


def _leaves(nest: Any) -> Iterator[Any]:
    if isinstance(nest, dict | list | tuple):
        for item in (nest[key] for key in sorted(nest)) if isinstance(nest, dict) else nest:
            yield from _leaves(item)
    elif nest is not None:
        yield nest


def _rebuilt(nest: Any, leaves: Iterator[Any]) -> Any:
    if isinstance(nest, dict):
        items = {key: _rebuilt(nest[key], leaves) for key in sorted(nest)}
        return {key: items[key] for key in nest}
    if isinstance(nest, list | tuple):
        parts = [_rebuilt(item, leaves) for item in nest]
        return nest._make(parts) if hasattr(nest, "_make") else type(nest)(parts)
    return None if nest is None else next(leaves)


def _outline(nest: Any) -> str:
    if isinstance(nest, dict):
        return "{" + ", ".join(f"{key!r}: {_outline(nest[key])}" for key in sorted(nest)) + "}"
    if isinstance(nest, list | tuple):
        return f"[{', '.join(map(_outline, nest))}]"
    return "None" if nest is None else "tensor"


def _require_alike(first: Any, second: Any, first_is: str, second_is: str) -> None:
    if _outline(first) != _outline(second):
        raise ValueError(f"{first_is} {_outline(first)}, but {second_is} {_outline(second)}")
