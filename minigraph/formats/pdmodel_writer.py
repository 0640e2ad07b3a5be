"""A legacy program as the bytes of a .pdmodel, for Paddle 2.6."""

from typing import Any

from minigraph.core import dtypes
from minigraph.core.array_types import is_array
from minigraph.core.errors import blame
from minigraph.core.types import TensorType
from minigraph.formats import annotations, schema
from minigraph.formats.attributes import Attribute, stored_attributes
from minigraph.formats.listing import LEGACY_RELEASE
from minigraph.formats.model import Model
from minigraph.formats.tidying import Step, Tidied
from minigraph.ir import legacy
from minigraph.ir.common.operand import operands_in
from minigraph.ir.legacy.definition import slot_label
from minigraph.ir.legacy.graph import as_variable

# By element: the field for one of 32 bits and for a list of them, then the same for 64.
_FIELDS = {
    "int": ("i", "ints", "l", "longs"),
    "float": ("f", "floats", "float64", "float64s"),
    "dtype": ("i",),
    "bool": ("b", "bools"),
    "str": ("s", "strings"),
    "variable": ("var_name", "vars_name") * 2,
}
_FOR_TRAINING = {"OutAccum", "OutScale", "OutScales", "OutState", "ReserveSpace"}
"""Outputs that Paddle's export leaves out, and on which Paddle-Lite aborts."""
_NAMING_THEIR_DTYPE = {"fill_any_like", "set_value"}
"""Paddle does without, and OpenVINO and Paddle-Lite do not."""
_UNNAMEABLE = {dtypes.int8, dtypes.uint8, dtypes.int16, dtypes.bfloat16}
"""Paddle refuses these as the attribute of `set_value`, and exports the default instead."""

_Slots = dict[str, list[legacy.Variable]]


def encode(model: Model) -> bytes:
    """`model` is what `for_saving` gave."""
    content: bytes = _Writer(model).desc.SerializeToString()
    return content


