"""The forms that clients need of a file, beyond what Paddle's Executor does.

`python -m tools.models.exports` shows the real clients' side of this.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from saved import json_attribute, ops_of, report, save

import minigraph as paddle
from minigraph import static, tensor
from minigraph.formats import schema
from minigraph.formats.loading import SavedModel
from minigraph.kernels.devices import HOST
from minigraph.models import running
from minigraph.nn import functional as F

INT32, INT64, FLOAT32 = 2, 3, 5
ROWS = ([-1, -1, 4], "float32")
X = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


class Pdmodel:
    """A PIR program after `convert`, which has verified it."""

    def __init__(self, function, x=ROWS):
        np.savez("x.npz", x=X)
        source = save("a/net.json", function, x=x)
        self.report = report("convert", source, "-o b/net.pdmodel --feed x.npz --force")
        self.path = Path("b/net.pdmodel")
        self.blocks = schema.ProgramDesc.FromString(self.path.read_bytes()).blocks
        self.ops = [op for block in self.blocks for op in block.ops]
        self.types = [op.type for op in self.ops if op.type not in ("feed", "fetch")]
        self.tensors = {v.name: v.type.dense.tensor for block in self.blocks for v in block.vars}

    def last(self, type):
        return [op for op in self.ops if op.type == type][-1]

    def slot(self, type, name):
        op = self.last(type)
        return next((s.arguments for s in (*op.inputs, *op.outputs) if s.parameter == name), None)

    def held(self, type, name):
        found = map(self.tensors.get, self.slot(type, name))
        return [(tensor.data_type, list(tensor.dims)) for tensor in found]

    def attribute(self, type, name):
        [found] = (each for each in self.last(type).attrs if each.name == name)
        return getattr(found, schema.ATTRIBUTE_FIELDS[found.type])

    def outputs(self, x=X):
        return list(running.run(SavedModel.at(self.path).load(), {"x": x}, HOST).values())


def size(x, axis):
    return paddle.shape(x)[axis]


def counted(body, *start, times=3):
    """The values after `body` has run so many times."""

    def step(i, *values):
        return [i + 1, *body(*values)]

    zero = paddle.zeros([1], "int64")
    return static.nn.while_loop(lambda i, *_: i < times, step, [zero, *start])[1:]


def appended(array, x):
    return tensor.array_write(x, tensor.array_length(array), array)


def appending(x):
    return counted(lambda x, seen: (x * 2, appended(seen, x)), x, tensor.create_array("float32"))[1]


def test_constants_and_comparisons_say_where_they_run():
    file = Pdmodel(lambda x: x > paddle.full([4], 3.0))
    assert file.attribute("fill_constant", "force_cpu") is False
    assert file.attribute("greater_than", "force_cpu") is False


def test_an_integer_constant_is_spelt_in_digits():
    file = Pdmodel(lambda x: x.astype("int64") + paddle.full([1], 1e15, "int64") * 2)
    assert file.attribute("fill_constant", "str_value") == "1000000000000000"


def test_ops_name_the_dtype_that_they_could_infer():
    file = Pdmodel(lambda x: static.setitem(paddle.ones_like(x), 0, 2.0))
    assert file.attribute("fill_any_like", "dtype") == FLOAT32
    assert file.attribute("set_value", "dtype") == FLOAT32


def test_batch_norm_has_no_reserve_space():
    file = Pdmodel(
        lambda x: F.batch_norm(x, paddle.zeros([3]), paddle.ones([3])), ([2, 3, 4], "float32")
    )
    assert file.slot("batch_norm", "ReserveSpace") is None
    assert not any(tensor.data_type == 20 for tensor in file.tensors.values())


def test_a_constant_is_0_d_only_where_the_result_is():
    half = lambda: paddle.full([], 0.5)  # noqa: E731
    file = Pdmodel(lambda x: [paddle.maximum(half(), x), paddle.minimum(x.sum(), half())])
    assert file.held("elementwise_max", "X") == [(FLOAT32, [1])]
    assert file.held("elementwise_min", "Y") == [(FLOAT32, [])]


@pytest.mark.parametrize(
    ("function", "type", "slot", "attribute"),
    [
        (
            lambda x: x[:1].expand([size(x, 0), -1, -1]),
            "expand_v2",
            "expand_shapes_tensor",
            ("shape", [-2, -1, -1]),
        ),
        (
            lambda x: x.reshape([size(x, 0) * size(x, 1), 4]),
            "reshape2",
            "ShapeTensor",
            ("shape", [-1, 4]),
        ),
        (
            lambda x: paddle.tile(x, [size(x, 1) // 2 + 1, 1, 2]),
            "tile",
            "repeat_times_tensor",
            ("repeat_times", [-1, 1, 2]),
        ),
        (
            lambda x: paddle.ones([size(x, 0) * 2, 3]),
            "fill_constant",
            "ShapeTensorList",
            ("shape", [-1, 3]),
        ),
        (lambda x: x[:, : size(x, 0) + 1], "slice", "EndsTensorList", ("ends", [-1])),
        (lambda x: paddle.ones(paddle.shape(x)[1:]), "fill_constant", "ShapeTensor", ("shape", [])),
    ],
)
def test_sizes_are_computed_in_int32(function, type, slot, attribute):
    file = Pdmodel(function)
    assert {dtype for dtype, _ in file.held(type, slot)} == {INT32}
    assert file.attribute(type, attribute[0]) == attribute[1]
    assert INT64 not in {tensor.data_type for tensor in file.tensors.values()}
    assert "stack" not in file.types
    assert file.report["comparison"]["same_graphs"]


def test_the_sizes_of_a_fill_have_one_rank():
    file = Pdmodel(lambda x: paddle.ones([size(x, 0), 3]))
    assert file.held("fill_constant", "ShapeTensorList") == [(INT32, [1])] * 2


def test_a_size_that_is_cast_to_int32_never_was_int64():
    file = Pdmodel(lambda x: size(x, 1).astype("int32"))
    assert INT64 not in {tensor.data_type for tensor in file.tensors.values()}


@pytest.mark.parametrize(
    ("function", "shape"),
    [
        (lambda x: x[:, : size(x, 0) * 2**29 * 4], (2, 3, 4)),
        (lambda x: x[:, : size(x, 0) + paddle.full([], 2**32 - 1, "int64")], (2, 3, 4)),
        (lambda x: x.reshape([size(x, 0) * 2**29 * 8 // 2**29 // 8, -1]), (2, 12)),
        (lambda x: x.reshape([x[0, 0, 2].astype("int64"), -1]), (2, 12)),
    ],
)
def test_what_might_not_fit_in_int32_stays_wide(function, shape):
    assert Pdmodel(function).outputs()[0].shape == shape


def test_a_loop_changes_its_variables_in_place():
    file = Pdmodel(lambda x: tensor.tensor_array_to_tensor(appending(x), 0)[0])
    [array] = file.slot("write_to_array", "Out")
    assert file.slot("lod_array_length", "X") == file.slot("tensor_array_to_tensor", "X") == [array]
    # The counter, x and the condition go in and round, and each run empties the array.
    assert file.types.count("assign") == 2 * 3 + 1
    assert "fill_any_like" not in file.types
    assert file.report["comparison"]["same_graphs"]


def test_an_array_that_is_read_again_is_still_copied():
    def function(x):
        short = tensor.create_array("float32", [x])
        long = appended(paddle.assign(short), x)
        return [tensor.array_length(long), tensor.array_length(short)]

    assert [y.tolist() for y in Pdmodel(function).outputs()] == [[2], [1]]


def test_a_loop_that_swaps_keeps_the_copy_that_it_needs():
    file = Pdmodel(lambda x: counted(lambda a, b: (b, a), x, -x))
    np.testing.assert_array_equal(file.outputs(), [-X, X])


def test_index_put_works_in_place_on_a_copy():
    file = Pdmodel(lambda x: paddle.index_put(x, [x < 0], paddle.zeros([1])))
    assert (
        file.slot("assign", "Out") == file.slot("index_put", "x") == file.slot("index_put", "out")
    )
    np.testing.assert_array_equal(file.outputs()[0], np.maximum(X, 0))


def test_an_empty_array_is_declared_with_the_rank_of_its_list():
    file = Pdmodel(lambda x: tensor.array_read(appending(x), 1))
    arrays = [v.type.array.tensor for v in file.blocks[0].vars if v.type.HasField("array")]
    assert [len(array.dims) for array in arrays] == [X.ndim] * 2


def test_an_array_made_in_a_loop_is_never_written_itself():
    """Paddle may keep a block's variables from one iteration to the next."""

    def body(x):
        return [tensor.array_read(tensor.create_array("float32", [x + 1]), 0)]

    file = Pdmodel(lambda x: counted(body, x))
    written = file.slot("write_to_array", "Out")
    assert any(op.outputs[0].arguments == written for op in file.ops if op.type == "assign")


