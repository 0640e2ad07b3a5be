"""The decorator and the signature that define one of Paddle's ops, in one IR or in both."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec import UNSET

from minigraph.ir.common.storage import HINTS, NEUTRAL, PLACE
from minigraph.ir.declaration import camel_case
from minigraph.migration.catalogue import Argument, LegacySchema, PirSchema
from minigraph.migration.drafts import parameters
from minigraph.migration.drafts.parameters import can_declare, family, is_wide
from minigraph.migration.drafts.source import Code, Parameter, call, positional

_FLOATS = Code("extend.FLOATS")
_CONSTANTS = ("bool", "int32", "float32", "str", "int32[]")
"""The types that a file gives the values of `fixes`."""


@dataclass
class Form:
    name: str
    parameters: list[Parameter]
    """In the order of its API function."""
    results: dict[str, str]
    """Each one's annotation."""
    differentiated: list[str]
    options: dict[str, object]
    left_out: list[str] = field(default_factory=list)
    """Arguments that no annotation describes."""

    def gradient_parameters(self, suffix: str) -> list[Parameter]:
        """The op's, and its first result's gradient."""
        result, annotation = next(iter(self.results.items()))
        own = (p for p in self.parameters if p.name != result + suffix)
        return [Parameter(result + suffix, annotation), *own]


def legacy_form(name: str, schema: LegacySchema) -> Form:
    given = {n: a for n, a in (schema.inputs | schema.attributes).items() if not a.extra}
    own = [
        parameters.of_legacy(n, argument, n in schema.attributes)
        for n, argument in given.items()
        if can_declare(n, argument) and n not in HINTS
    ]
    own.sort(key=lambda p: p.is_attribute or not p.is_required)
    inputs = [p.name for p in own if p.is_required and not p.is_attribute]
    differentiated = inputs[:1] if schema.has_gradient else []
    options = {"dtypes": _FLOATS, "ignores": _extras(schema)}
    left_out = [n for n, argument in given.items() if not can_declare(n, argument)]
    return Form(name, own, _results(schema.outputs), differentiated, _given(options), left_out)


def pir_form(name: str, schema: PirSchema, twins: Mapping[str, Argument] | None = None) -> Form:
    """With `twins`, it has only the parameters that have one in the legacy op."""
    given = {n: a for n, a in schema.arguments.items() if a.type != "place"}
    own = [
        parameters.of_pir(n, argument, n in schema.attributes, (twins or {}).get(n))
        for n, argument in given.items()
        if can_declare(n, argument) and (twins is None or n in twins)
    ]
    in_order = [p.name for p in sorted(own, key=lambda p: p.is_attribute)]
    options = {
        "api_order": list(schema.arguments) != in_order
        and " ".join(n for n in schema.arguments if n not in given or can_declare(n, given[n])),
        "ignores": len(given) < len(schema.arguments) and PLACE,
    }
    differentiated = [
        p.name for p in own if given[p.name].has_gradient and p.annotation.startswith("Tensor")
    ]
    left_out = [n for n, argument in given.items() if not can_declare(n, argument)]
    return Form(name, own, _results(schema.results), differentiated, _given(options), left_out)


