"""Suppression that lowers the scores of overlapped boxes, in place of dropping them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minigraph.core.dtypes import FLOATS
from minigraph.core.types import Shape, TensorType
from minigraph.kernels.devices import download
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.precision import scalar, widen
from minigraph.kernels.vision import suppression
from minigraph.kernels.vision.overlaps import HostArray, box_overlaps
from minigraph.kernels.vision.suppression import Row, limit
from minigraph.tracing import Array, Backend, Rule, Symbol, kernel


class Decay(NamedTuple):
    """The scores must pass one threshold before they decay, and the other after."""

    score_threshold: float
    nms_top_k: int
    keep_top_k: int
    post_threshold: float = 0.0
    use_gaussian: bool = False
    gaussian_sigma: float = 2.0
    background_label: int = 0
    normalized: bool = True


def _factors(boxes: HostArray, how: Decay) -> HostArray:
    """Each box decays by its worst overlap with a better one, less as that is overlapped itself."""
    is_better = ~np.tri(len(boxes), dtype=bool)
    overlaps = box_overlaps(boxes.T[:, :, None], boxes.T[:, None], how.normalized)
    own = np.fmax.reduce(overlaps, 0, where=is_better, initial=0)[:, None]
    if how.use_gaussian:
        factors = np.exp((own * own - overlaps * overlaps) * scalar(how.gaussian_sigma, boxes))
    else:
        factors = (1 - overlaps.astype(np.float64)) / (1 - own.astype(np.float64))
    least: HostArray = np.fmin.reduce(factors, 0, where=is_better, initial=1)
    return least.astype(boxes.dtype)


def _of_one_class(
    boxes: HostArray, scores: HostArray, how: Decay
) -> tuple[NDArray[np.intp], HostArray]:
    [likely] = np.nonzero(scores > scalar(how.score_threshold, scores))
    best = likely[np.argsort(-scores[likely], kind="stable")][: limit(how.nms_top_k, len(likely))]
    decayed = _factors(boxes[best], how) * scores[best]
    remains = decayed > scalar(how.post_threshold, scores)
    return best[remains], decayed[remains]


def _of_one_image(boxes: HostArray, scores: HostArray, first: int, how: Decay) -> list[Row]:
    """Best first; of equal scores the lower class, and then the box that was better before."""
    labels = [label for label in range(len(scores)) if label != how.background_label]
    if not labels:
        return []
    indices, decayed = zip(*(_of_one_class(boxes, scores[n], how) for n in labels), strict=True)
    label = np.repeat(labels, list(map(len, indices)))
    index, score = np.concatenate(indices), np.concatenate(decayed)
    best = np.argsort(-score, kind="stable")[: limit(how.keep_top_k, len(score))]
    return [(first + index[n], (label[n], score[n], *boxes[index[n]])) for n in best]


def _check_shapes(boxes: Shape, scores: Shape) -> None:
    if len(scores) != 3:
        raise ValueError(f"scores must be 3-D, but has the shape {list(scores)}")
    suppression.require_matching(boxes, scores, 4)


def _infer(boxes: Symbol, scores: Symbol, _: Decay) -> list[TensorType]:
    _check_shapes(boxes.shape, scores.shape)
    return suppression.listed_types(same_dtype((boxes, scores), FLOATS), 4, scores.shape[0])


@kernel(Rule(_infer, FLOATS))
def matrix_nms(xp: Backend, boxes: Array, scores: Array, how: Decay) -> tuple[Array, Array, Array]:
    """Rows of (class, score, box) by image and score, their indices, and each image's count."""
    _check_shapes(boxes.shape, scores.shape)
    pairs = zip(widen(download(xp, boxes)), widen(download(xp, scores)), strict=True)
    images = [_of_one_image(*pair, n * boxes.shape[1], how) for n, pair in enumerate(pairs)]
    return suppression.listed(xp, images, boxes)
