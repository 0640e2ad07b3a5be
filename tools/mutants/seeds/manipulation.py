"""Seeds of the manipulation ops."""

from tools.mutants.seeds.data import (
    ARRAY,
    MOST_RESULTS,
    NESTED_ARRAY,
    ONE,
    PICTURES,
    Arguments,
    ints,
    of,
)

_SLICE: Arguments = {"axes": [0], "starts": [0], "ends": [1]}
_POINT: Arguments = {"axes": [0, 1], "starts": [0, 0], "ends": [1, 1]}

SEEDS: dict[str, list[Arguments]] = {
    "expand_v2": [{"shape": [4, -1, -1]}],
    "flatten_contiguous_range": [{"X": PICTURES}, {"start_axis": 0, "stop_axis": -1}],
    "gather": [{"Index": ints(0, 4)}, {"X": of(3), "Index": ints(0)}],
    "increment": [{"X": ONE}],
    "pad": [{"paddings": [0, 0, 1, 2]}],
    "pad3d": [
        {"X": of(2, 3, 4, 5, 6), "paddings": [1] * 6, "mode": mode}
        for mode in ("constant", "reflect", "replicate", "circular")
    ],
    "reshape2": [{"shape": [0, 1, 3]}, {"X": ONE, "shape": []}],
    "set_value": [
        _SLICE | {"steps": [1], "ValueTensor": of(1, 3)},
        _SLICE | {"steps": [1], "shape": [1], "values": [0.1]},
        _SLICE | {"steps": [1], "shape": [], "values": [1]},
        _SLICE | {"steps": [1], "shape": [1, 0], "values": []},
        {"Input": of(), "ValueTensor": of()},
    ],
    "slice": [
        _SLICE,
        _POINT | {"decrease_axis": [0, 1]},
        _SLICE | {"Input": ARRAY, "ends": [MOST_RESULTS]},
        _SLICE | {"Input": ARRAY, "decrease_axis": [0]},
        _SLICE | {"Input": NESTED_ARRAY, "decrease_axis": [0]},
    ],
    "split": [
        {"X": of(MOST_RESULTS, 3), "num": MOST_RESULTS},
        {"sections": [1, -1]},
        {"SectionsTensorList": [ints(1, 1)] * 2, "AxisTensor": ints(0, 1)},
    ],
    "squeeze2": [{"X": of(2, 1, 3)}],
    "strided_slice": [
        _SLICE | {"strides": [1]},
        _POINT | {"strides": [1, 1], "decrease_axis": [0, 1]},
        {"Input": of(), "axes": []},
    ],
    "transpose2": [{"axis": [1, 0]}],
    "unsqueeze2": [{"axes": [0]}],
}
