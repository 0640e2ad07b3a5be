"""Slicing, joining, padding and lookups: argument forms, open dimensions, files and mistakes."""

import numpy as np
import pytest
from api_calls import cases, counting, differentiate, evaluate
from helpers import assert_same, run

import minigraph as paddle
from minigraph import pir, static
from minigraph.nn import functional as F
from minigraph.pir_utils import OldIrGuard, test_with_pir_api

X = counting(3, 4, 5)


def data(shape, dtype="float32", name="x"):
    return static.data(name, shape, dtype)


def ids(shape=(2,)):
    return data(shape, "int64", "ids")


def fresh():
    return static.program_guard(static.Program(), static.Program())


@test_with_pir_api
def test_a_subscript_means_what_it_does_in_numpy():
    keys = [
        *(np.s_[1, :, 2:4], np.s_[-1], np.s_[0, -2, np.int64(3)], np.s_[...], np.s_[()]),
        *(np.s_[::-1], np.s_[1, ::2, 3::-2], np.s_[:-1:-1], np.s_[:-9:-1], np.s_[2:1], np.s_[-9:9]),
        *(np.s_[None, ..., 1, None], np.s_[1, None, 2], np.s_[:, :, :, ..., None]),
    ]
    for shape in (X.shape, [-1, -1, -1]):
        with fresh():
            x = data(shape, X.dtype)
            for key, result in zip(keys, run([x[key] for key in keys], x=X), strict=True):
                assert_same(result, X[key])
                assert -1 in shape or x[key].shape == result.shape


@test_with_pir_api
def test_tensors_serve_as_indices_and_bounds():
    forms = [
        lambda x, i: x[:, i],
        lambda x, i: x[i:, 1, :i],
        lambda x, i: x[::2, i, i::-1],
        lambda x, i: x[..., :i:-1],
        lambda x, i: x[None, 1:, i.reshape([1])],
    ]
    with fresh():
        x, i = data(X.shape, X.dtype), data([], "int32", "i")
        results = [form(x, i) for form in forms]
        for index in np.array([2, 0, -1], "int32"):
            for form, result in zip(forms, run(results, x=X, i=index), strict=True):
                assert_same(result, form(X, index))


@test_with_pir_api
def test_the_gradient_of_a_subscript_goes_where_it_read():
    expected = np.zeros_like(X)
    expected[-1, ::-2, 1:3] = weights = counting(2, 2)
    assert_same(differentiate(lambda x: x[-1, ::-2, 1:3], X, weights=weights)[1], expected)


@test_with_pir_api
def test_iteration_ends_and_other_protocols_build_nothing():
    with fresh():
        x, unknown, number = data([2, 3]), data([-1], name="open"), data([], name="number")
        for endless in (unknown, number):
            with pytest.raises(TypeError, match="cannot iterate"):
                list(endless)
        with pytest.raises(TypeError, match="`in` cannot search"):
            _ = number in x
        assert np.asarray(x, dtype=object).shape == ()
        ops = static.default_main_program().global_block().ops
        assert len(ops) == 3 * paddle.framework.in_pir_mode()
        assert np.array_equal(run(list(x), x=[[1, 2, 3], [4, 5, 6]]), counting(2, 3))


@test_with_pir_api
def test_sizes_stay_known_on_their_way_from_shape_to_reshape():
    with fresh():
        x = data([-1, 4, 5], X.dtype)
        shape = paddle.shape(x)
        n, h, w = shape
        picked = paddle.gather(shape, paddle.assign(np.array([0, -1, 1])))
        joined = paddle.concat([shape[:1], shape[:0:-1]]).astype("int32")
        targets = [[n, w, h], paddle.stack([n, w, h]), picked, joined]
        results = [x.reshape(target) for target in targets]
        assert [result.shape for result in results] == [[-1, 5, 4]] * 4
        for result in run(results, x=X):
            assert_same(result, X.reshape(3, 5, 4))


@test_with_pir_api
def test_open_dimensions_leave_the_others_known():
    with fresh():
        x, n = data([-1, 8, -1, 6]), data([1], "int32", "n")
        shapes = [
            (paddle.concat([x, data([2, 1, -1, 6], name="y")], 1), [2, 9, -1, 6]),
            (paddle.concat([x, x]), [-1, 8, -1, 6]),
            (x.split([n, 2, -1], 1)[1], [-1, 2, -1, 6]),
            (x.split([1, -1])[0], [1, 8, -1, 6]),
            (x.split(2, n)[0], [-1] * 4),
            (x.transpose([3, 2, 1, 0]), [6, -1, 8, -1]),
            (x[0, n:, :, 1::2], [-1, -1, 3]),
            (x.expand([2, 3, n, -1, 6]), [2, 3, 8, -1, 6]),
            (x.gather(ids(), 2), [-1, 8, 2, 6]),
            (F.pad(x, [1, 2, 3, n]), [-1, 8, -1, 9]),
            (F.pixel_shuffle(x, 2), [-1, 2, -1, 12]),
            (F.one_hot(n, n), [1, -1]),
            (F.embedding(n, data([-1, 3], name="table"), 5), [1, 3]),
        ]
        assert [list(result.shape) for result, _ in shapes] == [shape for _, shape in shapes]


