"""Seeds of the quantisation ops."""

from tools.mutants.seeds.data import Arguments, Data, of

_LINEAR: Arguments = {"Scale": of(2), "ZeroPoint": of(2)}
_WHOLE: Arguments = {"Scale": of(1), "ZeroPoint": of(1), "quant_axis": -1}
_AVERAGE: Arguments = {"InAccum": of(1), "InState": of(1)}

SEEDS: dict[str, list[Arguments]] = {
    "dequantize_linear": [_LINEAR, _WHOLE, _WHOLE | {"X": of()}],
    "quantize_linear": [
        _LINEAR,
        _WHOLE | _AVERAGE,
        _WHOLE | {"round_type": 1},
        _WHOLE | {"only_observer": True},
    ],
    "fake_channel_wise_dequantize_max_abs": [
        {"Scales": [of(2)]},
        {"Scales": [of(3), of(1)], "quant_bits": [8, 4]},
    ],
    "fake_dequantize_max_abs": [{"Scale": of(1), "max_range": 127.0}],
    "fake_quantize_moving_average_abs_max fake_quantize_dequantize_moving_average_abs_max": [
        {"InScale": of(1)} | _AVERAGE
    ],
    "fake_quantize_range_abs_max": [
        {"InScale": of(1), "Iter": Data((1,), "int64"), "window_size": 3}
    ],
    "moving_average_abs_max_scale": [_AVERAGE],
}