@pytest.mark.parametrize(
    ("axis", "stacks", "sizes"),
    [(2, False, [4, 4]), (-2, False, [3, 6]), (1, True, [3, 3]), (-1, True, [1, 1])],
)
def test_the_sizes_of_a_joined_array_do_not_come_from_the_op(axis, stacks, sizes):
    def function(x):
        parts = [x, paddle.concat([x, x], 1) if axis == -2 else x]
        return list(
            tensor.tensor_array_to_tensor(tensor.create_array("float32", parts), axis, stacks)
        )

    file = Pdmodel(function)
    read = {name for op in file.ops for slot in op.inputs for name in slot.arguments}
    assert read.isdisjoint(file.slot("tensor_array_to_tensor", "OutIndex"))
    np.testing.assert_array_equal(file.outputs()[1], np.int32(sizes), strict=True)


def test_the_loop_that_finds_those_sizes_is_not_taken_for_a_later_one():
    def function(x):
        joined, sizes = tensor.tensor_array_to_tensor(appending(x), 1)
        return [sizes, *counted(lambda y: [y.tanh()], joined, times=2)]

    assert Pdmodel(function).report["verified"]


def test_a_json_joins_an_array_along_an_axis_from_the_front():
    path = save("net.json", lambda x: tensor.tensor_array_to_tensor(appending(x), -1)[0], x=ROWS)
    assert json_attribute(json.loads(path.read_bytes()), "1.array_to_tensor", "axis")["D"] == 2


