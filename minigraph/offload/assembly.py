"""From nodes to an `onnx.ModelProto`."""

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from minigraph.core.dtypes import DType
from minigraph.core.types import OPEN, TensorType
from minigraph.core.version import VERSION
from minigraph.ir.common.operand import Operand
from minigraph.ir.onnx_rules import OPSET, Constant, Node, Outlet, Wire
from minigraph.ir.pir import Value
from minigraph.offload.libraries import library

if TYPE_CHECKING:
    from onnx import ModelProto, NodeProto, ValueInfoProto

_IR_VERSION = 8
_LARGEST_FILE = 2**31 - 2**24


class Cone:
    """The backward slice of some outputs. Each value that is not `inside` becomes an input."""

    def __init__(
        self, outputs: Sequence[Value], wires: Mapping[Value, Wire], inside: Callable[[Value], bool]
    ) -> None:
        self._wires, self._inside = wires, inside
        self.outputs = list(outputs)
        found: dict[Operand | Node | Constant, None] = {}
        pending: list[Wire] = list(outputs)
        while pending:
            wire = self._source(pending.pop())
            item = wire.node if isinstance(wire, Outlet) else wire
            if item not in found:
                found[item] = None
                if isinstance(item, Node):
                    pending += [wire for wire in reversed(item.inputs) if wire is not None]
        self.inputs = [item for item in found if isinstance(item, Value)]
        self._constants = [item for item in found if isinstance(item, Constant)]
        self._nodes = sorted((n for n in found if isinstance(n, Node)), key=lambda n: n.order)

    def _source(self, wire: Wire) -> Wire:
        while isinstance(wire, Value) and wire in self._wires and self._inside(wire):
            wire = self._wires[wire]
        return wire

    def as_model(
        self,
        inputs: Mapping[str, Value] | None = None,
        outputs: Mapping[str, TensorType] | None = None,
    ) -> "ModelProto":
        """`outputs` gives a name and a type to each of the cone's."""
        library("onnx")  # says how to install it, if it is missing
        from onnx import helper, numpy_helper

        inputs = {f"in{n}": v for n, v in enumerate(self.inputs)} if inputs is None else inputs
        outputs = outputs or {f"out{n}": value.type for n, value in enumerate(self.outputs)}
        if sum(constant.array.nbytes for constant in self._constants) > _LARGEST_FILE:
            raise NotImplementedError("one ONNX model cannot hold 2 GiB of weights")
        names = _Names({value: name for name, value in inputs.items()}, {*inputs, *outputs})
        copies = []
        for name, wire in zip(outputs, map(self._source, self.outputs), strict=True):
            if isinstance(wire, Outlet) and wire not in names:
                names[wire] = name
            elif names[wire] != name:
                copies.append(helper.make_node("Identity", [names[wire]], [name]))
        graph = helper.make_graph(
            [self._node(node, names) for node in self._nodes] + copies,
            "minigraph",
            [_value_info(name, value.type) for name, value in inputs.items()],
            [_value_info(name, type) for name, type in outputs.items()],
            [numpy_helper.from_array(c.array, names[c]) for c in self._constants],
        )
        return helper.make_model(
            graph,
            opset_imports=[helper.make_opsetid("", OPSET)],
            ir_version=_IR_VERSION,
            producer_name="minigraph",
            producer_version=VERSION,
        )

    def _node(self, node: Node, names: "_Names") -> "NodeProto":
        from onnx import helper

        inputs = ["" if wire is None else names[self._source(wire)] for wire in node.inputs]
        outputs = [names[Outlet(node, position)] for position in range(node.output_count)]
        attributes = dict(node.attributes)
        for name, value in attributes.items():
            if isinstance(value, DType):
                attributes[name] = helper.np_dtype_to_tensor_dtype(value.numpy)
        return helper.make_node(node.type, inputs, outputs, **attributes)


class _Names(dict[Wire, str]):
    def __init__(self, given: Mapping[Wire, str], taken: Collection[str]) -> None:
        super().__init__(given)
        self._fresh = (name for n in itertools.count() if (name := f"t{n}") not in taken)

    def __missing__(self, wire: Wire) -> str:
        return self.setdefault(wire, next(self._fresh))


def _value_info(name: str, type: TensorType) -> "ValueInfoProto":
    """Each open size has a name of its own, since ONNX takes two of one name to be equal."""
    from onnx import helper

    dims = [f"{name}.{axis}" if n == OPEN else n for axis, n in enumerate(type.shape)]
    return helper.make_tensor_value_info(
        name, helper.np_dtype_to_tensor_dtype(type.dtype.numpy), dims
    )
