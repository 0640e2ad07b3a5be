"""Our readers and writers against files that real Paddle saved. `make recordings` renews those."""

import re

import pytest

from minigraph.core import dtypes
from minigraph.formats.legacy_assembly import LegacyAssembler
from minigraph.formats.loading import SavedModel
from minigraph.formats.pir_assembly import PirAssembler
from minigraph.formats.saving import encode_for
from minigraph.ir.common.releases import EVER, Passage
from minigraph.ir.common.storage import HINTS, NEUTRAL
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.kernels.devices import HOST
from minigraph.models import running
from minigraph.testing.subjects.agreement import difference, type_difference
from tools.recordings.archive import IN_DEPTH, VERSIONS, groups, recordings_of
from tools.recordings.covering import listing_of
from tools.recordings.defaults import at_default
from tools.recordings.forms import form_of
from tools.recordings.programs import RARE_ATTRIBUTES

GROUPS = [group for group in groups() if group != "rare_attributes"]

OVERRIDDEN = "a tensor overrides it, so we write a placeholder"
OTHER_VALUES = {
    "place": "it says where a constant is made, and Paddle's own choice depends on the caller",
    "fill_constant.force_cpu": "the same",
    **dict.fromkeys(["fill_any_like.dtype", "set_value.dtype"], "we name that of the result"),
    "slice.infer_flags": "we work it out from the bounds",
    "fill_constant.str_value": "we always spell the value out",
    "softmax_with_cross_entropy.numeric_stable_mode": "we have only the stable mode",
    **dict.fromkeys(["clip.min", "clip.max", "pow.factor", "split.sections"], OVERRIDDEN),
    **dict.fromkeys(["slice.starts", "slice.ends"], OVERRIDDEN),
    **{f"strided_slice.{n}": OVERRIDDEN for n in ("starts", "ends", "strides", "infer_flags")},
    "set_value.shape": OVERRIDDEN,
}
"""Attributes that need only have Paddle's type."""
CLIPPED = {
    "dropout.seed",
    "dropout.fix_seed",
    "dropout.Mask",
    "XShape",
    "SavedMean",
    "SavedVariance",
}
"""What only training needs. Paddle's export drops it from a .pdmodel, or leaves it unsized."""
FOR_CLIENTS = {"force_cpu", "set_value.dtype"}
"""They change no result, but Paddle-Lite aborts without them."""
REWRITTEN = {"while", "if", "conditional_block", "set_value", "array_write", "write_to_array"}
ADDED = {"assign", "assign_array", "assign_value", "fill_any_like", "fill_constant"}
"""Around the ops that are rewritten we add these copies and constants, so operands differ."""
CARRIERS = {"while", "conditional_block", "yield"}
"""They carry whatever a region changes, which Paddle may change in place instead."""
OTHER_TYPES = {
    **dict.fromkeys(["yolo_box", "all", "any", "reduce_all", "reduce_any"], "element"),
    "multiclass_nms": "lod",
}
"""After these ops Paddle may declare another dtype than it gives, or a LoD, which we lack."""
ARRAYS = ("1.t_dense_tensor_array", (13, 4))
REFUSED = {"complex_scalar": "cannot hold complex values|would change"}
"""We read these, but do not write them."""
EVERY_CAUSE = {
    rule.cause for op in (LegacyOp.registry | PirOp.registry).values() for rule in op.release_rules
}


@pytest.fixture
def folder_with_models(clean_slate):
    """None is needed."""


@pytest.mark.parametrize("group", GROUPS)
def test_we_read_and_write_as_paddle_does(group):
    for recording in groups()[group]:
        read = SavedModel.decoded(recording.graph, recording.path)
        check_answers(recording, read.load(recording.weights))
        model = read.reassembled(EVERY_CAUSE).load(recording.weights)
        if refusal := REFUSED.get(group):
            with pytest.raises(NotImplementedError, match=refusal):
                saved(recording, model)
            continue
        ours = saved(recording, model)
        assert ours.weights == recording.weights, recording.path
        assert list(differences(form_of(recording.graph), form_of(ours.graph))) == [], (
            recording.path
        )
        if recording.release in IN_DEPTH and (terse := without_defaults(recording)):
            terse.weights = model.weights
            assert saved(recording, terse) == ours, f"a default differs in {recording.path}"


def test_we_read_the_types_of_attribute_that_none_of_our_ops_has():
    [recording] = groups()["rare_attributes"]
    [tanh] = (op for op in listing_of(recording.graph).ops if op.type == "tanh")
    assert {name: tanh.attributes[name] for name in RARE_ATTRIBUTES} == RARE_ATTRIBUTES


@pytest.mark.parametrize("release", VERSIONS)
def test_the_recordings_have_lost_nothing_and_gained_no_path(release):
    """A new op needs no recording, so these are least counts."""
    graphs = [recording.graph for recording in recordings_of(release)]
    ops = [op for graph in graphs for op in form_of(graph).ops.values()]
    elements = {type.element for op in ops for types in op.outputs.values() for type in types}
    assert len(elements - {None}) == len(dtypes.ALL)
    least_ops, least_types = (112, 16) if VERSIONS[release] else (106, 17)
    assert len({op.type for op in ops if not op.type.startswith("p ")}) >= least_ops
    assert len({each.type for op in ops for each in op.attributes.values()}) >= least_types
    assert not any(re.search(rb'File "|\.py\b', graph) for graph in graphs)


