"""`@op`: one declaration for an op whose two forms differ only in spelling.

It still makes two definitions, one in each IR, and the rules between them. They share a lowering,
so only a test's own reference, written in the legacy spelling, shows that the spellings are right.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from minigraph.core.dtypes import ALL, DType
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build
from minigraph.ir.common.definition import P, Q, R_co, S
from minigraph.ir.common.history import Entry
from minigraph.ir.common.signature import REQUIRED, Parameter, Signature, unescaped
from minigraph.ir.common.storage import Wide
from minigraph.ir.correspondence import Link, alternatives, register_rules, result_links
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.kernels.manipulation.layout import xshape
from minigraph.tracing import UnaryKernel


class Spelled(NamedTuple):
    """A parameter in the legacy op: "A|B[]|c" is tensor A, list B, or else attribute c."""

    names: str
    default: object = REQUIRED
    """The legacy op's, if it is not the PIR op's."""
    prepare: Callable[[Build, Any], object] | None = None
    """Turns a PIR argument into one that the legacy op can hold."""


class LegacyForm(NamedTuple):
    """What else differs in the legacy op. See `LegacyOptions`."""

    name: str = ""
    outputs: str = ""
    order: str = ""
    """Slots or attributes that come in another order than PIR's."""
    api_order: str = ""
    ignores: Mapping[str, object] = {}
    fixes: Mapping[str, object] = {}
    in_place: Mapping[str, str] = {}


class RegularOp(PirOp[P, R_co]):
    """A PIR op, with the legacy op that was declared with it."""

    legacy: LegacyOp[..., R_co]
    links: dict[str, Link]

    def grad(
        self, *of_inputs: str, order: Sequence[str] = ()
    ) -> Callable[[Callable[Q, S]], PirOp[Q, S]]:
        """Decorator: the gradient of these operands is an op of its own, in both IRs.

        A parameter that is named after one of the op's has its kind and its default. The others
        are results, or results' gradients. `order` is that of the attributes, if not the op's.
        """

        def define(lower: Callable[Q, S]) -> PirOp[Q, S]:
            declared, inherited = Signature.of(lower), self.signature.parameters
            own = [inherited.get(name, p) for name, p in declared.parameters.items()]
            signature = Signature(_sorted(own, order or inherited), bundles=declared.bundles)
            pir = self.add_gradient_op(lower, of_inputs, signature)

            every = self.links | result_links(self.legacy, self)
            links = {name: every[name] for name in signature.parameters}
            forward = self.legacy.signature.parameters
            slots = [
                forward.get(name) or Parameter(name, declared.parameters[own].kind, REQUIRED, False)
                for own, link in links.items()
                for name in link.names
            ]
            legacy = self.legacy.add_gradient_op(
                _respelled(lower, signature, links),
                tuple(self.links[name].names[-1] for name in of_inputs),
                Signature(_sorted(_required_first(slots), forward)),
            )
            register_rules(legacy, pir, links)
            return pir

        return define

    def record(self, *entries: Entry) -> None:
        """Add to the op's history."""
        self.legacy.record(*entries)

    def for_inference_only(self) -> None:
        super().for_inference_only()
        self.legacy.for_inference_only()


def op(
    name: str,
    /,
    results: str = "out",
    *,
    legacy: str | LegacyForm = "",
    dtypes: tuple[DType, ...] = ALL,
    differentiable: bool = True,
    api_order: str = "",
    ignores: Mapping[str, object] = {},
    fixes: Mapping[str, object] = {},
    in_place: Mapping[str, str] = {},
    **spellings: str | Spelled,
) -> Callable[[Callable[Q, S]], RegularOp[Q, S]]:
    """Decorator: define `pd_op.<name>` and its legacy op by one function, in PIR's terms.

    `results` are names with spaces between, and `dtypes` declares those that the kernel takes.
    Each further keyword spells a parameter for the legacy op. Without one, the operand `img_size`
    is the slot `ImgSize`, and anything else is an attribute of the same name.
    """
    form = LegacyForm(legacy) if isinstance(legacy, str) else legacy
    spellings = {unescaped(name): spelling for name, spelling in spellings.items()}

    def define(lower: Callable[Q, S]) -> RegularOp[Q, S]:
        declared = Signature.of(lower)
        attributes = [each for each in api_order.split() if each in declared.attributes]
        parameters = _in_order(declared.parameters.values(), attributes)
        pir = RegularOp(
            f"pd_op.{name}",
            lower,
            results,
            Signature(parameters, declared.is_random, declared.bundles),
            differentiable=differentiable,
            api_order=api_order,
            ignores=ignores,
            fixes=fixes,
            in_place=in_place,
        )
        pir.require_names("argument", spellings, declared.parameters)
        spelled = {p.name: _spelling(p, spellings.get(p.name)) for p in parameters}
        pir.links = {}
        pir.legacy = _legacy_op(pir, form, spelled, dtypes)
        pir.links |= {name: _link(pir.legacy, spelling) for name, spelling in spelled.items()}
        register_rules(pir.legacy, pir, pir.links)
        return pir

    return define


