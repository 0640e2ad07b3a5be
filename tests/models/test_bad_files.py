"""Each gets one message that names the file and the cause."""

import json
import pickle
import random
import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from saved import (
    NEW,
    OLD,
    editing_json,
    editing_pdmodel,
    json_attribute,
    json_op,
    op_of,
    ops_of,
    refusal,
    report,
)

from minigraph.core.files import BadFile
from minigraph.formats import limits, weights
from minigraph.formats.loading import SavedModel
from minigraph.formats.schema import ProgramDesc, TensorDesc

WEIGHTS = Path("old/net.pdiparams")
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 736\n"


@pytest.fixture
def fuzz_rounds():
    """A hundred times as many under `make fuzz`."""
    return 3 * settings().max_examples


class Trap:
    def __reduce__(self):
        return open, ("unpickled", "w")


def huge_header(_):
    desc = TensorDesc(data_type=5, dims=[2**40]).SerializeToString()
    return struct.pack("<IQIi", 0, 0, 0, len(desc)) + desc


@pytest.mark.parametrize("verb", ["inspect {}", "convert {} -o out.json"])
@pytest.mark.parametrize(
    ("path", "damage", "cause"),
    [
        *((path, lambda _: b"", "it is empty") for path in (OLD, NEW, WEIGHTS)),
        *((path, lambda _: POINTER, "Git LFS") for path in (OLD, NEW, WEIGHTS)),
        *((path, lambda _: pickle.dumps(Trap(), 2), ".pdparams") for path in (OLD, WEIGHTS)),
        *((path, lambda old: old[: len(old) // 2], "truncated") for path in (OLD, NEW, WEIGHTS)),
        (WEIGHTS, lambda old: old[:-3], "ends 3 byte(s) short, in the parameter 'variance'"),
        (WEIGHTS, lambda old: old + old, "belongs to another model"),
        (WEIGHTS, lambda _: weights.encode({"w": np.ones(5)}), "has float64[5] where"),
        (WEIGHTS, huge_header, "another model"),
        (WEIGHTS, lambda old: old[:4] + b"\xff" * 8 + old[12:], "damaged at the parameter 'bias'"),
        (WEIGHTS, lambda _: OLD.read_bytes(), "swapped"),
        (OLD, lambda _: WEIGHTS.read_bytes(), "swapped"),
        (OLD, lambda _: NEW.read_bytes(), "must end in .json"),
        (NEW, lambda _: OLD.read_bytes(), "not JSON"),
        (NEW, lambda _: b'{"model": "ocr"}', "not a PIR program"),
        (NEW, lambda _: b"[" * 100_000, "nested far deeper"),
        (NEW, lambda old: old.replace(b'"version":4', b'"version":5'), "version 5, newer than 4"),
        (NEW, lambda old: old.replace(b'"version":4', b'"version":0'), "only 1 to 4"),
        (NEW, lambda old: old.replace(b'"1.fetch"', b'"1.relu"'), "not an inference model"),
        (NEW, lambda old: old.replace(b'"1.softmax"', b'"1.adam_"'), "a training program"),
        (OLD, lambda old: old.replace(b"\x0aleaky_relu", b"\x0aleaky_grad"), "a training program"),
        (
            NEW,
            lambda old: old.replace(b"[16,3]", b"[1000000,1000000]"),
            "the limit is 4,294,967,296",
        ),
        (NEW, lambda old: old.replace(b"[16,3]", b"[1%s]" % (b",1" * 16)), "17 dimensions"),
    ],
)
def test_a_bad_file(path, damage, cause, verb):
    path.write_bytes(damage(path.read_bytes()))
    error = refusal(verb.format(path.parent))
    assert error.startswith(f"error: {path}: ") and cause in error and error.count("\n") == 1
    assert not Path("unpickled").exists() and not Path("out.json").exists()


def test_a_model_that_is_not_there_or_not_one():
    Path("trained").mkdir()
    assert "this folder has no" in refusal("inspect trained")
    assert "no such file" in refusal("inspect nowhere")
    Path("trained/best.pdparams").write_bytes(pickle.dumps({}, 4))
    for name in ("trained", "trained/best", "trained/best.pdparams"):
        assert "best.pdparams: it is a pickle" in refusal("inspect", name)
    WEIGHTS.unlink()
    assert "old/net.pdiparams: it is missing" in refusal("run old")
    NEW.rename("old/net.json")
    assert "could mean net.json or net.pdmodel" in refusal("inspect old")


def test_a_newer_release_s_pdmodel():
    with editing_pdmodel() as program:
        program.version.version = 4000000
    assert "saved by Paddle 4.0.0, which is too new" in refusal("inspect old")


@pytest.mark.parametrize("name", [b"../w", b"/etc", b"..\\w", b"C:/w"])
def test_a_parameter_s_name_stays_in_its_folder(name):
    WEIGHTS.rename("w")
    OLD.write_bytes(OLD.read_bytes().replace(b"head", name))
    assert "leads out of the model's folder" in refusal("run old")


def test_limits_on_size_and_nesting(monkeypatch):
    with OLD.open("r+b") as file:
        file.truncate(limits.GRAPH_BYTES + 1)
    assert "268,435,457 bytes" in refusal("inspect old")
    monkeypatch.setattr(limits, "OPS", 40)
    assert "ops, and the limit is 40" in refusal("inspect new")
    monkeypatch.setattr(limits, "OPS", 1000)
    with editing_json() as document:
        ops = [json_op(document, "1.softmax")]
        for _ in range(limits.NESTING + 1):
            ops[0]["regions"] = [{"blocks": [{"ops": [{"#": "1.if"}]}]}]
            ops = ops[0]["regions"][0]["blocks"][0]["ops"]
    assert "nested regions" in refusal("inspect new")


def test_an_op_may_not_ask_for_a_huge_tensor_or_keep_state():
    with editing_json() as document:
        json_attribute(document, "1.full", "shape")["D"] = [2**20, 2**20]
        head = next(op for op in ops_of(document) if op["A"][-1:] == ["head"])
        json_op(document, "1.leaky_relu").update({"#": "1.leaky_relu_", "I": [head["O"]]})
    with editing_pdmodel() as program:
        op_of(program, "softmax").outputs[0].arguments[0] = "head"
    reasons = " ".join(
        b["reason"] for m in ("old", "new") for b in report("inspect", m)["blockers"]
    )
    assert "elements in one tensor" in reasons and reasons.count("updates 'head'") == 2


def flipped(content, rng):
    damaged = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(damaged))
        damaged[start : start + rng.choice([1, 1, 1, 0, 9])] = rng.randbytes(1)
    return bytes(damaged)


def mangled_json(content, rng):
    """Still JSON, so that it gets past the parser."""
    document, places = json.loads(content), []
    pending = [document]
    while pending:
        node = pending.pop()
        keys = node if isinstance(node, dict) else range(len(node))
        places += [(node, key) for key in keys]
        pending += [node[key] for key in keys if isinstance(node[key], dict | list)]
    for node, key in rng.sample(places, 2):
        other, other_key = rng.choice(places)
        twin = json.loads(json.dumps(other[other_key]))
        node[key] = rng.choice([None, 0, -1, 3, 2**31, 10**30, 1e308, "", [], {}, True, twin, twin])
    return json.dumps(document).encode()


def mangled_pdmodel(content, rng):
    """Still a protobuf message."""
    program = ProgramDesc.FromString(content)
    op, other = rng.choices(program.blocks[0].ops, k=2)
    number, attribute = rng.choice([0, -1, -7, 3, 2**31 - 1]), rng.choice(op.attrs)
    match rng.randrange(5):
        case 0:
            attribute.i = attribute.f = attribute.l = number
        case 1:
            attribute.ints[:] = attribute.floats[:] = [number] * rng.randrange(4)
        case 2:
            attribute.type = rng.randrange(20)
        case 3:
            op.type = other.type
        case 4:
            names = [rng.choice(program.blocks[0].vars).name for _ in range(rng.randrange(3))]
            rng.choice([*op.inputs, *op.outputs]).arguments[:] = names
    return program.SerializeToString()


@pytest.mark.parametrize(
    ("path", "damage"),
    [(OLD, flipped), (OLD, mangled_pdmodel), (NEW, flipped), (NEW, mangled_json)],
)
def test_a_fuzzed_graph_is_read_or_refused(path, damage, fuzz_rounds):
    rng, content, refused = random.Random(0), path.read_bytes(), 0
    for _ in range(fuzz_rounds):
        try:
            refused += bool(SavedModel.decoded(damage(content, rng), path).blockers)
        except BadFile:
            refused += 1
    assert 0 < refused < fuzz_rounds


def test_fuzzed_weights_are_read_or_refused(fuzz_rounds):
    rng, saved, content, refused = random.Random(0), SavedModel.at(OLD), WEIGHTS.read_bytes(), 0
    for _ in range(fuzz_rounds):
        WEIGHTS.write_bytes(flipped(content, rng))
        try:
            saved.load()
        except BadFile:
            refused += 1
    assert 0 < refused < fuzz_rounds
