"""--outputs and --fix-shape. They edit the listing, so an op that is cut away blocks nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from minigraph.core import shapes
from minigraph.core.errors import suggestion
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.formats.listing import Declaration, Entry, Key, Listing, tensor_type
from minigraph.formats.loading import SavedModel
from minigraph.models.feeds import named_shapes
from minigraph.models.values import Dataflow, Value, Write, values_of


class Edits(NamedTuple):
    outputs: Sequence[str] = ()
    """Each is VALUE or NAME=VALUE, or several with commas."""
    fixed_shapes: Sequence[str] = ()

    def applied_to(self, saved: SavedModel) -> SavedModel:
        sizes = named_shapes("--fix-shape", self.fixed_shapes, allows_open=True)
        whole = saved.listing
        if self.outputs:
            saved = _cut(saved, self.outputs)
        return _fixed(saved, sizes, whole) if sizes else saved


def _cut(saved: SavedModel, texts: Sequence[str]) -> SavedModel:
    """Inputs that the new outputs do not need go too."""
    listing, flow = saved.listing, Dataflow(saved.listing)
    values = values_of(saved, flow)
    ends = _chosen(texts, listing, flow, values)
    kept = flow.behind(end.position for end in ends.values() if isinstance(end, Write))

    outputs: list[tuple[str, Key]] = []
    copies: dict[int, list[Entry]] = {position: [] for position in sorted(kept)}
    for name, end in ends.items():
        key = end.key if isinstance(end, Write) else end
        if isinstance(end, Write) and flow.final(key) != end:  # a later op overwrites it
            key = f"{key}@cut{len(outputs)}"
            copies[end.position].append(_copy(listing.ir, end.key, key))
        outputs.append((name, key))
    entries = [e for n, after in copies.items() for e in (listing.entries[n], *after)]

    read = {key for _, key in outputs}.union(*(flow.reads[position] for position in kept))
    weights = listing.weights
    if len(saved.weight_files()) > 1:  # or else they are in one file, which is read in order
        weights = {name: key for name, key in weights.items() if key in read}
    inputs = [(name, key) for name, key in listing.inputs if key in read]
    cut = replace(listing, inputs=inputs, outputs=outputs, weights=weights, entries=entries)

    # What a file declares of an inner value may be a guess, or be meant for another of its writes.
    inferred = {value.write: value.type for value in values.values()}
    old_ends = {flow.final(key) for _, key in listing.outputs}
    types = {
        key: inferred.get(end)
        for (_, key), end in zip(outputs, ends.values(), strict=True)
        if isinstance(end, Write) and end not in old_ends
    }
    return _declaring(saved, cut, {key: type for key, type in types.items() if type})


def _chosen(
    texts: Sequence[str], listing: Listing, flow: Dataflow, values: Mapping[str, Value]
) -> dict[str, Write | Key]:
    """By each new output's name. An old one that no op writes has only its key."""
    known: dict[str, Write | Key] = {name: value.write for name, value in values.items()}
    known |= {name: flow.final(key) or key for name, key in listing.outputs}
    sources = dict.fromkeys(listing.weights, "a parameter")
    sources |= dict.fromkeys(dict(listing.inputs), "an input")
    chosen: dict[str, Write | Key] = {}
    for item in (item for text in texts for item in ([text] if text in known else text.split(","))):
        name, value = item.split("=", 1) if "=" in item and item not in known else (item, item)
        if not name or not value:
            raise ValueError(f"--outputs takes VALUE or NAME=VALUE, not {item!r}")
        if value not in known:
            why = f"it is {sources[value]}" if value in sources else suggestion(value, known)
            raise ValueError(
                f"--outputs: {value!r} is not a tensor that an op makes outside any branch or "
                f"loop; {why}\n`minigraph inspect --values` lists them"
            )
        if name in chosen or (name in sources and name != value):
            holder = "another output" if name in chosen else sources[name]
            raise ValueError(f"--outputs: {name!r} is already the name of {holder}")
        chosen[name] = known[value]
    return chosen


def _copy(ir: str, source: Key, target: Key) -> Entry:
    if ir == "PIR":
        return Entry("pd_op.assign", {0: [source]}, {0: [target]}, {}, is_implied=True)
    return Entry("assign", {"X": [source]}, {"Out": [target]}, {}, is_implied=True)


def _fixed(saved: SavedModel, sizes: Mapping[str, Shape], whole: Listing) -> SavedModel:
    """Assembling infers the inner sizes anew, but takes those of the outputs as declared."""
    inputs = dict(whole.inputs)
    for name in (name for name in sizes if name not in inputs):
        raise ValueError(f"--fix-shape: {name!r} is not an input; {suggestion(name, inputs)}")
    narrowed = {
        inputs[name]: _narrowed(name, type, shape)
        for name, shape in sizes.items()
        if isinstance(type := whole.declarations[inputs[name]].type, TensorType)
    }
    fixed = _declaring(saved, saved.listing, narrowed)
    if len(fixed.blockers) > len(saved.blockers):
        given = ", ".join(f"{name} {list(shape)}" for name, shape in sizes.items())
        first = next(blocker for blocker in fixed.blockers if blocker not in saved.blockers)
        raise ValueError(f"--fix-shape: the model cannot take {given}, because of {first}")
    keys = dict(saved.listing.outputs)
    types = {
        keys[name]: declared._replace(shape=shapes.common([operand.shape, declared.shape]))
        for name, operand, declared in fixed.graph.outputs
    }
    return _declaring(saved, fixed.listing, types)


def _narrowed(name: str, type: TensorType, shape: Shape) -> TensorType:
    start = f"--fix-shape: {name!r} is {type}"
    if len(shape) != len(type.shape):
        raise ValueError(f"{start}, so it needs {len(type.shape)} size(s), not {len(shape)}")
    for axis, (old, new) in enumerate(zip(type.shape, shape, strict=True)):
        if old not in (OPEN, new):
            raise ValueError(f"{start}, so its size on axis {axis} must be {old}, not {new}")
        if (old, new) == (OPEN, 0):
            raise ValueError(f"{start}, and a size of 0 would make it empty; -1 stays open")
    return tensor_type(type.dtype, shape)


def _declaring(saved: SavedModel, listing: Listing, types: Mapping[Key, TensorType]) -> SavedModel:
    """`saved`, assembled from `listing` with these types."""
    old = listing.declarations
    new = {key: old.get(key, Declaration(t))._replace(type=t) for key, t in types.items()}
    return replace(saved, listing=replace(listing, declarations=old | new)).reassembled(())
