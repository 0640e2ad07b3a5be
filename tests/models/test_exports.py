"""Ordinary models, as Paddle saved and ran them. `python -m tools.samples` renews them."""

import io
import itertools
import re
import tarfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from saved import report, save

import minigraph as paddle
from minigraph.formats import pdmodel_reader, schema
from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import encode
from minigraph.ir.common.history import Changed
from minigraph.kernels.devices import HOST
from minigraph.migration.inventory import differences
from minigraph.models import running

ARCHIVES = Path(__file__).parents[1] / "samples/exports"


@cache
def files_of(release):
    with tarfile.open(ARCHIVES / f"paddle-{release}.tar.gz") as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def names_in(release):
    return sorted({path.partition("/")[0] for path in files_of(release)})


def graph_of(release, name):
    path = Path(name, "m.json" if release >= "3" else "m.pdmodel")
    return files_of(release)[path.as_posix()], path


def runs_of(release, name):
    """Each feed, with Paddle's answers."""
    arrays = dict(np.load(io.BytesIO(files_of(release)[f"{name}/answers.npz"])))
    for run in sorted({key.partition(":")[0] for key in arrays}):
        feed, answers = (
            {key.split(":")[2]: x for key, x in arrays.items() if key.startswith(f"{run}:{side}:")}
            for side in ("in", "out")
        )
        yield feed, list(answers.values())


def check_answers(model, release, name):
    runs = list(runs_of(release, name))
    assert runs
    for feed, answers in runs:
        outputs = running.run(model, feed, HOST).values()
        for ours, theirs in zip(outputs, answers, strict=True):
            if theirs.dtype.kind == "f":
                np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-5, strict=True)
            else:
                np.testing.assert_array_equal(ours, theirs, strict=True)


def through(model, name):
    encoded = encode(model, Path(name))
    return SavedModel.decoded(encoded.graph, encoded.path).load(encoded.weights)


def relabelled(name, version, op_versions=()):
    """One of Paddle 1.8's programs, as if another release had saved it."""
    graph, path = graph_of("1.8.5", name)
    program = schema.ProgramDesc.FromString(graph)
    program.version.version = version
    for op, number in dict(op_versions).items():
        program.op_version_map.pair.add(op_name=op, op_version={"version": number})
    return SavedModel.decoded(program.SerializeToString(), path)


@pytest.fixture
def folder_with_models(tmp_path, monkeypatch, clean_slate):
    """None is needed."""
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("release", "name"), [(r, name) for r in ("1.8.5", "2.6.2", "3.3.1") for name in names_in(r)]
)
def test_a_model_keeps_its_answers_in_either_format(release, name):
    graph, path = graph_of(release, name)
    assert not re.search(rb'File "|\.py\b', graph)
    weights = files_of(release).get(f"{name}/m.pdiparams", b"")
    model = SavedModel.decoded(graph, path).load(weights)
    for each in (model, through(model, "m.json"), through(model, "m.pdmodel")):
        assert [y.name for y in each.outputs] == [y.name for y in model.outputs]
        check_answers(each, release, name)


@pytest.mark.parametrize("command", ["convert {} -o m.onnx", "diff {} --engine onnxruntime"])
def test_onnx_takes_the_sizes_that_paddle_s_translator_lists(command):
    Path("m.json").write_bytes(graph_of("3.3.1", "translated")[0])
    report(command.format("m.json"))


def test_a_sample_shows_each_change_from_before_the_oldest_peer():
    saved = (SavedModel.decoded(*graph_of("1.8.5", name)) for name in names_in("1.8.5"))
    shown = {finding.cause for each in saved for finding in each.passage.found("reading")}
    early = {c for c in differences() if isinstance(c, Changed) and c.before_in < (2, 6)}
    assert early
    assert early <= shown


