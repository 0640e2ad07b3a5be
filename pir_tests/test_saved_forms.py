"""Ops that are saved in another form, so that every Paddle gives the same result."""

from types import SimpleNamespace

import numpy as np
import pytest
from api_calls import cases

import minigraph as paddle
from minigraph import static
from minigraph.ir import legacy, pir
from minigraph.ir.pir import PirOp
from minigraph.pir_utils import OldIrGuard


def given(*shape, dtype="float32"):
    return static.data(paddle.utils.unique_name.generate("given"), shape, dtype)


@pytest.fixture
def build():
    with OldIrGuard(), static.program_guard(static.Program(), static.Program()):
        yield legacy.Builder(static.default_main_program().global_block())


def test_paddle_2_gets_its_list_of_sizes_as_int32(build):
    sizes = [given(1, dtype="int64"), given(dtype="int32")]
    paddle._C_ops.bilinear_interp(given(1, 1, 2, 2), size_tensor=sizes)
    op = build.block.ops[-1]
    assert [build.block.var(name).dtype for name in op.input("SizeTensor")] == [paddle.int32] * 2


@pytest.mark.parametrize(("value", "text"), [(0.1, "0.1"), (2**24 + 1, "16777217"), (0.5, None)])
def test_a_file_holds_a_fill_value_exactly(build, value, text):
    op = legacy.LegacyOp.named("fill_constant_batch_size_like")
    args = op.signature.bind([given(2)], {"shape": [-1], "dtype": "float64", "value": value})
    saved = op.storage.rule(build, SimpleNamespace(**args))
    assert (None if saved is None else build.block.ops[-1].attr("str_value")) == text


@cases(
    "size, arguments, saved",
    as_a_size=(10, {"scale": [1.1, 1.1]}, (11, [])),
    as_float32s=(5, {"scale": [0.7, 0.7]}, (0, [float(np.float32(0.7))] * 2)),
    float32s_would_move_the_pixels=(15, {"scale": [1.1, 1.1]}, (0, [1.1, 1.1])),
    but_not_between_corners=(15, {"scale": [1.1, 1.1], "align_corners": True}, (16, [])),
    float32s_would_change_the_size=(5, {"scale": [2 - 1e-10] * 2}, (0, [2 - 1e-10] * 2)),
    open_size=(-1, {"scale": [0.7, 0.7]}, None),
    same_in_any_precision=(10, {"scale": [1.5, 1.5]}, None),
    no_scale=(10, {"out_h": 3, "out_w": 3}, None),
)
def test_a_double_scale_is_saved_otherwise_only_where_no_pixel_changes(
    build, size, arguments, saved
):
    op, how = legacy.LegacyOp.named("nearest_interp_v2"), {"interp_method": "nearest"}
    args = op.signature.bind([given(1, 1, size, size)], how | {"align_corners": False} | arguments)
    if op.storage.rule(build, SimpleNamespace(**args)) is None:
        assert saved is None
    else:
        assert (build.block.ops[-1].attr("out_w"), list(build.block.ops[-1].attr("scale"))) == saved


@pytest.mark.pir
def test_a_pir_file_pins_the_size_that_paddle_3_3_would_round_down():
    op = PirOp.named("pd_op.nearest_interp")
    with static.program_guard(main := static.Program(), static.Program()):
        attrs = {"scale": [float(np.float32(0.7))] * 2, "align_corners": False}
        args = op.signature.bind([given(1, 1, 10, 15)], attrs)
        saved = op.storage.rule(pir.Builder(main.global_block()), SimpleNamespace(**args))
    assert saved.producer.inputs()["out_size"].symbol.known == (7, 10)
