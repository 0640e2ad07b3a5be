"""What the references for convolution and pooling share."""

import numpy as np

from legacy_tests.samples import sample


def margins(paddings):
    """(before, after) for the rows and for the columns."""
    return np.reshape(paddings if len(paddings) == 4 else np.repeat(paddings, 2), (2, 2)).tolist()


def laid_out(nchw, attrs):
    return nchw.transpose(0, 2, 3, 1) if attrs.get("data_format") == "NHWC" else nchw


def eighths(shape, dtype):
    """Numbers whose products add up without rounding in float32, but not in 16 bits."""
    return sample(shape) if dtype == "float64" else (np.rint(sample(shape) * 8) / 8).astype(dtype)


def products(image_size, filter_shape, response_size, attrs):
    """Each product of a convolution, as indices into the image, the filter and the response."""
    filters, channels, *window = filter_shape
    strides, dilations = attrs.get("strides", [1, 1]), attrs.get("dilations", [1, 1])
    (top, _), (left, _) = margins(attrs.get("paddings", [0, 0]))
    for row, column, i, j in np.ndindex(*response_size, *window):
        y = row * strides[0] + i * dilations[0] - top
        x = column * strides[1] + j * dilations[1] - left
        if 0 <= y < image_size[0] and 0 <= x < image_size[1]:
            for f, c in np.ndindex(filters, channels):
                group = f // (filters // attrs.get("groups", 1))
                yield (..., group * channels + c, y, x), (f, c, i, j), (..., f, row, column)
