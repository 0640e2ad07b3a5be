"""Seeds of the indexing ops."""

from tools.mutants.seeds.data import Arguments, Data, ints, of

_MASK = Data((2, 3), "bool", 1)
_ALONG: Arguments = {"Index": ints(0, 2, 4), "Axis": 1}
_EDGES: Arguments = {"Src_index": Data((4,), "int32", (0, 1)), "Dst_index": ints(1, 4)}

SEEDS: dict[str, list[Arguments]] = {
    "gather_nd": [{"Index": ints(0, 4, 1)}, {"Index": ints(0, 2)}],
    "graph_send_recv": [_EDGES | {"reduce_op": how} for how in ("SUM", "MEAN", "MAX")],
    "index_add": [{"Index": ints(0, 2)}],
    "index_put": [{"indices": [ints(0, 2)]}, {"indices": [_MASK], "value": of()}],
    "index_sample": [{"Index": ints(0, 2, 4)}],
    "index_select": [{"Index": ints(0, 4)}],
    "masked_select": [{"Mask": _MASK}],
    "put_along_axis": [
        _ALONG | {"Value": of(2, 4), "Reduce": how} for how in ("assign", "mean", "amax")
    ],
    "scatter": [{"Ids": ints(0, 2)}, {"X": of(3), "Ids": ints(0), "Updates": of()}],
    "scatter_nd_add": [{"Index": ints(0, 2, 1)}, {"Index": ints(0, 2), "Updates": of()}],
    "segment_pool": [{"SegmentIds": ints(1, 2), "pooltype": how} for how in ("SUM", "MAX")],
    "take_along_axis": [_ALONG],
}
