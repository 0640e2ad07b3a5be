"""Boxes and NumPy references that the tests of detection ops share."""

import numpy as np


def crowd(*shape, zoom=1):
    def boxes(dtype):
        corners = np.random.uniform(0, 2, (*shape, 2))
        ends = corners + np.random.uniform(1, 4, corners.shape)
        return (zoom * np.concatenate([corners, ends], -1)).astype(dtype)

    return boxes


def distinct_scores(shape, dtype):
    """Between 0 and 1, and no two alike even in bfloat16."""
    return ((1 + np.random.permutation(127)[: np.prod(shape)]) / 128).reshape(shape).astype(dtype)


def area(box, normalized):
    left, top, right, bottom = box
    extra = 0 if normalized else 1
    return 0 if right < left or bottom < top else (right - left + extra) * (bottom - top + extra)


def overlap(a, b, normalized):
    if any(a[:2] > b[2:]) or any(b[:2] > a[2:]):
        return 0
    shared = area([*np.maximum(a, b)[:2], *np.minimum(a, b)[2:]], normalized)
    with np.errstate(invalid="ignore"):
        return shared / np.float64(area(a, normalized) + area(b, normalized) - shared)


def greedy(ranked, overlap_of, threshold, eta):
    kept = []
    for each in ranked:
        if all(overlap_of(each, better) <= threshold for better in kept):
            kept.append(each)
            threshold *= eta if threshold > 0.5 else 1
    return kept


def decoded(prior, offsets, normalized):
    extra = 0 if normalized else 1
    width, height = prior[2] - prior[0] + extra, prior[3] - prior[1] + extra
    x, y = prior[0] + width * (0.5 + offsets[0]), prior[1] + height * (0.5 + offsets[1])
    width, height = width * np.exp(offsets[2]), height * np.exp(offsets[3])
    return np.array([x - width / 2, y - height / 2, x + width / 2 - extra, y + height / 2 - extra])


def listed(images, coordinates=4):
    """The three results of suppression, from each image's rows of (index, class, score, *box)."""
    rows = np.reshape([row for image in images for row in image], (-1, 3 + coordinates))
    return rows[:, 1:], rows[:, :1].astype("int32"), np.int32([*map(len, images)])
