"""A legacy program as the bytes of a .pdmodel, for Paddle 2.6."""

from typing import Any

from minigraph.core import dtypes
from minigraph.core.array_types import is_array
from minigraph.core.errors import blame
from minigraph.core.types import TensorType
from minigraph.formats import schema
from minigraph.formats.attributes import Attribute, stored_attributes
from minigraph.formats.listing import LEGACY_RELEASE
from minigraph.formats.model import Model
from minigraph.ir import legacy

# By element: the field for one of 32 bits and for a list of them, then the same for 64.
_FIELDS = {
    "int": ("i", "ints", "l", "longs"),
    "float": ("f", "floats", "float64", "float64s"),
    "dtype": ("i",),
    "bool": ("b", "bools"),
    "str": ("s", "strings"),
    "variable": ("var_name", "vars_name") * 2,
}


def encode(model: Model) -> bytes:
    """`model` is what `for_saving` gave."""
    program = model.program
    assert isinstance(program, legacy.Program)
    desc = schema.ProgramDesc()
    desc.version.version = LEGACY_RELEASE[0] * 10**6 + LEGACY_RELEASE[1] * 1000
    blocks: dict[legacy.Block, Any] = {}
    for each in program.blocks:
        parent = blocks[each.parent].idx if each.parent else -1
        blocks[each] = desc.blocks.add(idx=len(blocks), parent_idx=parent)
    block = desc.blocks[0]
    # An array's variable starts empty.
    operators = [op for op in program.global_block().walk() if op.type != "create_array"]

    # Paddle's loaders look for the two lists by these names.
    for name, kind in (("feed", schema.FEED_MINIBATCH), ("fetch", schema.FETCH_LIST)):
        if name in program.names:
            raise NotImplementedError(f"a .pdmodel keeps the name {name!r} for itself")
        block.vars.add(name=name, type={"type": kind}, persistable=True)
    declared = {output.operand: output.type for output in model.outputs}
    unused = {
        w.variable
        for op in operators
        for w in op.writes
        if w.slot in op.definition.storage.in_place
    }
    for variable in program.list_vars():
        if variable not in unused:
            _add_variable(blocks[variable.block], variable, declared.get(variable, variable.type))

    # Last first, as Paddle writes them: its jit.load goes by that, and not by `col`.
    for column, fed in reversed(list(enumerate(model.inputs))):
        _add_op(block, "feed", {"X": ["feed"]}, {"Out": [fed.name]}, [_column(column)])
    for op in operators:
        _add_operator(blocks[op.block], op)
        if op.sub_block:
            _link(blocks[op.block], blocks[op.sub_block].idx, program.names.fresh("scopes"))
    for column, output in enumerate(model.outputs):
        _add_op(block, "fetch", {"X": [output.name]}, {"Out": ["fetch"]}, [_column(column)])

    for name, version in sorted({op.type: op.definition.version for op in operators}.items()):
        desc.op_version_map.pair.add(op_name=name, op_version={"version": version})
    content: bytes = desc.SerializeToString()
    return content


def _column(number: int) -> Attribute:
    return Attribute("col", "int", False, number)


def _add_variable(block: Any, variable: legacy.Variable, type: TensorType) -> None:
    tensor = {"data_type": type.dtype.code, "dims": type.shape}
    kind, field = (
        (schema.TENSOR_ARRAY, "array") if is_array(type.dtype) else (schema.DENSE_TENSOR, "dense")
    )
    block.vars.add(
        name=variable.name,
        type={"type": kind, field: {"tensor": tensor, "lod_level": 0}},
        persistable=variable.is_stored,
        need_check_feed=variable.is_data,
        is_parameter=variable.is_parameter,
        stop_gradient=variable.stop_gradient,
    )


def _add_operator(block: Any, op: legacy.Operator) -> None:
    inputs = {slot: op.input(slot) for slot in op.input_names}
    outputs = {slot: op.output(slot) for slot in op.output_names}
    outputs |= {slot: inputs[source] for slot, source in op.definition.storage.in_place.items()}
    if op.type == "write_to_array":
        del inputs["Array"]
    dtype = op.writes[0].symbol.dtype if op.writes else dtypes.bool_
    try:
        attributes = list(stored_attributes(op.definition, op.args, dtype))
    except NotImplementedError as error:
        blame(error, f"saving {op.type}", op.origin.location)
        raise
    _add_op(block, op.type, inputs, outputs, attributes)


def _link(block: Any, sub_block: int, scopes: str) -> None:
    """Gives the last op its sub-block."""
    op = block.ops[-1]
    op.attrs.add(
        name="sub_block", type=schema.ATTRIBUTE_FIELDS.index("block_idx"), block_idx=sub_block
    )
    op.outputs.add(parameter=schema.SCOPE_SLOTS[op.type], arguments=[scopes])
    block.vars.add(name=scopes, type={"type": schema.STEP_SCOPES})


def _add_op(
    block: Any,
    type: str,
    inputs: dict[str, list[str]],
    outputs: dict[str, list[str]],
    attributes: list[Attribute],
) -> None:
    op = block.ops.add(type=type)
    for slots, given in ((op.inputs, inputs), (op.outputs, outputs)):
        for slot, names in given.items():
            slots.add(parameter=slot, arguments=names)
    for name, element, is_wide, value in attributes:
        is_list = isinstance(value, list)
        if element == "dtype":
            value = -1 if value is None else value.code
        elif element == "variable":
            value = [variable.name for variable in value] if is_list else value.name
        field = _FIELDS[element][2 * is_wide + is_list]
        op.attrs.add(name=name, type=schema.ATTRIBUTE_FIELDS.index(field), **{field: value})
