"""Seeds of the control ops."""

from tools.mutants.seeds.data import ARRAY, AT, MATRIX, NESTED_ARRAY, PROBED_DTYPE, Arguments, ints

SEEDS: dict[str, list[Arguments]] = {
    "create_array": [{"dtype": PROBED_DTYPE}],
    "lod_array_length tensor_array_to_tensor": [{"X": ARRAY}],
    "read_from_array": [{"X": array, "I": AT} for array in (ARRAY, NESTED_ARRAY)],
    "select_input": [{"X": [MATRIX] * 2, "Mask": ints(0, 1)}],
    "while": [{"Condition": AT, "X": MATRIX}],
    "write_to_array": [{"I": AT, "Array": ARRAY}, {"I": AT, "Array": NESTED_ARRAY, "X": ARRAY}],
}
