"""From nodes to an `onnx.ModelProto`."""

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from minigraph.core.dtypes import DType
from minigraph.core.types import OPEN, TensorType
from minigraph.core.version import VERSION
from minigraph.ir.onnx_rules import OPSET, Constant, Node, Outlet, Wire
from minigraph.ir.pir import Value
from minigraph.offload.libraries import library

_IR_VERSION = 8
_LARGEST_FILE = 2**31 - 2**24


class Cone:
    """The nodes that some values need. It starts from each value that is not `inside`."""

    def __init__(
        self, outputs: Sequence[Value], wires: Mapping[Value, Any], inside: Callable[[Value], bool]
    ) -> None:
        self._wires, self._inside = wires, inside
        self.outputs = list(outputs)
        found: dict[Any, None] = {}
        pending: list[Any] = list(outputs)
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
    ) -> Any:
        """`outputs` gives a name and a type to each of the cone's."""
        onnx = library("onnx")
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
                copies.append(onnx.helper.make_node("Identity", [names[wire]], [name]))
        graph = onnx.helper.make_graph(
            [self._node(onnx, node, names) for node in self._nodes] + copies,
            "minigraph",
            [_declared(onnx, name, value.type) for name, value in inputs.items()],
            [_declared(onnx, name, type) for name, type in outputs.items()],
            [onnx.numpy_helper.from_array(c.array, names[c]) for c in self._constants],
        )
        return onnx.helper.make_model(
            graph,
            opset_imports=[onnx.helper.make_opsetid("", OPSET)],
            ir_version=_IR_VERSION,
            producer_name="minigraph",
            producer_version=VERSION,
        )

    def _node(self, onnx: Any, node: Node, names: "_Names") -> Any:
        return onnx.helper.make_node(
            node.type,
            ["" if wire is None else names[self._source(wire)] for wire in node.inputs],
            [names[Outlet(node, position)] for position in range(node.output_count)],
            **{
                n: _code(onnx, v) if isinstance(v, DType) else v for n, v in node.attributes.items()
            },
        )


class _Names(dict[Wire, str]):
    def __init__(self, given: Mapping[Any, str], taken: Collection[str]) -> None:
        super().__init__(given)
        self._fresh = (name for n in itertools.count() if (name := f"t{n}") not in taken)

    def __missing__(self, wire: Wire) -> str:
        return self.setdefault(wire, next(self._fresh))


def _code(onnx: Any, dtype: DType) -> Any:
    return onnx.helper.np_dtype_to_tensor_dtype(dtype.numpy)


def _declared(onnx: Any, name: str, type: TensorType) -> Any:
    """Each open size has a name of its own, since ONNX takes two of one name to be equal."""
    dims = [f"{name}.{axis}" if n == OPEN else n for axis, n in enumerate(type.shape)]
    return onnx.helper.make_tensor_value_info(name, _code(onnx, type.dtype), dims)
