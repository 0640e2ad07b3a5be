"""The protobuf messages of a .pdmodel, as far as an inference model uses them.

Enums are read as the ints that they are on the wire, so that an unknown one can be named.
"""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# Each field is "number name type", and a * marks a repeated one.
_MESSAGES = {
    "Program": "1 blocks Block*, 4 version Version, 5 op_version_map OpVersions",
    "Version": "1 version int64",
    "OpVersions": "1 pair OpVersion*",
    "OpVersion": "1 op_name string, 2 op_version Version",
    "Block": "1 idx int32, 2 parent_idx int32, 3 vars Variable*, 4 ops Op*",
    "Variable": "1 name string, 2 type VariableType, 3 persistable bool, 4 need_check_feed bool,"
    "5 is_parameter bool, 6 stop_gradient bool",
    "VariableType": "1 type int32, 3 dense DenseType, 4 array DenseType",
    "DenseType": "1 tensor TensorType, 2 lod_level int32",
    "TensorType": "1 data_type int32, 2 dims int64*",
    "Op": "1 inputs Slot*, 2 outputs Slot*, 3 type string, 4 attrs Attribute*",
    "Slot": "1 parameter string, 2 arguments string*",
    "Attribute": "1 name string, 2 type int32, 3 i int32, 4 f float, 5 s string, 6 ints int32*,"
    "7 floats float*, 8 strings string*, 10 b bool, 11 bools bool*, 12 block_idx int32,"
    "13 l int64, 14 blocks_idx int32*, 15 longs int64*, 16 float64s double*, 17 var_name string,"
    "18 vars_name string*, 19 float64 double, 20 scalar Scalar, 21 scalars Scalar*",
    "Scalar": "1 type int32, 2 b bool, 3 i int64, 4 r double, 5 c Complex",
    "Complex": "1 r double, 2 i double",
}

ATTRIBUTE_FIELDS = (
    "i",
    "f",
    "s",
    "ints",
    "floats",
    "strings",
    "b",
    "bools",
    "block_idx",
    "l",
    "blocks_idx",
    "longs",
    "float64s",
    "var_name",
    "vars_name",
    "float64",
    "scalar",
    "scalars",
)
"""Where an attribute's value is, by its `type`."""

DENSE_TENSOR, FEED_MINIBATCH, FETCH_LIST, STEP_SCOPES, TENSOR_ARRAY = 7, 9, 10, 11, 13
SCOPE_SLOTS = {"while": "StepScopes", "conditional_block": "Scope"}
"""Where an op with a sub-block keeps what Paddle's backward pass would need."""


def _classes() -> dict[str, Any]:
    Field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="pdmodel.proto", package="pdmodel")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for number, label, spelling in map(str.split, fields.split(",")):
            field, kind = message.field.add(name=label, number=int(number)), spelling.rstrip("*")
            field.label = Field.LABEL_OPTIONAL if kind == spelling else Field.LABEL_REPEATED
            if kind in _MESSAGES:
                field.type, field.type_name = Field.TYPE_MESSAGE, f".pdmodel.{kind}"
            else:
                field.type = getattr(Field, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    described = pool.AddSerializedFile(file.SerializeToString()).message_types_by_name
    return {name: message_factory.GetMessageClass(described[name]) for name in _MESSAGES}


_CLASSES = _classes()
ProgramDesc, TensorDesc = _CLASSES["Program"], _CLASSES["TensorType"]