def _legacy_op(
    pir: RegularOp[..., S], form: LegacyForm, spelled: dict[str, Spelled], dtypes: tuple[DType, ...]
) -> LegacyOp[..., S]:
    slots, overrides, attributes = list[Parameter](), list[Parameter](), list[Parameter]()
    for name in (name for name in pir.api_order if name in spelled):
        *overriding, own = _legacy_parameters(pir.signature.parameters[name], spelled[name])
        overrides += overriding
        (attributes if own.is_attribute else slots).append(own)
    overrides.sort(key=lambda slot: slot.kind is kinds.tensors)
    parameters = _in_order(_required_first(overrides + slots) + attributes, form.order.split())

    in_paddle = (spelled.get(name, Spelled(name)).names for name in pir.api_order)
    api_order = " ".join(names.replace("[]", "") for names in in_paddle if names != "place")
    outputs = form.outputs or " ".join(map(camel_case, pir.outputs))
    legacy = LegacyOp(
        form.name or pir.name.removeprefix("pd_op.").rstrip("_"),
        _respelled(pir.lower, pir.signature, pir.links, xshape if "XShape" in outputs else None),
        outputs,
        Signature(parameters, pir.signature.is_random),
        differentiable=pir.differentiable,
        dtypes=dtypes,
        api_order=form.api_order or api_order,
        ignores=form.ignores,
        fixes=form.fixes,
        in_place=form.in_place,
    )
    legacy.require_names("argument", form.order.split(), legacy.signature.parameters)
    return legacy


def _spelling(parameter: Parameter, given: str | Spelled | None) -> Spelled:
    if given is None:
        is_slot = parameter.kind in kinds.SLOTS
        given = camel_case(parameter.name) if is_slot else parameter.name
    return Spelled(given) if isinstance(given, str) else given


def camel_case(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def _legacy_parameters(parameter: Parameter, spelled: Spelled) -> list[Parameter]:
    """The slots that can override the parameter, and then the parameter itself."""
    *slots, name = spelled.names.split("|")
    kind = parameter.kind
    default = parameter.default if spelled.default is REQUIRED else kind(spelled.default)
    if slots and kind is kinds.int_array:
        kind, default = kinds.ints, () if spelled.default is REQUIRED else default
    elif slots:
        kind = kinds.integer if isinstance(default, int) else kinds.real
    overrides = [
        Parameter(slot.removesuffix("[]"), kinds.tensors, [], False)
        if slot.endswith("[]")
        else Parameter(slot, kinds.optional_tensor, None, False)
        for slot in slots
    ]
    marks = tuple(m for m in parameter.marks if not (isinstance(m, Wide) and m.since))
    return [*overrides, Parameter(name, kind, default, kind not in kinds.SLOTS, marks)]


def _link(legacy: LegacyOp, spelled: Spelled) -> Link:
    link, prepare = alternatives(legacy, spelled.names.replace("[]", "")), spelled.prepare
    if prepare is None:
        return link
    return link._replace(write=lambda build, value: link.write(build, prepare(build, value)))


def _respelled(
    lower: Callable[..., S],
    signature: Signature,
    links: Mapping[str, Link],
    shape_record: UnaryKernel | None = None,
) -> Callable[..., Any]:
    """`lower` as a function of the legacy op's slots and attributes."""

    def legacy_lower(**args: Any) -> object:
        view = SimpleNamespace(**args)
        in_pir = signature.bundled({name: link.read(view) for name, link in links.items()})
        results = lower(**in_pir, stream=view.stream) if signature.is_random else lower(**in_pir)
        return (results, shape_record(view.X)) if shape_record else results

    legacy_lower.__module__ = lower.__module__
    return legacy_lower


def _required_first(parameters: Iterable[Parameter]) -> list[Parameter]:
    return sorted(parameters, key=lambda p: p.is_attribute or p.default is not REQUIRED)


def _sorted(parameters: Sequence[Parameter], order: Iterable[str]) -> list[Parameter]:
    """Inputs and then attributes. Those of either that `order` has follow it."""
    inputs = [p for p in parameters if not p.is_attribute]
    attributes = [p for p in parameters if p.is_attribute]
    return _in_order(inputs, order) + _in_order(attributes, order)


def _in_order(parameters: Iterable[Parameter], order: Iterable[str]) -> list[Parameter]:
    """Those that `order` names change places to follow it, and the others stay."""
    by_name = {parameter.name: parameter for parameter in parameters}
    moving = [name for name in order if name in by_name]
    successors = iter(moving)
    return [by_name[next(successors) if name in moving else name] for name in by_name]
