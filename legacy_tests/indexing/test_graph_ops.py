import numpy as np

import minigraph as paddle
from legacy_tests.samples import nan
from minigraph.testing import Call, Case, op_cases

POOLS = {"SUM": np.sum, "MEAN": np.mean, "MAX": np.max, "MIN": np.min}
EDGES = {"Src_index": np.int64([0, 1, 3, 0, 2]), "Dst_index": np.int64([1, 2, 1, 0, 1])}
IDS = np.int64([0, 0, 0, 2, 3, 3])


def pooled(rows, targets, count, how):
    out, counts = np.zeros((count, *rows.shape[1:]), rows.dtype), np.zeros(count, "int32")
    for target in set(targets.flat):
        own = rows[targets.ravel() == target]
        out[target], counts[target] = POOLS[how](own, axis=0), len(own)
    return out, counts


def received(X, Src_index, Dst_index, reduce_op="SUM", out_size=(0,)):
    count = out_size[0] if out_size[0] > 0 else len(X)
    return pooled(X[Src_index.ravel()], Dst_index, count, reduce_op)


def send(label, x, sources, targets, **more):
    return Case(label, X=x, Src_index=np.int32(sources), Dst_index=np.int32(targets), **more)


TestGraphSendRecv = op_cases(
    "graph_send_recv",
    paddle._C_ops.send_u_recv,
    Case("mean", X=(4, 2), **EDGES, reduce_op="MEAN").onnx(),
    Case("sum", X=(4, 2, 2), **EDGES),
    Case("max, to fewer", X=(4, 2), **EDGES, reduce_op="MAX", out_size=[3]).onnx(),
    Case("min, to as many", X=(4, 2), **EDGES, reduce_op="MIN", out_size=[-1]),
    Case("to more, by a tensor", X=(4,), **EDGES, Out_size=np.int32([5])).means(out_size=[5]),
    send("columns", (2, 2), [[0], [1]], [[1], [1]]),
    send("no edges", (2, 2), [], [], reduce_op="MEAN"),
    send("each tie gets all", [3, 3, 1], [0, 1, 2], [0] * 3, reduce_op="MAX").gradients(
        X=[1, 1, 0]
    ),
    send("empty rows", (2, 0), [0], [1]),
    send("it adds in float32", [4096, 1, -4096], [0, 1, 2], [0] * 3).on("float16"),
    send("nan wins", [1, nan, 2], [0, 1, 2], [0, 0, 1], reduce_op="MAX").gradients(X=[0, 0, 1]),
    send("integers", [-1, -2, 5], [0, 1, 1, 2], [0, 0, 1, 1], reduce_op="MEAN").on("int64"),
    send("no such source", (2,), [-1], [0]).raises(ValueError, "-1 is out of range"),
    send("no such target", (2,), [0], [1], out_size=[1]).raises(ValueError, "1 is out of range"),
    send("a loose end", (2,), [0, 1], [0]).raises(ValueError, "one length"),
    send("two sizes", (2,), [0], [0], out_size=[1, 2]).raises(ValueError, "one number"),
    Call("paddle.geometric.send_u_recv(x, int64([0, 1]), int64([1, 1]))", x=(2,))
    .gives([0, 3])
    .and_gradient(),
    Call("paddle.geometric.send_u_recv(x, int64([0, 1]), int64([0, 0]), 'max', 1)", x=(2,)).gives(
        [2]
    ),
    Call("paddle.geometric.send_u_recv(x, int64([0]), int64([0]), 'mul')", x=(2,)).raises(
        ValueError
    ),
    reference=received,
)


def segments(X, SegmentIds, pooltype="SUM"):
    out, counts = pooled(X, SegmentIds, SegmentIds.max(initial=-1) + 1, pooltype)
    return out, counts[:, None].astype(X.dtype)


def segment(how, expected):
    source = f"paddle.geometric.segment_{how}(x, int32([0, 0, 2]))"
    return Call(source, x=(3,)).gives(expected).and_gradient()


TestSegmentPool = op_cases(
    "segment_pool",
    paddle._C_ops.segment_pool,
    Case("sum", X=(6, 2), SegmentIds=IDS).onnx(),
    *(Case(how, X=(6, 1, 2), SegmentIds=IDS, pooltype=how) for how in ("MEAN", "MAX", "MIN")),
    Case("ties and nan", X=[1, nan, 2, 2], SegmentIds=IDS[1:5] // 2, pooltype="MIN").gradients(
        X=[0, 0, 1, 1]
    ),
    Case("a column", X=(2,), SegmentIds=np.int32([[1], [1]])),
    Case("no rows", X=(0, 2), SegmentIds=IDS[:0]),
    Case(X=(6,), SegmentIds=IDS[::-1]).raises(ValueError, "ascending order"),
    Case(X=(6,), SegmentIds=IDS - 1).raises(ValueError, "-1 is out of range"),
    Case(X=(5,), SegmentIds=IDS).raises(ValueError, "one length"),
    Case(X=(6,), SegmentIds=IDS, pooltype="sum").raises(ValueError, "must be one of SUM"),
    segment("sum", [3, 0, 3]),
    segment("mean", [1.5, 0, 3]),
    segment("max", [2, 0, 3]),
    segment("min", [1, 0, 3]),
    reference=segments,
)
