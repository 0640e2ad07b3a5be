"""A graph file's form, decoded without minigraph's readers: by plain JSON, or by field numbers.

Nothing is interpreted. A type is its tag or its number, and a value is its JSON or its bytes.
"""

import json
from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple


class Attribute(NamedTuple):
    type: str
    value: object


class Type(NamedTuple):
    kind: object
    element: object = None
    dims: object = None
    rest: object = None
    lod: object = None


@dataclass
class Op:
    type: str
    inputs: dict[str, list[str]] = field(default_factory=dict)
    """By slot or position. A value goes by its op's label and its own slot: `relu#0.Out[0]`."""
    outputs: dict[str, list[Type]] = field(default_factory=dict)
    attributes: dict[str, Attribute] = field(default_factory=dict)


@dataclass
class Form:
    header: dict[str, object] = field(default_factory=dict)
    ops: dict[str, Op] = field(default_factory=dict)
    """By label, such as `relu#0` for the first relu."""
    _counts: Counter[str] = field(default_factory=Counter)

    def add(self, op: Op) -> str:
        label = f"{op.type}#{self._counts[op.type]}"
        self._counts[op.type] += 1
        self.ops[label] = op
        return label


def form_of(graph: bytes) -> Form:
    return _JsonWalk(json.loads(graph)).form if graph.startswith(b"{") else _WireWalk(graph).form


class _JsonWalk:
    def __init__(self, document: Any) -> None:
        self.form = Form(dict(document["base_code"]))
        self._labels = {0: "none"}
        self._regions(document["program"], "program")

    def _regions(self, owner: Any, label: str) -> None:
        for region in owner.get("regions", ()):
            for block in region["blocks"]:
                for position, argument in enumerate(block["args"]):
                    self._labels[argument["#"]] = f"{label}.argument[{position}]"
                for op in block["ops"]:
                    self._op(op)

    def _op(self, described: Any) -> None:
        if described["#"] == "p":
            op, results = Op(f"p {described['A'][3]}"), [described["O"]]
            op.attributes = {k: Attribute("list", described.get(k)) for k in ("A", "OA")}
        else:
            op, results = Op(described["#"]), described["O"]
            op.attributes = {a["N"]: _json_attribute(a["AT"]) for a in described["A"]}
        op.inputs = {str(n): [self._labels[v["%"]]] for n, v in enumerate(described.get("I", ()))}
        op.outputs = {str(n): _json_types(result["TT"]) for n, result in enumerate(results)}
        label = self.form.add(op)
        self._labels |= {v["%"]: f"{label}.{n}" for n, v in enumerate(results) if v["%"]}
        self._regions(described, label)


def _json_attribute(tagged: Any) -> Attribute:
    if tagged["#"] != "0.a_array":
        return Attribute(tagged["#"], tagged["D"] if "D" in tagged else {"VD": tagged["VD"]})
    items = list(map(_json_attribute, tagged["D"]))
    return Attribute(" ".join(sorted({i.type for i in items})) + "[]", [i.value for i in items])


def _json_types(tagged: Any) -> list[Type]:
    if tagged["#"] == "0.t_vec":
        parts = (type for part in tagged["D"] for type in _json_types(part))
        return [type._replace(kind=f"0.t_vec of {type.kind}") for type in parts]
    if "D" not in tagged:
        return [Type(tagged["#"])]
    element, dims, *rest = tagged["D"]
    return [Type(tagged["#"], element["#"], dims, rest)]


class _Message:
    """Each field's values: an int for a varint, and bytes for the rest."""

    def __init__(self, content: bytes = b"") -> None:
        self.fields: dict[int, list[Any]] = defaultdict(list)
        stream = iter(content)
        while key := _varint(stream):
            number, wire_type = divmod(key, 8)
            if wire_type == 0:
                self.fields[number].append(_varint(stream))
            else:
                size = _varint(stream) if wire_type == 2 else {1: 8, 5: 4}[wire_type]
                self.fields[number].append(bytes(islice(stream, size)))

    def one(self, number: int) -> Any:
        return next(iter(self.fields[number]), None)

    def text(self, number: int) -> str:
        return str(self.one(number), "utf-8")

    def part(self, number: int) -> "_Message":
        return _Message(self.one(number) or b"")

    def parts(self, number: int) -> list["_Message"]:
        return list(map(_Message, self.fields[number]))


def _varint(stream: Iterator[int]) -> int:
    """0 at the end."""
    number = shift = 0
    for byte in stream:
        number |= (byte & 127) << shift
        if byte < 128:
            break
        shift += 7
    return number - (number >> 63 << 64)


class _WireWalk:
    """The numbers are those of Paddle's framework.proto."""

    def __init__(self, content: bytes) -> None:
        program = _Message(content)
        self.form = Form({"version": program.part(4).one(1)})
        self._blocks = program.parts(1)
        self._labels: dict[bytes, str] = {}
        self._block(0, ChainMap())
        types = {op.type for op in self.form.ops.values()}
        versions = {pair.text(1): pair.part(2).one(1) for pair in program.part(5).parts(1)}
        self.form.header |= {
            f"version of {op}": n for op, n in versions.items() if n and op in types
        }
        self.form.header["blocks"] = [(block.one(1), block.one(2)) for block in self._blocks]

    def _block(self, index: int, outer: ChainMap[bytes, Type]) -> None:
        block = self._blocks[index]
        types = outer.new_child({v.one(1): _wire_type(v) for v in block.parts(3)})
        weights = (v for v in block.parts(3) if v.one(3) and v.part(2).one(3))
        self.form.header |= {f"weight {v.text(1)}": types[v.one(1)] for v in weights}
        for described in block.parts(4):
            inputs, outputs = (
                {slot.text(1): slot.fields[2] for slot in described.parts(n) if slot.fields[2]}
                for n in (1, 2)
            )
            op = Op(
                described.text(3),
                {slot: list(map(self._label, names)) for slot, names in inputs.items()},
                {slot: [types[name] for name in names] for slot, names in outputs.items()},
                {a.text(1): self._attribute(a) for a in described.parts(4)},
            )
            label = self.form.add(op)
            for attribute in described.parts(4):
                for sub_block in attribute.fields[12]:
                    self._block(sub_block, types)
            for slot, names in outputs.items():
                self._labels |= {name: f"{label}.{slot}[{n}]" for n, name in enumerate(names)}

    def _label(self, name: bytes) -> str:
        return self._labels.get(name) or name.decode()

    def _attribute(self, attribute: _Message) -> Attribute:
        held = {number: values for number, values in attribute.fields.items() if number > 2}
        for number in held.keys() & {17, 18}:  # the names of variables
            held[number] = list(map(self._label, held[number]))
        return Attribute(f"type {attribute.one(2)}", held)


def _wire_type(variable: _Message) -> Type:
    type = variable.part(2)
    holder = max(type.fields)  # 3 for a tensor, and 4 for an array of them
    dense = type.part(holder) if holder > 1 else _Message()
    tensor = dense.part(1)
    # A level of 0 is the same as none.
    lod = {n: values for n, values in dense.fields.items() if n > 1 and (n, values) != (2, [0])}
    # Not is_parameter or stop_gradient, which Paddle's export clears.
    flags = {"persistable": bool(variable.one(3)), "need_check_feed": bool(variable.one(4))}
    return Type((type.one(1), holder), tensor.one(1), tensor.fields[2], flags, lod)