@pytest.mark.parametrize(
    ("version", "op_versions", "quotient", "remainder"),
    [
        (0, {}, -3, -1),
        (2_000_000, {}, -3, 1),
        (2_005_002, {}, -3, 1),
        (2_006_000, {}, -4, 1),
        (0, {"matmul": 1}, -3, 1),
        (0, {"set_value": 4, "elementwise_floordiv": 1}, -3, 1),
        (0, {"set_value": 4}, -4, 1),
    ],
)
def test_minus_7_by_2_is_what_its_release_made_it(version, op_versions, quotient, remainder):
    model = relabelled("division", version, op_versions).load(b"")
    [(feed, _)] = runs_of("1.8.5", "division")
    assert [y[0] for y in running.run(model, feed, HOST).values()] == [quotient, remainder]


def test_an_attribute_that_later_releases_ignore_blocks_their_files():
    for version, ops in [
        (2_005_000, {"hard_swish"}),
        (2_006_000, {"hard_swish", "relu6", "swish"}),
    ]:
        assert {blocker.op for blocker in relabelled("activations", version).blockers} == ops
    ordinary = {"relu6", "swish", "hard_swish"}
    assert ordinary <= set(relabelled("activations", 1_008_005).graph.op_names)


def test_a_power_that_only_the_cpu_swapped_is_left_with_a_warning():
    passage = relabelled("power_of_more_axes", 2_004_000).passage
    assert not passage.found("reading")
    assert any("GPU" in finding.detail for finding in passage.found("caveat"))


def test_only_a_dummy_may_change_its_type():
    graph, path = graph_of("2.6.2", "returns_from_within")
    dummy, number = np.float32(1.77113e27).tobytes(), np.float32(1).tobytes()
    blockers = SavedModel.decoded(graph.replace(dummy, number), path).blockers
    assert {blocker.op for blocker in blockers} == {"select_input"}


SLICES = [slice(*part) for part in itertools.product([-9, -2, 1, 9], [-9, -1, 0, 2], [2, -1])]


def assignments(x):
    return [paddle.static.setitem(x, part, 9) for part in SLICES]


@pytest.mark.parametrize("declared", [3, -1])
def test_assignments_are_written_within_the_bounds_that_paddle_2_takes(declared):
    path = save("m.pdmodel", assignments, x=([declared], "float32"))
    model = SavedModel.at(path).load()
    for size in (3,) if declared > 0 else (1, 2, 4):
        x = np.arange(size, dtype="float32")
        for part, y in zip(SLICES, running.run(model, {"x": x}, HOST).values(), strict=True):
            np.testing.assert_array_equal(y, np.where(np.isin(x, x[part]), 9, x), str(part))
    for op in pdmodel_reader.decode(path.read_bytes()).ops if declared > 0 else ():
        if op.type == "set_value":  # which raises if they are the wrong way round
            [start], [end], [step] = (op.attributes[n] for n in ("starts", "ends", "steps"))
            first = min(max(start + 3 * (start < 0), 0), 3 - (step < 0))
            assert (min(max(end + 3 * (end < -(step < 0)), -(step < 0)), 3) - first) * step >= 0


@pytest.mark.parametrize("name", ["m.pdmodel", "m.json"])
def test_our_own_assignment_to_a_tensor_index_reaches_the_last_row(name):
    path = save(
        name, lambda x, i: paddle.static.setitem(x, i, 9), x=([2], "int32"), i=([], "int64")
    )
    feed = {"x": np.int32([1, 2]), "i": np.array(-1)}
    assert [y.tolist() for y in running.run(SavedModel.at(path).load(), feed, HOST).values()] == [
        [1, 9]
    ]


@pytest.mark.parametrize("name", ["m.pdmodel", "m.json"])
def test_a_float64_slope_survives_a_format_that_would_narrow_it(name):
    save("source.json", lambda x: paddle.nn.functional.leaky_relu(x, -0.3), x=([2], "float64"))
    report("convert source.json -o", name, *(["--target 3.0"] if name == "m.json" else []))
    outputs = running.run(SavedModel.at(Path(name)).load(), {"x": np.float64([-1, 2])}, HOST)
    assert [y.tolist() for y in outputs.values()] == [[0.3, 2]]
