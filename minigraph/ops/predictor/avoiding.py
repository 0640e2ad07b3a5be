"""Declaring a detour round a oneDNN kernel, for an op in both IRs."""

from collections.abc import Callable, Sequence
from functools import partial

from minigraph.core.dtypes import DType, float32
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import Release
from minigraph.ir.common.operand import Operand, map_operands
from minigraph.ir.common.releases import EVER, ClientFault
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.predictor.forms import (
    first_input,
    forms_of,
)

Respelling = Callable[[Definition, Build, OpView, Operand], object]


def avoids(
    what: str,
    names: str,
    since: Release = (0, 0),
    until: Release = EVER,
    dtypes: Sequence[DType] = (float32,),
) -> Callable[[Respelling], Respelling]:
    """Decorator: a detour for the ops in both IRs. It also gets the first input, of `dtypes`."""

    def add(respell: Respelling) -> Respelling:
        def rule(definition: Definition, build: Build, op: OpView) -> object:
            x = first_input(definition, op)
            return respell(definition, build, op, x) if x.dtype in dtypes else None

        for form in forms_of(names):
            form.written_as(ClientFault(f"Paddle's predictor {what}"), since, until)(
                partial(rule, form)
            )
        return respell

    return add


def on(definition: Definition, build: Build, op: OpView, x: Operand, **changed: object) -> object:
    return build(definition, **vars(op) | changed | {definition.signature.inputs[0]: x})


def between_casts(
    dtype: DType, definition: Definition, build: Build, op: OpView, x: Operand
) -> object:
    """The op between two casts. oneDNN has no kernel for float64."""
    cast = partial(in_pir_terms(build), "pd_op.cast")
    results = {"all": on(definition, build, op, cast(x, dtype))}
    return map_operands(lambda y: cast(y, x.dtype), results)["all"]