@test_with_pir_api
def test_the_forms_of_pad():
    x, none = counting(1, 2, 2, 3), (0, 0)
    forms = [
        ([1, 2, 3, 0], {}, [none, none, (3, 0), (1, 2)]),
        ([1, 2, 3, 0], {"data_format": "nhwc"}, [none, (3, 0), (1, 2), none]),
        ([1, 2], {}, [none, none, none, (1, 2)]),
        ([1, 2, 0, 0, 0, 0, 0, 3], {}, [(1, 2), none, none, (0, 3)]),
        ([1, 2, 0, 0, 0, 0, 0, 3], {"pad_from_left_axis": False}, [(0, 3), none, none, (1, 2)]),
    ]
    for widths, options, pairs in forms:
        assert_same(evaluate(lambda x: F.pad(x, widths, **options), x), np.pad(x, pairs))  # noqa: B023
    by_tensor = evaluate(lambda x, n: F.pad(x, n, data_format="NLC"), x[0], np.int32([1, 2]))
    assert_same(by_tensor, np.pad(x[0], [none, (1, 2), none]))


@test_with_pir_api
def test_one_tensor_may_hold_all_sections_or_strides():
    x, three = counting(3), np.array([3])
    assert_same(evaluate(lambda x, n: x.split(n)[0], x, three), x)
    assert_same(evaluate(lambda x: x.split(paddle.shape(x))[0], x), x)
    assert_same(evaluate(lambda x, n: x.strided_slice([0], n, [0], -n), x, three), x[2:])
    assert evaluate(lambda x, n: x.strided_slice([0], [2], n, [-1]), x, np.array([-1])).size == 0


def test_flatten2_translates_with_both_sizes_open():
    with OldIrGuard(), fresh():
        x, block = data([-1, 4, -1], X.dtype), static.default_main_program().global_block()
        out = block.create_var("out")
        block.append_op("flatten2", {"X": x}, {"Out": out}, {"axis": 2})
    program, values = pir.translate(block.program)
    [result] = static.Executor().run(program, {"x": X}, [values[out]])
    assert_same(result, X.reshape(12, 5))


@test_with_pir_api
@cases(
    "call, error, message",
    index_past_the_end=(lambda x: x[:, 4], IndexError, "4 is out of range for axis 1"),
    too_many_indices=(lambda x: x[0, 0, 0], IndexError, "got 3 indices"),
    two_ellipses=(lambda x: x[..., ...], IndexError, "one ellipsis"),
    list_index=(lambda x: x[[0, 1]], TypeError, "an index must be"),
    bool_index=(lambda x: x[True], TypeError, "an index must be"),
    mask=(lambda x: x[x > 0], TypeError, "an index must be"),
    two_vectors=(lambda x: x[(ids(),) * 2], NotImplementedError, "only one index"),
    tensor_step=(lambda x: x[:: ids([])], NotImplementedError, "a tensor for a slice's step"),
    float_bound=(lambda x: x[1.0:], TypeError, "start must be an int"),
    zero_step=(lambda x: x[::0], ValueError, "stride cannot be 0"),
    too_few_starts=(lambda x: x.slice([0, 1], [0], [1, 1]), ValueError, "1 starts for 2 axes"),
    too_few_ends=(lambda x: x.strided_slice([0], [0], [], [-1]), ValueError, "end"),
    axis_twice=(lambda x: x.slice([1, -1], [0, 0], [1, 1]), ValueError, "must be distinct"),
    concat_shapes=(lambda x: paddle.concat([x, x[1:]], 1), ValueError, r"\[3, 4\], \[2, 4\]"),
    concat_zero_d=(lambda x: paddle.concat([x[0, 0]]), ValueError, "0-D"),
    concat_float_axis=(lambda x: paddle.concat([x], x[0, 0]), TypeError, "for axis is float32"),
    unequal_parts=(lambda x: x.split(2), ValueError, "3 into 2 equal parts"),
    endless_parts=(lambda x: x[:0].split(2**40), ValueError, "there must be 1 to"),
    short_sections=(lambda x: x.split([1, 1]), ValueError, "do not add up"),
    two_inferred=(lambda x: x.split([-1, -1]), ValueError, "only one may be negative"),
    permutation=(lambda x: x.transpose([0, -2]), ValueError, "each axis"),
    expand_a_size=(lambda x: x.expand([6, 4]), ValueError, "only a size of 1"),
    expand_to_less=(lambda x: x.expand([4]), ValueError, "fewer dimensions"),
    expand_keeps_nothing=(lambda x: x.expand([-1, 3, 4]), ValueError, "keeps a dimension"),
    gather_matrix=(lambda x: x.gather(ids([2, 2])), ValueError, "one column"),
    gather_zero_d=(lambda x: x[0, 0].gather(ids()), ValueError, "0-D"),
    reflect=(lambda x: F.pad(x, [1, 1], "reflect"), ValueError, "each spatial axis"),
    stack_of_one=(lambda x: paddle.stack(x), TypeError, "list of tensors or a tensor array"),
    odd_pad=(lambda x: F.pad(x, [1]), ValueError, "two widths"),
    negative_pad=(lambda x: F.pad(x, [-1, 0]), ValueError, "cannot be negative"),
    tensor_pad=(lambda x: F.pad(x, ids()), ValueError, "can hold tensors only"),
    crop_too_much=(lambda x: F.pad(x[None], [-5, 0]), ValueError, "exceed the size 4"),
    pad_format=(lambda x: F.pad(x[None], [1, 0], data_format="NCHW"), ValueError, "NCL"),
    pad3d_rank=(lambda x: paddle._C_ops.pad3d(x, [0] * 6), ValueError, "5-D"),
    pad3d_format=(lambda x: paddle._C_ops.pad3d(x, [0] * 6, data_format="NC"), ValueError, "NCDHW"),
    pad_count=(lambda x: paddle._C_ops.pad(x, [1, 1], 0), ValueError, "must be 4 paddings"),
    channels=(lambda x: F.pixel_shuffle(x[None, :, None], 2), ValueError, "3 channels"),
    factor=(lambda x: F.pixel_shuffle(x[None, None], 0), ValueError, "positive"),
    shuffle_rank=(lambda x: F.pixel_shuffle(x, 1), ValueError, "4-D"),
    shuffle_format=(lambda x: F.pixel_shuffle(x, 1, "NC"), ValueError, "data_format"),
    table_rank=(lambda x: F.embedding(ids(), x[0]), ValueError, "2-D"),
    padding_idx=(lambda x: F.embedding(ids(), x, -4), ValueError, "no row"),
    no_classes=(lambda x: F.one_hot(ids(), 0), ValueError, "positive"),
    counted_classes=(lambda x: F.one_hot(ids()), NotImplementedError, "num_classes=-1"),
)
def test_a_mistake_is_named(call, error, message):
    with fresh(), pytest.raises(error, match=message):
        call(data([3, 4]))


