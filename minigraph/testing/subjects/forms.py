"""A case as a script: the legacy op, the PIR ops that we make of it, or a file that we saved."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.formats.saving import encode
from minigraph.ir import pir
from minigraph.ir.common import kinds
from minigraph.ir.pir import builtin
from minigraph.migration.records import Route
from minigraph.testing import routes
from minigraph.testing.op_case import Fed, OpCase
from minigraph.testing.routes import GradientRequest
from minigraph.testing.subjects.script import Code, Script, Writer, call, source
from minigraph.testing.tables.variations import as_model

_CONSTANTS: dict[kinds.Kind, str] = {
    kinds.scalar: "pd_op.full",
    kinds.int_array: "pd_op.full_int_array",
}
# Since 3.3 their `_C_ops` take the public function's arguments, and abort on the op's.
_PUBLIC_ONLY = {"pd_op.argmax": "paddle.argmax", "pd_op.argmin": "paddle.argmin"}
# What Paddle keeps for its own gradient ops.
_NO_DATA = ("XShape", "InnerCache")


def _output_slots(case: OpCase) -> list[str]:
    """Paddle has no `ParamOut` without a `Param` to rewrite."""
    absent = {f"{slot}Out" for slot in case.definition.signature.inputs if slot not in case.inputs}
    return [slot for slot in case.output_slots if slot not in absent]


def fetched(case: OpCase, request: GradientRequest | None) -> list[str]:
    """A random op's gradients come with the outputs that they follow."""
    outputs = case.output_names([slot for slot in _output_slots(case) if slot not in _NO_DATA])
    if request is None:
        return outputs
    return [f"{name}@GRAD" for name in request.inputs] + (outputs if case.is_random else [])


def build(
    writer: Writer, case: OpCase, wanted: Collection[str] = ()
) -> tuple[dict[str, Code], dict[str, Code]]:
    """Writes the op, and returns its inputs and outputs. The `wanted` inputs get gradients."""
    if case.is_composite:
        raise NotImplementedError("the op cannot stand alone")
    if case.is_random:
        writer.line("paddle.seed(1)")
    inputs = {
        name: writer.data(name, x, name in wanted, name in case.open_inputs)
        for name, x in case.feed.items()
    }
    return inputs, (_pir_ops if writer.route == "pir" else _legacy_op)(writer, case, inputs)


def spelled_out(case: OpCase, request: GradientRequest | None, route: Route, device: str) -> Script:
    """Paddle builds the op, with its own types and defaults. Raises if that takes a sub-block."""
    writer = Writer(route, device)
    inputs, outputs = build(writer, case, request.inputs if request else ())
    results = [outputs[name] for name in fetched(case, request) if name in outputs]
    if request is None:
        return writer.script(case.feed, source(results))
    targets = [outputs[name] for name in request.cotangents]
    weights = {f"{name}_weights": array for name, array in request.cotangents.items()}
    seeds = [
        writer.cotangent(name, array, target)
        for target, (name, array) in zip(targets, weights.items(), strict=True)
    ]
    gradients = call("paddle.static.gradients", targets, [inputs[n] for n in request.inputs], seeds)
    writer.line(f"fetch = {gradients}")
    return writer.script(case.feed | weights, f"fetch + {source(results)}" if results else "fetch")


def from_a_file(case: OpCase, route: Route, device: str, pir_version: int) -> Script:
    """Its results are those of the first output slot. Raises if the format cannot hold the case."""
    path = Path("case.json" if route == "pir" else "case.pdmodel")
    files = encode(as_model(case), path, pir_version).files
    writer = Writer(route, device)
    writer.line("import tempfile; prefix = tempfile.mkdtemp() + '/case'")
    for name, content in files.items():
        writer.line(f"with open(prefix + {name.suffix!r}, 'wb') as file: file.write({content!r})")
    writer.line("main, names, fetch = paddle.static.load_inference_model(prefix, exe)")
    return writer.script(case.feed, "fetch")


def _legacy_op(writer: Writer, case: OpCase, inputs: Mapping[str, Code]) -> dict[str, Code]:
    def spelled(value: object) -> object:
        if isinstance(value, Fed):
            return inputs[value.name]
        if isinstance(value, list | tuple):
            has_tensors = any(isinstance(item, Fed) for item in value)
            return list(map(as_a_tensor if has_tensors else spelled, value))
        return value.code if isinstance(value, DType) else value

    def as_a_tensor(item: object) -> object:
        """A list holds only tensors or only numbers."""
        if isinstance(item, Fed):
            return inputs[item.name]
        return writer.let("constant", call("paddle.full", [1], item, "int32"))

    writer.line("block = main.global_block()")
    inferred = routes.build_legacy(case).fetches  # a reference may have computed in doubles
    slots, in_place = _output_slots(case), case.definition.storage.in_place
    outputs = {
        name: inputs[case.input_names(in_place[slot])[0]]
        if slot in in_place
        else writer.output(name, inferred[name].dtype if name in case.expected else None)
        for slot in slots
        for name in case.output_names(slot)
    }
    unread = {**case.definition.storage.fixed, **case.definition.storage.ignored}
    append = call(
        "block.append_op",
        type=case.definition.name,
        inputs={slot: spelled(fed) for slot, fed in case.inputs.items()},
        outputs={s: [outputs[name] for name in case.output_names(s)] for s in slots},
        attrs={name: value for name, value in unread.items() if value is not None}
        | {name: spelled(_attribute(case, name)) for name in case.attrs},
    )
    writer.line(append)
    return outputs


