"""One case as a program, by each route."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from minigraph import pir, static
from minigraph.core.places import Place
from minigraph.core.scoping import bound
from minigraph.core.types import OPEN, HostArray
from minigraph.ir import legacy
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.program import BaseProgram
from minigraph.ir.context import ir_is_asked
from minigraph.ir.rules import RULES
from minigraph.migration.records import Route
from minigraph.testing.op_case import Fed, OpCase
from minigraph.testing.python_api import ApiCall, NotApplicable, api_calls

RANDOM_SEED = 123


@dataclass(frozen=True)
class GradientRequest:
    inputs: list[str]
    cotangents: dict[str, HostArray]
    """By output name."""
    frozen: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Built:
    program: Any
    feed: dict[str, HostArray]
    fetches: dict[str, Any]
    """Outputs by name or, if gradients were asked for, those as "<input>@GRAD"."""

    def run(self, place: Place, **changed: HostArray) -> dict[str, HostArray]:
        """Each run has a new scope, so that random ops draw the same numbers every time."""
        executor, fetches = static.Executor(place), list(self.fetches.values())
        results = executor.run(self.program, self.feed | changed, fetches, scope=static.Scope())
        return dict(zip(self.fetches, results, strict=True))


Variations = Callable[[OpCase, GradientRequest | None, Route], Iterable[tuple[str, Built]]]
"""Further programs for a route, each with a label, that must give the same bits as the case."""


@contextmanager
def _building(program: BaseProgram) -> Iterator[None]:
    """The route chooses the IR here, so asking for it does not tie a test to its item's."""
    with static.program_guard(program, type(program)()), bound(ir_is_asked, None):
        yield


def build_legacy(case: OpCase, request: GradientRequest | None = None) -> Built:
    program = legacy.Program()
    if case.is_composite:
        built = _by_api(program, case, next(api_calls(case)), request)
        if all(op.definition is not case.definition for op in program.global_block().walk()):
            raise AssertionError(f"python_api builds no {case.definition.name} in the legacy IR")
        return built
    block = program.global_block()
    with _building(program):
        tensors = _declare(case.feed, case.open_inputs)
        outputs = {
            name: block.create_var(f"{name}.out" if name in tensors else name)
            for name in case.output_names(list(case.output_slots))
        }
        block.append_op(
            case.definition.name,
            {slot: substitute(fed, tensors) for slot, fed in case.inputs.items()},
            {
                slot: [outputs[name] for name in case.output_names(slot)]
                for slot in case.output_slots
            },
            {name: substitute(value, tensors) for name, value in case.attrs.items()},
        )
        return _finish(program, case, tensors, outputs, request)


def build_pir(case: OpCase, call: ApiCall, request: GradientRequest | None) -> Built:
    built = _by_api(pir.Program(), case, call, request)
    built.program.verify()
    return built


def _by_api(program: Any, case: OpCase, call: ApiCall, request: GradientRequest | None) -> Built:
    with _building(program):
        tensors = _declare(case.feed, case.open_inputs)
        arguments = substitute(call.arguments, tensors)
        assert case.python_api is not None
        try:
            returned = case.python_api(*arguments)
        except Exception as error:
            error.add_note(f"python_api was called by position, with {_call_text(case, arguments)}")
            raise
        outputs = _named(case, _flat(_written_in_place(program) if returned is None else returned))
        if request and (missing := request.cotangents.keys() - outputs.keys()):
            raise NotApplicable(f"python_api does not return {sorted(missing)}")
        return _finish(program, case, tensors, outputs, request)


def _written_in_place(program: Any) -> list[Operand]:
    """For a wrapper that returns nothing, as of `sgd_`, whose name says that it needs not."""
    last = program.global_block().ops[-1:]
    return [value for op in last if op.definition.name.endswith("_") for value in op.results()]


def _named(case: OpCase, returned: list[Any]) -> dict[str, Operand]:
    if not returned or not all(isinstance(result, Operand) for result in returned):
        raise TypeError(f"python_api must return the op's results, but returned {returned}")
    every = case.output_names(list(case.output_slots))
    names = case.output_names(case.api_outputs) or every
    if len(returned) > len(names) and names == every[: len(names)]:
        names = every  # Paddle's `_C_ops` hide some results that ours return
    elif case.api_outputs and len(returned) < len(names):
        raise ValueError(f"python_api returned {len(returned)} result(s), for {names}")
    if len(returned) > len(names):
        raise ValueError(f"python_api returned {len(returned)} result(s), for {names}")
    return dict(zip(names, returned, strict=False))


def _call_text(case: OpCase, arguments: list[Any]) -> str:
    order = ", ".join("|".join(names) for names in case.definition.api_order)
    return f"{tuple(arguments)}; the op's order is ({order}), so another needs a wrapper"


def translated(built: Built) -> Built:
    program, values = pir.translate(built.program)
    kept = {name: fetch for name, fetch in built.fetches.items() if name != "XShape"}
    return Built(program, built.feed, {name: values[fetch] for name, fetch in kept.items()})


def claims_a_port(case: OpCase) -> bool:
    """If so, a missing rule is a failure."""
    return case.definition in RULES or case.definition.retired or case.python_api is not None


def translates_back(built: Built) -> bool:
    definitions = [op.definition for op in built.program.global_block().walk()]
    return all(
        d in RULES or d.name.startswith(("builtin.", "cf.", "pd_op.data")) for d in definitions
    )


def _declare(arrays: Mapping[str, HostArray], open: Collection[str] = ()) -> dict[str, Operand]:
    return {
        name: static.data(name, [OPEN] * x.ndim if name in open else x.shape, x.dtype)
        for name, x in arrays.items()
    }


def substitute(value: Any, tensors: Mapping[str, Operand]) -> Any:
    if isinstance(value, Fed):
        return tensors[value.name]
    return [substitute(item, tensors) for item in value] if isinstance(value, list) else value


def _flat(results: Any) -> list[Any]:
    if not isinstance(results, list | tuple):
        return [results]
    return [result for nested in results for result in _flat(nested)]


def _finish(
    program: Any,
    case: OpCase,
    tensors: dict[str, Any],
    outputs: dict[str, Any],
    request: GradientRequest | None,
) -> Built:
    program.random_seed = RANDOM_SEED
    if request is None:
        return Built(program, case.feed, outputs)
    # Gradient flags are read when the backward graph is built, so these may follow the forward op.
    for tensor in tensors.values():
        tensor.stop_gradient = False
    weights = {f"{name}@COTANGENT": array for name, array in request.cotangents.items()}
    gradients = static.gradients(
        [outputs[name] for name in request.cotangents],
        [tensors[name] for name in request.inputs],
        list(_declare(weights).values()),
        request.frozen,
    )
    for name, gradient in zip(request.inputs, gradients, strict=True):
        if gradient is None:
            raise AssertionError(f"no gradient reaches {name} from {list(request.cotangents)}")
    fetches = {f"{name}@GRAD": grad for name, grad in zip(request.inputs, gradients, strict=True)}
    return Built(program, case.feed | weights, fetches)
