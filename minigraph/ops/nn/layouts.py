"""What ops on channels share: the names of layouts, and an entry of their history."""

from minigraph.ir.common.history import Departure, Symptom

_OF_ANY_RANK = ("NC", "NCL", "NCHW", "NCDHW", "NLC", "NHWC", "NDHWC")


def as_image_layout(data_format: str) -> str:
    """NCHW if the channels follow the batch, and NHWC if they come last."""
    if data_format not in _OF_ANY_RANK:
        raise ValueError(f"data_format must be one of {list(_OF_ANY_RANK)}, but is {data_format!r}")
    return "NCHW" if data_format[1] == "C" else "NHWC"


TAKES_OPEN_CHANNELS = Departure(
    "An op that groups channels takes an open number of them",
    "F.channel_shuffle(float32(counting(1, 4, 1, 1), is_open=True), 2)",
    paddle2="ValueError",
    paddle3="ValueError",
    minigraph="float32 1x4x1x1 [1, 3, 2, 4]",
    shows=(Symptom("refuses", lambda op: op.has_open_sizes, says=r"channels? (is )?\[-1\]"),),
)
