import numpy as np

import minigraph as paddle
from legacy_tests.samples import cases, index_tensor, sample
from minigraph.testing import OpTest


def embedding(ids, table, padding_idx):
    """The API's -1 is the last row, and the op's is no padding."""
    if padding_idx in range(table.shape[0]):
        return paddle.nn.functional.embedding(ids, table, padding_idx)
    return paddle._C_ops.embedding(ids, table, padding_idx)


class Lookups:
    def prepare(self, table, ids, padding):
        rows = [np.zeros_like(table[0]) if i == padding else table[i] for i in ids.ravel()]
        self.inputs = {"W": table, "Ids": self.as_input(ids)}
        self.attrs = {"padding_idx": padding, "is_sparse": True}
        self.outputs = {"Out": np.array(rows, table.dtype).reshape(*ids.shape, table.shape[1])}

    @cases(
        repeated=([[3, 0, 3], [1, 3, 3]], -1, "float64"),
        padding=([2, 3, 2, 0], 2, "float64"),
        padding_outside_the_table=([7, 3], 7, "bfloat16"),
        zero_d=(1, -1, "float32"),
        no_ids=([], -1, "float32"),
    )
    def test_ids(self, ids, padding, dtype):
        self.prepare(sample((4, 3), dtype), index_tensor(ids, "int64"), padding)
        self.check_output()
        self.check_grad(["W"], "Out")

    @cases(no_columns=((4, 0), (2,)), no_ids_in_a_matrix=((4, 3), (2, 0)))
    def test_zero_size(self, table_shape, ids_shape):
        self.prepare(sample(table_shape), np.ones(ids_shape, "int64"), -1)
        self.check_output()
        self.check_grad(["W"], "Out")

    def test_gradient_adds_in_float32(self):
        self.prepare(sample((1, 1), "float16"), index_tensor([0] * 4), -1)
        weights, expected = np.array([[4096], [1], [-4096], [1]], "f2"), np.array([[2]], "f2")
        self.check_grad(
            ["W"], "Out", user_defined_grads=[expected], user_defined_grad_outputs=[weights]
        )


class TestLookupTableV2(Lookups, OpTest):
    op_type = "lookup_table_v2"
    python_api = embedding

    def as_input(self, ids):
        return ids


class TestLookupTable(Lookups, OpTest):
    op_type = "lookup_table"

    def as_input(self, ids):
        return ids[..., None]