def test_an_array_enters_a_loop_with_the_type_that_it_leaves_with():
    source = save("a/net.pdmodel", lambda x: tensor.array_read(appending(x), 1), x=ROWS)
    report("convert", source, "-o b/net.json")
    ops = ops_of(json.loads(Path("b/net.json").read_bytes()))
    types = {result["%"]: result["TT"] for op in ops for result in op["O"]}
    [loop] = (op for op in ops if op["#"] == "1.while")
    assert [types[x["%"]] for x in loop["I"][1:]] == [result["TT"] for result in loop["O"]]
    assert any("array" in result["TT"]["#"] for result in loop["O"])


@pytest.mark.parametrize(("axis", "stacks", "count"), [(1, False, 1), (2, False, 0), (1, True, 0)])
def test_paddle_3_is_said_to_join_only_elements_of_one_size(axis, stacks, count):
    def function(x):
        return tensor.tensor_array_to_tensor(appending(x), axis, stacks)[0]

    found = report("convert", save("a/net.pdmodel", function, x=ROWS), "-o b/net.json")["warnings"]
    assert sum("one size along the axis" in warning for warning in found) == count


def test_an_output_that_paddle_2_names_after_a_scale_is_made_by_one():
    source, name = save("a/net.json", paddle.tanh, x=ROWS), "save_infer_model/scale_0.tmp_0"
    [output] = report("inspect", source)["outputs"]
    report("convert", source, f"-o b/net.pdmodel --outputs {name}={output['name']}")
    assert list(SavedModel.at(Path("b/net")).listing.op_counts) == ["tanh", "scale"]


def test_only_outputs_are_named_after_a_scale_and_in_their_order():
    names = [f"save_infer_model/scale_{n}.tmp_0" for n in (0, 1)]
    source = save("a/net.json", lambda x: [x * 2, x * 3], x=ROWS)
    pairs = zip(names, report("inspect", source)["outputs"], strict=True)
    report("convert", source, "-o b/ --outputs", ",".join(f"{n}={y['name']}" for n, y in pairs))
    report("convert b -o c/ --target 2.6 --outputs", ",".join(reversed(names)))
    made = [op.outputs["Out"][0] for op in SavedModel.at(Path("c")).listing.ops]
    assert [name for name in made if name.startswith("save_infer_model")] == names[::-1]


def test_sizes_that_were_int32_before_they_went_to_pir_are_int32_again():
    def function(x):
        return x.reshape([paddle._C_ops.shape(x)[:1], -1, 2])

    assert Pdmodel(function).held("reshape2", "ShapeTensor")[0] == (INT32, [1])


def test_a_batch_norm_in_training_keeps_the_reserve_space_that_paddle_needs():
    def function(x):
        moments = (paddle.ones([4]) for _ in range(4))
        return paddle._C_ops.batch_norm_(x, *moments, False, 0.9, 1e-5, "NHWC", False, True)[0]

    assert Pdmodel(function).slot("batch_norm", "ReserveSpace")