def saved(recording, model):
    """Op for op, without the detours round that release's faults."""
    passage = Passage(EVER, "detour")
    return encode_for(model, recording.path, VERSIONS[recording.release], passage)[0]


def check_answers(recording, model):
    outputs = running.run(model, {x.name: recording.feed[x.name] for x in model.inputs}, HOST)
    differs = type_difference if recording.is_random else difference
    for output, theirs in zip(model.outputs, recording.answers, strict=True):
        assert differs(theirs, outputs[output.name]) is None, recording.path


def without_defaults(recording):
    """The model, had its file left out the attributes at Paddle's defaults; or None if none is."""
    listing = listing_of(recording.graph)
    assembler = (PirAssembler if listing.ir == "PIR" else LegacyAssembler)(listing, EVERY_CAUSE)
    optional = [
        (entry, name)
        for entry, name in at_default(listing)
        if name in (own := assembler.definition(entry.type).signature).attributes
        and name not in own.required
    ]
    if not optional:
        return None
    for entry, name in optional:
        del entry.attributes[name]
    model, blockers = assembler.assemble(recording.path)
    assert not blockers, recording.path
    return model


def plain(name):
    """Without a dialect, or the mark of an op that works in place."""
    return name.rpartition(".")[2].replace("_#", "#").rstrip("_")


def is_among(names, op, name):
    return name in names or f"{plain(op.type)}.{name}" in names


def differences(theirs, ours):
    yield from header_differences(theirs.header, ours.header)
    wanted, found = ({plain(label): op for label, op in f.ops.items()} for f in (theirs, ours))
    types = {plain(op.type) for op in wanted.values()}
    has_copies = bool(types & REWRITTEN)
    for label in wanted | found:
        if has_copies and label.partition("#")[0] in ADDED:
            continue
        if label not in wanted or label not in found:
            yield f"{label} is only in {'ours' if label in found else 'theirs'}"
            continue
        a, b = wanted[label], found[label]
        problems = list(attribute_differences(a, b))
        if plain(a.type) not in CARRIERS:
            problems += input_differences(a, b, has_copies)
            problems += output_differences(
                a, b, [OTHER_TYPES[t] for t in types & OTHER_TYPES.keys()]
            )
        elif named_slots(a) != named_slots(b):
            problems.append(f"its slots are {named_slots(b)}, for {named_slots(a)}")
        yield from (f"{label}: {problem}" for problem in problems)


def named_slots(op):
    return {slot for slot in (*op.inputs, *op.outputs) if not slot.isdigit()}


def header_differences(theirs, ours):
    """We write release 2.6.0, and the `set_value` that takes a tensor."""
    allowed = {("version", 2006002, 2006000), ("version of set_value", 4, 3)}
    for key in theirs | ours:
        found = key, theirs.get(key), ours.get(key)
        if found[1] != found[2] and found not in list(allowed):
            yield found


def input_differences(theirs, ours, has_copies):
    a, b = theirs.inputs, ours.inputs
    if has_copies:
        a, b = a.keys() - {"ValueTensor"}, b.keys() - {"ValueTensor"}
    if a != b:
        yield f"it reads {b}, for {a}"


def output_differences(theirs, ours, unheld):
    def held(type, other):
        """Paddle infers other sizes than we do for an array, or where one is open."""
        is_open = -1 in (*(type.dims or ()), *(other.dims or ()))
        if type.kind in ARRAYS or (is_open and plain(ours.type) not in ("feed", "data")):
            type = type._replace(dims=None)
        return type._replace(**dict.fromkeys(unheld))

    for slot in theirs.outputs | ours.outputs:
        a, b = theirs.outputs.get(slot, []), ours.outputs.get(slot, [])
        if b and is_among(CLIPPED, ours, slot):
            continue
        if len(a) != len(b) or list(map(held, a, b)) != list(map(held, b, a)):
            yield f"its output {slot} is {b}, for {a}"


def attribute_differences(theirs, ours):
    """We may omit a hint, or what a legacy op ignores; and add what a legacy op fixes."""
    storage = op.storage if (op := LegacyOp.registry.get(ours.type)) else None
    for name in theirs.attributes | ours.attributes:
        a, b = theirs.attributes.get(name), ours.attributes.get(name)
        if b is None:
            is_right = name in HINTS or name in NEUTRAL or (storage and name in storage.ignored)
            is_right = is_right and not is_among(FOR_CLIENTS, ours, name)
        elif a is None:
            is_right = (storage and name in storage.fixed) or is_among(CLIPPED, ours, name)
        elif is_among(OTHER_VALUES, ours, name):
            is_right = a.type in (b.type, "[]")  # an empty list in a .json has no type
        else:
            is_right = a == b
        if not is_right:
            yield f"its {name} is {b}, for {a}"
