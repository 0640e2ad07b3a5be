import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases

IDS = np.int32([2, 0])


def embedding(ids, table, padding_idx):
    """The API's -1 is the last row, and the op's is no padding."""
    if padding_idx in range(table.shape[0]):
        return paddle.nn.functional.embedding(ids, table, padding_idx)
    return paddle._C_ops.embedding(ids, table, padding_idx)


def looked_up(W, ids, padding_idx):
    rows = [np.zeros_like(W[0]) if i == padding_idx else W[i] for i in ids.ravel()]
    return np.array(rows, W.dtype).reshape(*ids.shape, W.shape[1])


def lookups(as_input):
    def find(label, ids, padding=-1, table=(4, 3), dtype="int64", **attrs):
        ids = np.array(ids, dtype)
        row = Case(label, W=table, Ids=as_input(ids), padding_idx=padding, **attrs)
        return row.means(ids=ids)

    return [
        find("repeated", [[3, 0, 3], [1, 3, 3]]).onnx(weights="W"),
        find("int32 ids", [[2, 0], [1, 1]], dtype="int32").onnx(weights="W"),
        find("a sparse gradient is dense", [3, 0, 3], is_sparse=True).on("float32"),
        find("padding", [2, 3, 2, 0], padding=2),
        find("padding outside the table", [7, 3], padding=7).on("bfloat16"),
        find("0-D", 1),
        find("no ids", []),
        find("no ids in a matrix", [[], []]),
        find("no columns", [1, 1], table=(4, 0)),
        find("gradient adds in float32", [0] * 4, table=(1, 1), dtype="int32")
        .on("float16")
        .gradients([[4096], [1], [-4096], [1]], W=[[2]]),
    ]


def outside(source, match):
    return Call(source, x=(3, 4)).open_sizes().raises(ValueError, match)


TestLookupTableV2 = op_cases(
    "lookup_table_v2",
    embedding,
    *lookups(lambda ids: ids),
    Case(W=(3, 4), Ids=IDS, padding_idx=0).means(ids=IDS).onnx(weights="W"),
    Call("F.embedding(int32([[2, 0], [2, 2]]), x)", x=(3, 4)).and_gradient(),
    Call("F.embedding(int32([2, 0, 1]), x, padding_idx=-1)", x=(3, 4)).and_gradient(),
    Call("F.embedding(int32([1]), data([-1, 3]), 5)").infers([1, 3]),
    Call("F.embedding(int64([1]), x)", x=(1, 3)).raises(ValueError),
    Call("F.embedding(int64([0, 0]), data([4]))").raises(ValueError, "2-D"),
    Call("F.embedding(int64([0, 0]), data([3, 4]), -4)").raises(ValueError, "no row"),
    outside("F.embedding(int64([-1]), x)", "index -1 is out of range"),
    outside("F.embedding(int64([1, 3]), x, 1)", "index 3 is out of range"),
    reference=looked_up,
)

TestLookupTable = op_cases(
    "lookup_table",
    None,
    *lookups(lambda ids: ids[..., None]),
    Case(W=(3, 4), Ids=np.int64(IDS[:, None]), padding_idx=-1).means(ids=IDS).open_sizes(),
    reference=looked_up,
)