@test_with_pir_api
@cases(
    "call, index, message",
    gather=(paddle.gather, [0, 3], r"index 3 is out of range; it must be in \[-3, 2\]"),
    gather_negative=(paddle.gather, [-4], "index -4 is out of range"),
    embedding=(lambda x, i: F.embedding(i, x), [-1], "index -1 is out of range"),
    embedding_with_padding=(lambda x, i: F.embedding(i, x, 1), [1, 3], "index 3 is out of range"),
    one_hot=(lambda x, i: F.one_hot(i, 3), [3], "index 3 is out of range"),
    subscript=(lambda x, i: x[i], 3, "index is out of range"),
    subscript_negative=(lambda x, i: x[i], -4, "index is out of range"),
    split=(lambda x, i: x.split([i, 1])[0], 1, "do not add up"),
    concat=(lambda x, i: paddle.concat([x, x[i:]], 1), 1, "may differ only along the axis"),
)
def test_a_run_checks_what_was_unknown(call, index, message):
    with pytest.raises(ValueError, match=message):
        evaluate(call, counting(3, 4), np.array(index), open_sizes=True)


def saved_and_loaded(folder, build):
    """The ops of the file that holds `build(x, n)`."""
    with fresh():
        x, n = data([-1, 4]), data([1], "int32", "n")
        static.save_inference_model(folder / "model", [x, n], build(x, n), static.Executor())
    program, *_ = static.load_inference_model(folder / "model", static.Executor())
    return program.global_block().ops


def test_a_legacy_file_has_the_attributes_that_paddle_2_needs(tmp_path):
    def build(x, n):
        return [x[n : 2**40, 1:], x[::-1, :-5:-1], x.gather(n, -1), *x.split([n, -1], -1)]

    with OldIrGuard():
        attrs = {op.type: op.all_attrs() for op in saved_and_loaded(tmp_path, build)}
    assert attrs["slice"] == {
        "axes": [0, 1],
        "starts": [-1, 1],
        "ends": [2**31 - 1] * 2,
        "infer_flags": [-1, 1],
        "decrease_axis": [],
    }
    assert attrs["strided_slice"]["ends"] == [-1, -1]
    assert attrs["strided_slice"]["infer_flags"] == [1, 1]
    assert attrs["gather"]["axis"] == attrs["split"]["axis"] == 1
    assert attrs["split"]["sections"] == [-1, -1]


def test_a_pir_file_counts_the_axis_of_a_split_from_the_front(tmp_path):
    ops = saved_and_loaded(tmp_path, lambda x, n: [*x.split(2, -1), *x.split([1, 3], -1)])
    axes = [op.operands_source()[-1] for op in ops if op.name().startswith("pd_op.split")]
    assert [axis.get_defining_op().attrs()["value"] for axis in axes] == [1, 1]


def test_a_pir_file_flags_the_bounds_that_tensors_supply(tmp_path):
    ops = saved_and_loaded(tmp_path, lambda x, n: x[1:, n:])
    assert [op.attrs()["infer_flags"] for op in ops if op.name() == "pd_op.slice"] == [[1, -1]]