def regular_form(name: str, old: LegacySchema, pir_name: str, new: PirSchema) -> Form | None:
    """For `@op`, if the two ops differ only in spelling."""
    spellings = {n: a.spelling for n, a in new.arguments.items() if a.spelling}
    theirs = old.inputs | old.attributes
    twins = {n: theirs[spelled_names(spelling)[-1]] for n, spelling in spellings.items()}
    used = {each for spelling in spellings.values() for each in spelled_names(spelling)}
    pir_only = {n: a for n, a in new.arguments.items() if n not in twins and a.type != "place"}
    legacy_only = {n: a for n, a in theirs.items() if not (n in used or a.extra or n in HINTS)}
    outputs = [result.spelling or "" for result in new.results.values()]

    form = pir_form(pir_name.removeprefix("pd_op."), new, twins)
    if not (
        not form.left_out
        and all(_is_alike(new.arguments[n], twin, n in new.attributes) for n, twin in twins.items())
        and all(map(_can_be_fixed, [*pir_only.values(), *legacy_only.values()]))
        and pir_only.keys().isdisjoint(new.operands)
        and set(outputs) == old.outputs.keys()
        and not (form.differentiated and "Tensors" in form.results.values())
    ):
        return None

    in_legacy = {
        "outputs": outputs != list(map(camel_case, new.results)) and " ".join(outputs),
        "api_order": pir_only and " ".join(spellings.values()).replace("[]", ""),
        "ignores": {n: value for n, value in _extras(old).items() if n not in used},
        "fixes": {n: argument.default for n, argument in legacy_only.items()},
    }
    legacy: object = name != form.name.rstrip("_") and name
    if differences := _given(in_legacy):
        legacy = call("extend.LegacyForm", name, **differences)
    options = {"legacy": legacy, "dtypes": _FLOATS, **form.options}
    options["fixes"] = {n: argument.default for n, argument in pir_only.items()}
    operands = positional([p for p in form.parameters if not p.is_attribute])
    for parameter in [*operands, *(p for p in form.parameters if p.is_attribute)]:
        options[parameter.name] = _spelled(parameter, spellings[parameter.name], twins)
    form.options = _given(options)
    return form


def relate(legacy: Form, schema: PirSchema | None) -> None:
    """Tells a legacy op that is declared alone what its PIR op shows, or that it has none."""
    if schema is None:
        legacy.options["retired"] = True
        return
    own = {p.name for p in legacy.parameters}
    arguments = [argument for argument in schema.arguments.values() if argument.type != "place"]
    spelled = [spelled_names(argument.spelling or "") for argument in arguments]
    if all(own.issuperset(names) for names in spelled):
        legacy.options["api_order"] = " ".join(map("|".join, spelled))
    slots = [a.spelling for a in arguments if a.has_gradient and a.spelling in own and a.spelling]
    legacy.differentiated = slots or legacy.differentiated


def spelled_names(spelling: str) -> list[str]:
    return spelling.replace("[]", "").split("|")


def _spelled(parameter: Parameter, spelling: str, twins: Mapping[str, Argument]) -> object:
    """None if `@op` would spell it so anyway."""
    twin = twins[parameter.name]
    default = parameters.legacy_default(parameter, twin)
    if twin.default is UNSET and "|" in spelling and family(twin) == "int":
        default = 0  # by which `@op` knows that the attribute is an int
    if not parameter._replace(default=default).is_required and default != parameter.default:
        return call("extend.Spelled", spelling, default)
    is_slot = parameter.annotation.startswith("Tensor")
    return (
        None
        if spelling == (camel_case(parameter.name) if is_slot else parameter.name)
        else spelling
    )


def _is_alike(pir: Argument, twin: Argument, is_attribute: bool) -> bool:
    ours, theirs = family(pir), family(twin)
    if "tensor" in ours + theirs:
        return (ours, pir.optional) == (theirs, twin.optional)
    if ours == "scalar" or (not is_attribute and ours != "int[]"):
        return theirs in ("int", "float")
    if ours == "int[]" and "|" in (pir.spelling or "") and twin.default:
        return False  # `@op` makes such an attribute empty by default
    if is_attribute and is_wide(twin) and (pir.wide_since or "32" in pir.type):
        return False
    return theirs in (ours.replace("dtype", "int"), "unknown")


def _can_be_fixed(argument: Argument) -> bool:
    return argument.type in _CONSTANTS and argument.default is not UNSET


def _extras(schema: LegacySchema) -> dict[str, None]:
    """Paddle's files have them, and its translator drops them."""
    extras = (name for name, argument in schema.attributes.items() if argument.extra)
    return dict.fromkeys(name for name in extras if name not in HINTS and name not in NEUTRAL)


def _results(results: Mapping[str, Argument]) -> dict[str, str]:
    return {n: "Tensors" if a.type.endswith("[]") else "Tensor" for n, a in results.items()}


def _given(options: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in options.items() if value}
