"""Attributes that contradict an op's inputs. No API function can write these."""

import pytest

from minigraph import static
from minigraph.pir_utils import OldIrGuard


@pytest.mark.parametrize(
    ("op_type", "shapes", "attrs", "error", "message"),
    [
        ("cast", {"X": [2]}, {"in_dtype": "int32", "out_dtype": "bool"}, TypeError, "in_dtype is"),
        (
            "pad3d",
            {"X": [1, 1, 1, 1, 2]},
            {"paddings": [2] + [0] * 5, "mode": "reflect"},
            ValueError,
            "shorter",
        ),
        (
            "pad3d",
            {"X": [1, 1, 0, 1, 2]},
            {"paddings": [0] * 6, "mode": "circular"},
            ValueError,
            "nothing to",
        ),
        (
            "pad3d",
            {"X": [1] * 5},
            {"paddings": [0] * 6, "mode": "mirror"},
            ValueError,
            "mode must be",
        ),
        ("elementwise_max", {"X": [2, 2], "Y": [2]}, {"axis": 2}, ValueError, "0 to 1"),
        ("mul", {"X": [2, 2], "Y": [2, 2]}, {"x_num_col_dims": 2}, ValueError, "cannot split"),
        ("assign_value", {}, {"shape": [2], "dtype": "int32", "values": [1]}, ValueError, "fill"),
    ],
)
def test_the_op_is_refused_when_appended(op_type, shapes, attrs, error, message):
    with OldIrGuard(), static.program_guard(static.Program(), static.Program()):
        block = static.default_main_program().global_block()
        inputs = {slot: static.data(slot, shape) for slot, shape in shapes.items()}
        outputs = {"Out": block.create_var(name="out")}
        with pytest.raises(error, match=message):
            block.append_op(type=op_type, inputs=inputs, outputs=outputs, attrs=attrs)
