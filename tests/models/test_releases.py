"""A model keeps its answers from one release to another. Each answer here is real Paddle's."""

import itertools
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import minigraph as paddle
import minigraph.nn.functional as F
from minigraph import static
from minigraph.formats import paddle_kernels
from minigraph.formats.loading import SavedModel
from minigraph.formats.model import Model, Output
from minigraph.formats.saving import encode_for
from minigraph.ir import legacy, pir
from minigraph.ir.common.releases import EVER, Passage
from minigraph.ir.legacy import LegacyOp
from minigraph.kernels.devices import HOST
from minigraph.models import running
from minigraph.ops.manipulation.strided_slice import BEFORE_THE_FRONT
from tests.models.saved import command, editing_pdmodel, refusal, report

FILES = {"2.6": ("m.pdmodel", 0), "3.0": ("m.json", 1), "3.2": ("m.json", 3), "3.3": ("m.json", 4)}
NAN = np.nan


@pytest.fixture
def folder_with_models(clean_slate, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved_by(release, function, shape=(-1,), dtype="float32"):
    """As Paddle writes it: each op as it is, with none of our detours."""
    name, version = FILES[release]
    program = (pir if version else legacy).Program()
    with static.program_guard(program, type(program)()):
        x = static.data("x", shape, dtype)
        y = function(x)
    path = Path(f"by_{release.replace('.', '_')}", name)
    model = Model(program, [x], [Output(y.name, y, y.type)])
    encode_for(model, path, version, Passage(EVER, "detour"))[0].write()
    return path


def raw(op, *inputs, **attributes):
    return legacy.Builder(static.default_main_program().global_block())(op, *inputs, **attributes)


def answer(path, x):
    [y] = running.run(SavedModel.at(path).load(), {"x": np.asarray(x, "float32")}, HOST).values()
    return y


def converted(source, target, *options):
    path = Path("out", target, FILES[target][0])
    return path, report("convert", source, "-o", path, "--force --target", target, *options)


def ops_in(path):
    return [name.removeprefix("pd_op.") for name in SavedModel.at(path).listing.op_counts]


def backwards(start, end):
    return lambda x: paddle.strided_slice(x, [0], [start], [end], [-1])


def old_backwards(start, end):
    return lambda x: raw("strided_slice", x, axes=[0], starts=[start], ends=[end], strides=[-1])


def resized_shape(scale):
    def function(x):
        factor = paddle.full([2], scale[0]) if isinstance(scale, list) else scale
        image = x.reshape([1, 1, 1, -1]).tile([1, 1, 10, 1])
        return paddle.shape(F.interpolate(image, scale_factor=factor)).astype("int32")[3]

    return function


def paired(x):
    return raw("matmul", x.reshape([2, 1, 1, 1]), x.reshape([2, 1, 1])).flatten()


def outer(x):
    return raw("matmul", x, x, transpose_X=True, transpose_Y=True).flatten()


def two_shapes(x):
    size = paddle.full([1], 2, "int32")
    return raw("uniform_random", ShapeTensor=size, shape=[1], min=1.0, max=1.0) + x.sum()


SINGLE = float(np.float32(0.7))
TEN = np.arange(10)
ANSWERS = {
    "an end before the front": ("2.6", old_backwards(-1, -7), [1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2]),
    "a start before the front": ("2.6", old_backwards(-9, -1), [1, 2, 3], [1]),
    "a start before the front, now": ("3.3", lambda x: x[-9::-1], [1, 2, 3], []),
    "an end before the front, now": ("3.3", backwards(2, -9), [1, 2, 3], [3, 2, 1]),
    "equal within 1e-8": ("2.6", lambda x: x == 0, [1e-9, 1e-7], [True, False]),
    "unequal beyond 1e-8": ("3.0", lambda x: x != 0, [1e-9, 1e-7], [False, True]),
    "equal within 1e-15": ("3.3", lambda x: x == 0, [1e-20, 1e-9], [True, False]),
    "a lost nan": ("2.6", lambda x: paddle.maximum(x.sqrt(), x), [-1, 4], [-1, 4]),
    "a kept nan": ("3.0", lambda x: paddle.maximum(x, x.sqrt()), [-1, 4], [NAN, 4]),
    "a swapped nan": ("3.0", lambda x: paddle.minimum(x, x.sqrt()[None]), [-1, 4], [[-1, 2]]),
    "any nan": ("3.3", lambda x: paddle.minimum(x.sqrt(), x), [-1, 4], [NAN, 2]),
    "a float32 product": ("2.6", resized_shape(SINGLE), TEN, 7),
    "a float64 product": ("3.3", resized_shape(SINGLE), TEN, 6),
    "a double scale": ("3.3", resized_shape(2 - 1e-10), np.arange(5), 9),
    "a tensor in float32": ("3.2", resized_shape([0.7]), TEN, 7),
    "a tensor in float64": ("3.3", resized_shape([0.7]), TEN, 6),
    "paired batches": ("2.6", paired, [1, 2], [1, 4]),
    "a transposed vector": ("2.6", outer, [1, 2], [1, 2, 2, 4]),
    "the attribute's shape": ("2.6", two_shapes, [1], [2]),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_a_file_and_its_conversions_give_the_answer_of_its_own_release(name):
    release, function, x, expected = ANSWERS[name]
    source = saved_by(release, function)
    np.save("x.npy", np.asarray(x, "float32"))
    np.testing.assert_array_equal(answer(source, x), expected)
    for target in sorted({"2.6", "3.0", "3.3"} - {release}):
        path, result = converted(source, target, "--feed x.npy")
        assert result["verified"]
        np.testing.assert_array_equal(answer(path, x), expected)


def test_a_pdmodel_of_paddle_3_ends_a_backward_slice_as_python_does():
    source = saved_by("2.6", old_backwards(2, -1))
    assert answer(source, [1, 2, 3]).tolist() == [3, 2, 1]
    with editing_pdmodel(source) as program:
        program.version.version = 3_000_000
    assert answer(source, [1, 2, 3]).tolist() == []


@pytest.mark.parametrize(
    ("source", "target", "function", "op"),
    [
        ("2.6", "3.0", lambda x: x == 0, "equal"),
        ("3.2", "3.3", lambda x: x == 0, "equal"),
        ("2.6", "3.3", lambda x: x == 1, "equal"),
        ("2.6", "3.3", lambda x: (x > 0).astype("float32") == 0, "equal"),
        ("2.6", "3.3", lambda x: paddle.maximum(x / 2, x**2), "maximum"),
    ],
)
def test_an_op_that_the_change_cannot_affect_stays_as_it_is(source, target, function, op):
    path, result = converted(saved_by(source, function), target)
    assert op in ops_in(path)
    assert not {"less_equal", "where"} & {*ops_in(path)}
    assert not [warning for warning in result["warnings"] if "weak" not in warning]


@pytest.mark.parametrize(
    "function", [lambda x: x[1:], lambda x: x[:-1], lambda x: x[-3:], lambda x: x[::-1]]
)
def test_an_ordinary_slice_stays_one_op(function):
    path, _ = converted(saved_by("3.3", function), "2.6")
    assert len(SavedModel.at(path).listing.ops) == 1


def test_a_step_stays_a_constant_where_its_bounds_become_tensors():
    source = saved_by("3.3", lambda x: paddle.strided_slice(x, [0], [1], [-1], [2]).tanh())
    path, _ = converted(source, "2.6", "--shape x=9")
    [steps] = (op for op in SavedModel.at(path).listing.ops if op.type == "strided_slice")
    assert [slot for slot, names in steps.inputs.items() if names] == ["Input"]


def as_paddle_2_slices(size, start, end, stride):
    """None where it raises, or reads past the tensor."""
    start = max(start + size, 0) if start < 0 else start
    end = max(end + size, 0) if end < 0 and (end, stride < 0) != (-1, True) else end
    if stride > 0:
        return list(range(start, min(end, size), stride)) if start <= min(end, size) else None
    return list(range(min(start, size - 1), end, stride)) if end <= min(start, size - 1) else None


@pytest.mark.parametrize("kind", ["numbers", "tensors"])
def test_every_slice_is_written_with_bounds_that_paddle_2_reads_alike(kind):
    op, far = LegacyOp.named("strided_slice"), 2**31 - 1
    [detour] = (
        rule
        for rule in op.release_rules
        if rule.kind == "detour" and rule.cause is BEFORE_THE_FRONT
    )
    triples = list(itertools.product([-4, -2, -1, 0, 1, 2, 4], [-far, -4, -1, 0, 2, far], [-2, 1]))
    program, written = legacy.Program(), []
    with static.program_guard(program, legacy.Program()):
        build = legacy.Builder(program.global_block())
        inputs = {n: static.data(f"x{n}", [n], "float32") for n in (3, -1)}
        fed = [static.data(name, [1], "int64") for name in "abc"]
        for x, triple in itertools.product(inputs.values(), triples if kind == "numbers" else [0]):
            names = ("starts", "ends", "strides")
            given = {n: [v] for n, v in zip(names, triple or [1] * 3, strict=True)}
            if kind == "tensors":
                given |= {f"{n.title()}Tensor": v for n, v in zip(names, fed, strict=True)}
            args = op.signature.bind([x], {"axes": [0], **given})
            out = detour.rule(build, SimpleNamespace(**args))
            args = args if out is None else out.producer.args
            bounds = [
                [*args[f"{n.title()}TensorList"], *args[n], args[f"{n.title()}Tensor"]]
                for n in names
            ]
            bounds = [b[0] if b[-1] is None else b[-1] for b in bounds]
            tensors = [paddle.full([1], b, "int64") if type(b) is int else b for b in bounds]
            written.append((x, triple, paddle.concat([t.reshape([1]) for t in tensors])))
    for size, fed_triple in itertools.product(
        [1, 3], triples if kind == "tensors" else [(0, 0, 1)]
    ):
        feed = {"x3": np.zeros(3, "float32"), "x-1": np.zeros(size, "float32")}
        feed |= {name: np.int64([n]) for name, n in zip("abc", fed_triple, strict=True)}
        results = static.Executor().run(program, feed, [bounds for *_, bounds in written])
        for (x, triple, _), bounds in zip(written, results, strict=True):
            start, end, stride = triple or fed_triple
            length = len(feed[x.name])
            expected = list(range(length))[start : None if end == -1 > stride else end : stride]
            assert as_paddle_2_slices(length, *bounds.tolist()) == expected, (
                length,
                triple,
                bounds,
            )


@pytest.mark.parametrize("scale", [0.6, 1.1, [2.2, 0.55]])
@pytest.mark.parametrize("mode", ["nearest", "bilinear"])
def test_a_double_scale_takes_the_same_pixels_in_an_older_release(scale, mode):
    source = saved_by("3.3", lambda x: F.interpolate(x, None, scale, mode), [1, 1, -1, -1])
    path, _ = converted(source, "2.6", "--shape x=1,1,10,10")
    for shape in [(2, 3), (10, 10), (1100, 70)]:
        x = np.random.default_rng(0).random((1, 1, *shape))
        np.testing.assert_array_equal(answer(path, x), answer(source, x))


def test_a_negative_index_or_axis_is_counted_from_the_front_for_paddle_2():
    def function(x):
        ints = x.astype("int64")
        return paddle.gather(x.reshape([2, 2]), ints[:2], ints[3:])

    np.save("x.npy", x := np.float32([-1, 0, 7, -1]))
    path, _ = converted(saved_by("3.3", function, [4]), "2.6", "--feed x.npy")
    model = SavedModel.at(path).load()
    [gather] = (op for op in model.program.global_block().ops if op.args.get("Axis") is not None)
    index, axis = static.Executor().run(
        model.program, {"x": x}, [gather.args["Index"], gather.args["Axis"]]
    )
    assert (index.tolist(), axis.tolist()) == ([1, 0], [1])


def test_an_index_without_dimensions_still_drops_its_axis():
    source = saved_by("3.3", lambda x: paddle.gather(x, -(x.sum() > 0).astype("int64")), [-1, 2])
    assert converted(source, "2.6")[1]["outputs"][0]["shape"] == [2]


def test_an_index_that_cannot_be_negative_is_left_alone():
    source = saved_by("3.3", lambda x: paddle.gather(x, x.argmax().reshape([1])))
    assert "less_than" not in ops_in(converted(source, "2.6")[0])


def test_a_missing_compensation_fails_the_check(monkeypatch):
    source, op = saved_by("3.3", backwards(2, -2)), LegacyOp.named("strided_slice")
    assert converted(source, "2.6")[1]["verified"]
    monkeypatch.setattr(op, "_release_rules", [r for r in op.release_rules if r.kind == "reading"])
    assert "strided_slice: since Paddle 3.0" in refusal("convert", source, "-o b/m.pdmodel")


def test_a_wrong_compensation_fails_the_check(monkeypatch):
    def with_another_end(build, view):
        return build(op, **vars(view) | {"ends": [0]})

    source, op = saved_by("3.3", backwards(2, -9), [3]), LegacyOp.named("strided_slice")
    rules = [
        r._replace(rule=with_another_end) if r.kind == "detour" else r for r in op.release_rules
    ]
    monkeypatch.setattr(op, "_release_rules", rules)
    assert command("convert", source, "-o b/m.pdmodel").exit_code == 1
    assert not Path("b/m.pdmodel").exists()


@pytest.mark.parametrize(
    ("dtype", "function"),
    [
        ("bool", lambda x: x.flatten()),
        ("int8", lambda x: paddle.gather(x, paddle.zeros([1], "int64"))),
        ("float16", lambda x: x.sum(0)),
        ("float16", lambda x: paddle.shape(x)),
    ],
)
def test_an_op_whose_kernel_the_target_lacks_runs_in_float32(dtype, function):
    path, result = converted(saved_by("3.3", function, [-1, 3], dtype), "2.6")
    first = SavedModel.at(path).load().program.global_block().ops
    [reader] = (op for op in first if "x" in op.input_arg_names)
    assert (reader.type, reader.attr("out_dtype"), result["verified"]) == (
        "cast",
        paddle.float32,
        True,
    )


@pytest.mark.parametrize(
    ("dtype", "function", "op", "reason"),
    [
        (
            "complex64",
            lambda x: paddle.gather(x, paddle.zeros([1], "int64")),
            "gather",
            "complex64",
        ),
        ("float32", lambda x: x.expand([2, 1, 1, 1, 1, 1, 3]), "expand_v2", "7 axes"),
        ("float32", lambda x: x.tile([0]), "tile", "0 times"),
        ("float32", lambda x: x[2:1].sum(), "reduce_sum", "an empty tensor"),
    ],
)
def test_what_the_target_cannot_run_is_refused_by_name_unless_accepted(dtype, function, op, reason):
    source = saved_by("3.3", function, [3], dtype)
    said = refusal("convert", source, "-o out/m.pdmodel")
    assert f"{op}: Paddle 2.6 " in said and reason in said and not Path("out").exists()
    [blocker] = report("inspect", source, "--target 2.6")["blockers"]
    assert blocker["op"] == op and blocker["reason"] in said
    assert not report("inspect", source, "--target 3.2")["blockers"]
    _, result = converted(source, "2.6", "--accept", op)
    assert f"accepted: {op}: {blocker['reason']}" in result["warnings"]


def test_an_op_that_a_detour_adds_must_have_a_kernel_too(monkeypatch):
    source = saved_by("2.6", old_backwards(-1, -2), [-1], "int32")
    assert "pd_op.where" in SavedModel.at(converted(source, "3.3")[0]).listing.op_counts
    monkeypatch.setitem(paddle_kernels._table(), "where", {"2.6": "f32"})
    assert "Paddle 3.3 has no CPU kernel for int64" in refusal("convert", source, "-o b/")


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("function", [lambda x: x.sum(0, x.dtype), lambda x: paddle.add_n([x] * 3)])
def test_16_bit_floats_are_summed_in_float32_where_the_total_would_stall(function, dtype):
    source = saved_by("3.3", function, [-1, 3], dtype)
    widened = [target for target in FILES if "cast" in ops_in(converted(source, target)[0])]
    assert widened == ["2.6", "3.0"]


def test_a_retired_lookup_is_not_asked_for_a_kernel_for_its_indices():
    def function(x):
        return raw("lookup_table", W=x, Ids=paddle.zeros([2, 1], "int64"))

    assert converted(saved_by("2.6", function, [3, 4]), "3.3")[1]["verified"]


def test_sizes_that_are_equal_by_chance_are_not_paired():
    source = saved_by("2.6", old_backwards(-9, -100))
    assert converted(source, "3.3", "--shape x=8")[1]["verified"]


@pytest.mark.parametrize(
    ("function", "target", "warning"),
    [
        (lambda x: x.abs().log().max() + x, "2.6", "`max` passes on any nan"),
        (lambda x: x.abs().log().max() + x, "3.0", None),
        (lambda x: x.max() + x.clip(0, 1), "2.6", None),
        (lambda x: x[3:].mean() + x, "3.0", "fails on an empty tensor"),
        (lambda x: x[3:].mean() + x, "3.2", None),
        (lambda x: x[3:] * 2, "2.6", None),
        (lambda x: x.reshape([-1, 4])[:, 2:].mean() + x, "2.6", None),
        (lambda x: paddle.pow(x, paddle.full([], 2.0)).max() + x, "2.6", None),
    ],
)
def test_a_warning_is_left_only_where_this_model_can_meet_it(function, target, warning):
    _, result = converted(saved_by("3.3", function), target, "--shape x=8")
    warnings = [each for each in result["warnings"] if "weak" not in each]
    assert [warning in each for each in warnings] == ([True] if warning else [])


def test_a_removed_axis_is_flagged_where_paddle_looks_for_it():
    source = saved_by("2.6", lambda x: x[:1, x[0, 0].astype("int32")], [2, 3])
    *_, last = (op for op in SavedModel.at(source).listing.ops if op.type == "slice")
    assert (last.attributes["decrease_axis"], last.attributes["infer_flags"]) == ([1], [-1, -1])


def test_a_target_may_be_named_with_its_patch_release():
    assert (
        report("convert", saved_by("3.3", paddle.tanh), "-o out/ --target 2.6.2")["target"] == "2.6"
    )
