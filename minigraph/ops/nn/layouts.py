"""The names of layouts, of which an op of any rank knows two."""

_OF_ANY_RANK = ("NC", "NCL", "NCHW", "NCDHW", "NLC", "NHWC", "NDHWC")


def as_image_layout(data_format: str) -> str:
    """NCHW if the channels follow the batch, and NHWC if they come last."""
    if data_format not in _OF_ANY_RANK:
        raise ValueError(f"data_format must be one of {list(_OF_ANY_RANK)}, but is {data_format!r}")
    return "NCHW" if data_format[1] == "C" else "NHWC"
