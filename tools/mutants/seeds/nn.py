"""Seeds of the nn ops."""

from tools.mutants.seeds.data import AT, PICTURES, Arguments, Data, ints, of

_CONVOLUTION: Arguments = {"Input": PICTURES, "Filter": of(7, 4, 3, 3)}
_STATISTICS = ("Mean", "Variance", "Scale", "Bias")
_LABELS: list[Arguments] = [{"Label": Data((2, 1), "int64", 0)}, {"soft_label": True}]

SEEDS: dict[str, list[Arguments]] = {
    "batch_norm": [
        {"X": PICTURES} | dict.fromkeys(_STATISTICS, Data((4,), dtype))
        for dtype in (None, "float32")
    ],
    "conv2d": [_CONVOLUTION],
    "conv2d_transpose": [{"Input": PICTURES, "Filter": of(4, 7, 3, 3)}],
    "depthwise_conv2d": [{"Input": PICTURES, "Filter": of(4, 1, 3, 3), "groups": 4}],
    "dropout": [{}, {"dropout_implementation": "upscale_in_train"}],
    "fused_conv2d_add_act": [
        _CONVOLUTION | {"Bias": of(7), "activation": name}
        for name in ("relu", "identity", "sigmoid", "swish")
    ],
    "layer_norm": [{"Scale": of(3), "Bias": of(3)}],
    "lookup_table": [{"Ids": Data((4, 5, 1), "int64", 0)}, {"Ids": AT}],
    "lookup_table_v2": [{"Ids": Data((4,), "int64", 0)}],
    "one_hot_v2": [{"X": ints(0, 2), "depth": 3}],
    "pool2d": [{"X": PICTURES, "ksize": [2, 2], "pooling_type": how} for how in ("max", "avg")],
    "softmax": [{}, {"axis": 0}],
    "softmax_with_cross_entropy": [
        labels | {"use_softmax": use} for labels in _LABELS for use in (True, False)
    ],
}
