"""Seeds of the control ops."""

from tools.mutants.seeds.data import AT, MATRIX, MOST_RESULTS, PROBED_DTYPE, Arguments, Data, ints

_ARRAY = Data((2, 3), written=(MOST_RESULTS,))
_NESTED = Data((2, 3), written=(MOST_RESULTS, 1))

SEEDS: dict[str, list[Arguments]] = {
    "create_array": [{"dtype": PROBED_DTYPE}],
    "lod_array_length tensor_array_to_tensor": [{"X": _ARRAY}],
    "read_from_array": [{"X": array, "I": AT} for array in (_ARRAY, _NESTED)],
    "select_input": [{"X": [MATRIX] * 2, "Mask": ints(0, 1)}],
    "while": [{"Condition": AT, "X": MATRIX}],
    "write_to_array": [{"I": AT, "Array": _ARRAY}, {"I": AT, "Array": _NESTED, "X": _ARRAY}],
}