def _attribute(case: OpCase, name: str) -> object:
    """Of the type that the op declares, since a test may write 1 for 1.0, or a dtype's name."""
    value, parameter = case.attrs[name], case.definition.signature.parameters.get(name)
    items = value if isinstance(value, list) else [value]
    if parameter is None or any(isinstance(item, Fed) for item in items):
        return value
    typed = parameter.kind(value)
    if name in case.definition.storage.integers and isinstance(typed, tuple):
        return list(map(int, typed))
    return -1 if typed is None else typed


def _pir_ops(writer: Writer, case: OpCase, inputs: Mapping[str, Code]) -> dict[str, Code]:
    built = routes.translated(routes.build_legacy(case))
    values: dict[pir.Value | None, Code] = {None: Code("None")}

    def spelled(value: pir.Value | None) -> Code:
        """A constant is built only where it must be a tensor."""
        if value is not None and value not in values:
            _pir_op(writer, value.producer, values, spelled)
        return values[value]

    for op in built.program.global_block().ops:
        if op.definition is builtin.data:
            values[op.result(0)] = inputs[op.attributes["name"]]
        elif op.name() not in _CONSTANTS.values():
            _pir_op(writer, op, values, spelled)
    return {name: spelled(value) for name, value in built.fetches.items()}


def _pir_op(
    writer: Writer,
    op: pir.Operation,
    values: dict[pir.Value | None, Code],
    spelled: Callable[[pir.Value | None], Code],
) -> None:
    """Paddle's functions take and give a vector as a list."""
    if op.definition is builtin.combine:
        values[op.result(0)] = Code(source(list(map(spelled, op.operands))))
        return
    if op.definition is builtin.split:
        vector = spelled(op.operands[0])
        values |= {value: Code(f"{vector}[{n}]") for n, value in enumerate(op.values)}
        return
    definition = op.definition
    arguments = [_argument(op, name, spelled) for name in definition.api_order]
    built = call(f"paddle._C_ops.{op.name().removeprefix('pd_op.')}", *arguments)
    if op.name() in _PUBLIC_ONLY:
        x, axis, keepdims, flatten, _ = arguments
        dtype = op.attributes["dtype"].name
        built = call(_PUBLIC_ONLY[op.name()], x, None if flatten else axis, keepdims, dtype)
    if len(op.values) == 1 and not op.name().endswith("_"):
        values[op.result(0)] = writer.let(definition.outputs[0], built)
        return
    writer.line(built)  # which returns only some of the op's results
    vectors = [value for value in op.values if value.is_vector]  # a split of each follows the op
    results = writer.let("outputs", f"main.global_block().ops[{-1 - len(vectors)}].results()")
    values |= {value: Code(f"{results}[{n}]") for n, value in enumerate(op.values)}
    for n, value in enumerate(vectors, -len(vectors)):
        values[value] = writer.let("parts", f"main.global_block().ops[{n}].results()")


def _argument(op: pir.Operation, name: str, spelled: Callable[[pir.Value | None], Code]) -> object:
    definition, operands = op.definition, op.inputs()
    if name == "place":
        return Code("paddle.base.core.Place()")
    if name in operands:
        return constants[name] if name in (constants := _constants(op)) else spelled(operands[name])
    value = {**definition.storage.ignored, **definition.storage.fixed, **op.attributes}[name]
    if isinstance(value, DType):
        return Code("paddle.bool" if value is dtypes.bool_ else f"paddle.{value.name}")
    is_a_dtype = name in op.attributes and value is None
    return Code("paddle.base.core.DataType.UNDEFINED") if is_a_dtype else value


def _constants(op: pir.Operation) -> dict[str, object]:
    """Its Scalars and IntArrays as Python values, unless one of them must be a tensor."""
    parameters, constants = op.definition.signature.parameters, {}
    for name, operand in op.inputs().items():
        if constant := _CONSTANTS.get(parameters[name].kind):
            if operand.producer.name() != constant:
                return {}
            constants[name] = operand.producer.attributes["value"]
    return constants
