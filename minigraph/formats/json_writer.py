"""A PIR program as the bytes of a .json, in any version of the format."""

import json
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

from minigraph.core.array_types import innermost, is_array
from minigraph.core.dtypes import Category
from minigraph.core.errors import blame
from minigraph.core.types import Json, JsonObject, TensorType
from minigraph.formats import annotations, json_names
from minigraph.formats.attributes import Attribute, stored_attributes
from minigraph.formats.model import Model
from minigraph.ir import pir
from minigraph.ir.common.operand import Operand
from minigraph.ir.pir import builtin

_ANY_PLACE, _HOST = (0, 0, ""), (1, 0, "")


def encode(model: Model, version: int) -> bytes:
    """`model` is what `for_saving` gave."""
    program = model.program
    assert isinstance(program, pir.Program)
    top = program.global_block()
    values = [value for op in top.walk() for value in op.values]
    numbers: dict[Operand | None, int] = {None: 0}
    numbers |= {value: n for n, value in enumerate(values, start=1)}
    first_free = len(numbers)
    blocks = {block: number for number, block in enumerate(program.blocks)}
    arguments = (value for block in blocks for value in block.arguments)
    numbers |= {value: -n for n, value in enumerate(arguments, start=1)}
    declared: dict[Operand, TensorType] = dict(_passed_arrays(top))
    declared |= {output.operand: output.type for output in model.outputs}
    annotated = annotations.to_write(top.walk())

    def result(value: pir.Value) -> JsonObject:
        if value.is_vector:
            type_ = _tagged("0.t_vec", [_type(part.type) for part in value.symbol])
        else:
            type_ = _type(declared.get(value, value.type))
        return {"%": numbers[value], "TT": type_}

    def operation(op: pir.Operation) -> JsonObject:
        if op.definition is builtin.parameter:
            return _parameter(op.result(0), result(op.result(0)))
        own = {} if op.definition.is_variadic else _attributes(op, version)
        described = _op(
            op.name(),
            own | {each.name: _value(each) for each in annotated.get(op, ())},
            [numbers[operand] for operand in op.operands],
            list(map(result, op.values)),
            stop_gradient=[value.stop_gradient for value in op.values],
        )
        if op.regions:
            described["regions"] = list(map(region, op.regions))
        return described

    def region(block: pir.Block, epilogue: Sequence[JsonObject] = ()) -> JsonObject:
        args: list[JsonObject] = [
            {"#": numbers[value], "TT": _type(value.type)} for value in block.arguments
        ]
        ops = [*map(operation, block.operations), *epilogue]
        described: JsonObject = {"#": f"block_{blocks[block]}", "args": args, "ops": ops}
        return {"#": f"region_{blocks[block]}", "blocks": [described]}

    fetches = []
    for column, (name, value, type_) in enumerate(model.outputs):
        attributes: JsonObject = {
            "name": _tagged("0.a_str", name),
            "col": _tagged("0.a_i32", column),
        }
        results: list[JsonObject] = [{"%": first_free + column, "TT": _type(type_)}]
        flags = {"persistable": [True], "stop_gradient": [value.stop_gradient]}
        fetches.append(_op("pd_op.fetch", attributes, [numbers[value]], results, **flags))

    document = {
        "base_code": {"magic": "pir", "trainable": True, "version": version},
        "program": {"regions": [region(top, fetches)]},
    }
    return json.dumps(
        document, separators=(",", ":"), allow_nan=False, check_circular=False
    ).encode()


def _passed_arrays(top: pir.Block) -> Iterator[tuple[pir.Value, TensorType]]:
    """An array must enter a loop, or leave a region, with the type of the op's result."""
    for op in (op for op in top.walk() if op.regions):
        for passed in (op.operands[1:], *(region.yielded for region in op.regions)):
            # A loop's region yields its condition first.
            for value, result in zip(reversed(passed), reversed(op.values), strict=False):
                if value is not None and is_array(value.dtype):
                    yield value, result.type


def _tagged(tag: str, data: Json) -> JsonObject:
    return {"#": tag, "D": data}


@lru_cache(256)
def _type(type_: TensorType) -> JsonObject:
    element = {"#": json_names.ELEMENT_TAGS[innermost(type_.dtype)]}
    if is_array(type_.dtype):
        return _tagged("1.t_dense_tensor_array", [element, type_.shape, "NCHW"])
    return _tagged("0.t_dtensor", [element, type_.shape, "NCHW", [], 0])


def _parameter(value: pir.Value, result: JsonObject) -> JsonObject:
    """A is: distributed, parameter, clipped, name. OA is: persistable, stop_gradient, trainable."""
    flags = [1, int(value.stop_gradient), int(not value.stop_gradient)]
    return {"#": "p", "A": [0, 1, 1, value.name], "DA": [], "O": result, "OA": flags, "QA": []}


def _op(
    name: str,
    attributes: JsonObject,
    operands: list[int],
    results: list[JsonObject],
    **flags: list[bool],
) -> JsonObject:
    return {
        "#": json_names.short_name(name),
        "A": [{"AT": value, "N": label} for label, value in attributes.items()],
        "I": [{"%": number} for number in operands],
        "O": results,
        "OA": [_flags(label, *values) for label, values in flags.items()],
    }


@lru_cache(256)
def _flags(label: str, *values: bool) -> JsonObject:
    return {"AT": _tagged("0.a_array", [_tagged("0.a_bool", each) for each in values]), "N": label}


def _attributes(op: pir.Operation, version: int) -> JsonObject:
    symbol = op.result(0).symbol
    dtype = (symbol[0] if op.result(0).is_vector else symbol).dtype
    try:
        if op.name() == "pd_op.create_array" and is_array(op.attributes["dtype"]):
            raise NotImplementedError("a .json cannot hold a tensor array of tensor arrays")
        stored = list(stored_attributes(op.definition, op.attributes, dtype, version))
    except NotImplementedError as error:
        blame(error, f"saving {op.name()}", op.origin.location)
        raise
    attributes: JsonObject = {attribute.name: _value(attribute) for attribute in stored}
    for name in op.definition.storage.int_arrays:
        attributes[name] = _tagged("1.a_intarray", op.attributes[name])
    if "place" in attributes:
        is_index = (
            not op.operands
            and op.definition is not builtin.data
            and dtype.category is Category.INTEGER
            and symbol.ndim <= 1
        )
        attributes["place"] = _tagged("1.a_place", _HOST if is_index else _ANY_PLACE)
    return attributes


def _value(attribute: Attribute) -> JsonObject:
    _, element, is_wide, value = attribute
    if isinstance(value, list):
        return _tagged("0.a_array", [_value(attribute._replace(value=item)) for item in value])
    if element == "dtype":
        return _tagged("1.a_dtype", json_names.NO_DTYPE if value is None else value.name)
    tag = (
        f"0.a_{element[0]}{64 if is_wide else 32}"
        if element in ("int", "float")
        else f"0.a_{element}"
    )
    if element == "float" and not math.isfinite(value):
        return {"#": tag, "VD": str(value).upper()}
    return _tagged(tag, value)