class _Writer:
    def __init__(self, model: Model) -> None:
        program = model.program
        assert isinstance(program, legacy.Program)
        self.desc, self._names = schema.ProgramDesc(), program.names
        self.desc.version.version = LEGACY_RELEASE[0] * 10**6 + LEGACY_RELEASE[1] * 1000
        declared = {as_variable(output.operand): output.type for output in model.outputs}
        self._tidied = tidied = Tidied(program.global_block(), declared)
        operators = [op for step in tidied.steps for op in step.walk()]
        self._annotations = annotations.to_write(operators)
        self._read = {*declared, *(tidied.home(v) for op in operators for v in op.reads())}
        self._named = set(map(as_variable, [*model.inputs, *program.all_parameters(), *declared]))
        self._blocks: dict[legacy.Block, Any] = {}
        top = self._add_block(program.global_block())

        # Paddle's loaders look for the two lists by these names.
        for name, kind in (("feed", schema.FEED_MINIBATCH), ("fetch", schema.FETCH_LIST)):
            if name in program.names:
                raise NotImplementedError(f"a .pdmodel keeps the name {name!r} for itself")
            top.vars.add(name=name, type={"type": kind}, persistable=True)
        # Last first, as Paddle writes them: its jit.load goes by that, and not by `col`.
        for column, fed in reversed(list(enumerate(model.inputs))):
            _add_op(top, "feed", {"X": ["feed"]}, {"Out": [fed.name]}, [_column(column)])
        for step in tidied.steps:
            self._add_step(step)
        for column, output in enumerate(model.outputs):
            _add_op(top, "fetch", {"X": [output.name]}, {"Out": ["fetch"]}, [_column(column)])

        for op in operators:  # OpenVINO takes an empty array's rank from its declaration
            if op.type == "assign" and is_array(op.args["X"].dtype):
                source = tidied.home(op.args["X"])
                if source.producer and source.producer.type == "create_array":
                    declared[source] = tidied.home(op.writes[0].variable).type
        for variable in filter(self._named.__contains__, program.list_vars()):
            type = declared.get(variable, variable.type)
            _add_variable(self._blocks[variable.block], variable, type)
        for name, version in sorted({op.type: op.definition.version for op in operators}.items()):
            self.desc.op_version_map.pair.add(op_name=name, op_version={"version": version})

    def _add_block(self, block: legacy.Block) -> Any:
        parent = self._blocks[block.parent].idx if block.parent else -1
        self._blocks[block] = self.desc.blocks.add(idx=len(self._blocks), parent_idx=parent)
        return self._blocks[block]

    def _add_step(self, step: Step) -> None:
        op, block = step.op, self._blocks[step.op.block]
        inputs, outputs = self._slots(step)
        self._named.update(
            v for op_slots in (inputs, outputs) for vs in op_slots.values() for v in vs
        )
        if op.type == "index_put":  # Paddle 2 copies `x` only into a result that is still unset
            _add_op(
                block,
                "assign",
                _labelled({"X": inputs["x"]}),
                _labelled({"Out": outputs["out"]}),
                [],
            )
            inputs["x"] = outputs["out"]
        attributes = [*map(self._with_names, _attributes(op)), *self._annotations.get(op, ())]
        _add_op(block, op.type, _labelled(inputs), _labelled(outputs), attributes)
        if op.sub_block:
            _link(block, self._add_block(op.sub_block).idx, self._names.fresh("scopes"))
        for inner in step.body or ():
            self._add_step(inner)

    def _slots(self, step: Step) -> tuple[_Slots, _Slots]:
        op, home, storage = step.op, self._tidied.home, step.op.definition.storage
        inputs = {
            slot: [home(as_variable(x)) for x in operands_in(op.args[slot])]
            for slot in op.definition.signature.inputs
        }
        outputs: _Slots = {slot: [] for slot in op.definition.outputs}
        for write in op.writes:
            outputs[write.slot].append(home(write.variable))
        outputs |= {slot: inputs[source] for slot, source in storage.in_place.items()}
        if op.type == "write_to_array":
            del inputs["Array"]
        if op.sub_block:
            touched, slot = set(self._tidied.touched(step)), op.definition.signature.inputs[1]
            inputs[slot] = [x for x in dict.fromkeys(inputs[slot]) if x in touched]
        is_for_inference = op.args.get("is_test") and not op.args.get("trainable_statistics")
        for slot in outputs.keys() & _FOR_TRAINING - storage.in_place.keys():
            if is_for_inference and self._read.isdisjoint(outputs[slot]):
                del outputs[slot]
        return inputs, outputs

    def _with_names(self, attribute: Attribute) -> Attribute:
        if attribute.element != "variable":
            return attribute
        variables = [self._tidied.home(as_variable(x)) for x in operands_in(attribute.value)]
        self._named.update(variables)
        names = [variable.name for variable in variables]
        return attribute._replace(value=names if isinstance(attribute.value, list) else names[0])


def _attributes(op: legacy.Operator) -> list[Attribute]:
    dtype = op.writes[0].symbol.dtype if op.writes else dtypes.bool_
    try:
        stored = {each.name: each for each in stored_attributes(op.definition, op.args, dtype)}
    except NotImplementedError as error:
        blame(error, f"saving {op.type}", op.origin.location)
        raise
    if op.type in _NAMING_THEIR_DTYPE and not is_array(dtype):
        is_refused = op.type == "set_value" and dtype in _UNNAMEABLE
        stored["dtype"] = Attribute(
            "dtype", "dtype", False, dtypes.float32 if is_refused else dtype
        )
    return list(stored.values())


def _labelled(slots: _Slots) -> dict[str, list[str]]:
    return {slot_label(slot): [each.name for each in held] for slot, held in slots.items()}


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
        field = _FIELDS[element][2 * is_wide + is_list]
        op.attrs.add(name=name, type=schema.ATTRIBUTE_FIELDS.index(field), **{field: value})
