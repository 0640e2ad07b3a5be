"""A PIR op for a legacy op that is defined already, and the spellings between the two."""

from typing import NamedTuple

from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.migration.catalogue import find
from minigraph.migration.drafts import parameters
from minigraph.migration.drafts.forms import Form, pir_form, spelled_names
from minigraph.migration.drafts.source import Parameter, identifier


class Linked(NamedTuple):
    form: Form
    gradient: list[Parameter] | None
    """The parameters of its gradient op, if the legacy op has one."""
    spellings: dict[str, str] | None
    """For `correspond`, if that is enough."""


def counterpart(op: LegacyOp) -> Linked:
    """Paddle's own, if the catalogue has one, or else the legacy op in PIR's style."""
    entry, own = find(op.name), op.signature.parameters
    schemas = entry.pir.items() if entry else ()
    if found := next(((n, s) for n, s in schemas if _is_free(n, op)), None):
        form = pir_form(*found)
        names = {n: spelled_names(a.spelling or "") for n, a in found[1].arguments.items()}
        links = {p.name: [n for n in names[p.name] if n in own] for p in form.parameters}
        links = {name: spelled for name, spelled in links.items() if spelled}
    else:
        form, links = _restyled(op)
    in_pir = {legacy: name for name, spelled in links.items() for legacy in spelled}
    is_enough = len(form.results) == len(op.outputs) and in_pir.keys() >= {*op.signature.required}
    is_enough &= all(p.name in links for p in form.parameters if p.is_required)

    gradient = None
    if not op.differentiable:
        form.differentiated = []
    elif op.grad_op and is_enough:
        by_name = {p.name: p for p in form.parameters}
        for slot, (result, annotation) in zip(op.outputs, form.results.items(), strict=True):
            in_pir |= {slot: result, f"{slot}_GRAD": f"{result}_grad"}
            by_name |= {name: Parameter(name, annotation) for name in (result, f"{result}_grad")}
        taken = op.grad_op.signature.parameters
        gradient = [by_name[n] for n in dict.fromkeys(in_pir[n] for n in taken if n in in_pir)]
        slots = [slot.removesuffix(op.grad_suffix) for slot in op.grad_op.outputs]
        form.differentiated = [in_pir[slot] for slot in slots if slot in in_pir]
        is_enough = all(slot in taken for p in gradient for slot in links.get(p.name, ()))
    elif op.grad_op:
        gradient = form.gradient_parameters(PirOp.grad_suffix)
    spellings = {name: "|".join(spelled) for name, spelled in links.items()}
    return Linked(form, gradient, spellings if is_enough else None)


def _is_free(pir_name: str, op: LegacyOp) -> bool:
    """A package's op takes the place of minigraph's own, and so may its counterpart."""
    taken = PirOp.registry.get(pir_name)
    return taken is None or (taken.is_built_in and not op.is_built_in)


def _restyled(op: LegacyOp) -> tuple[Form, dict[str, list[str]]]:
    links: dict[str, list[str]] = {}
    own = []
    for parameter in parameters.of_definition(op):
        name = identifier(parameter.name)
        while name == "name" or name in links:
            name += "_"
        links[name] = [parameter.name]
        own.append(parameter._replace(name=name))
    results = dict.fromkeys(map(identifier, op.outputs), "Tensor")
    inputs = [name for name, [slot] in links.items() if slot in op.signature.differentiable]
    return Form(f"pd_op.{op.name}", own, results, inputs, {}), links
