"""Seeds of the activations, the norms and the ops on channels."""

from tools.mutants.seeds.data import ONE, PICTURES, Arguments, of

_AFFINE: Arguments = {"X": PICTURES, "Scale": of(4), "Bias": of(4)}

SEEDS: dict[str, list[Arguments]] = {
    "affine_channel": [_AFFINE | {"data_layout": "NCHW"}],
    "channel_shuffle maxout": [{"X": PICTURES, "groups": 2}],
    "group_norm": [_AFFINE | {"groups": 2}],
    "instance_norm": [_AFFINE],
    "gumbel_softmax": [{}, {"temperature": 2.0}],
    "label_smooth": [{"epsilon": 0.25}, {"PriorDist": of(3), "epsilon": 0.25}],
    "log_softmax": [{}, {"axis": 0}],
    "lrn": [{"X": PICTURES}],
    "pixel_unshuffle": [{"X": of(2, 3, 4, 6), "downscale_factor": 2}],
    "prelu": [
        {"Alpha": ONE},
        {"X": PICTURES, "Alpha": of(4), "mode": "channel"},
        {"Alpha": of(1, 3), "mode": "element"},
    ],
    "shuffle_channel": [{"X": PICTURES, "group": 2}],
    "thresholded_relu": [{}, {"threshold": 0.0, "value": 5.0}],
    "temporal_shift": [{"X": PICTURES, "seg_num": 2}],
}
