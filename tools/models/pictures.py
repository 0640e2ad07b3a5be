"""Input with text in it. On noise a text detector gives zeros, which pass any comparison."""

import numpy as np
from numpy.typing import NDArray

_WORD = """
#...#.####.#....#.....###.
#...#.#....#....#....#...#
#...#.#....#....#....#...#
#####.###..#....#....#...#
#...#.#....#....#....#...#
#...#.#....#....#....#...#
#...#.####.####.####..###.
"""


def feed_for(shapes: dict[str, tuple[int, ...]]) -> dict[str, NDArray[np.float32]]:
    rng = np.random.default_rng(0)
    return {
        name: (
            _picture(*shape[2:]) + rng.normal(0, 0.05, shape) if len(shape) == 4 else np.ones(shape)
        ).astype(np.float32)
        for name, shape in shapes.items()
    }


def _picture(height: int, width: int) -> NDArray[np.float64]:
    ink = np.array([[dot == "#" for dot in row] for row in _WORD.split()])
    zoom = min(width // (ink.shape[1] + 4), height // (ink.shape[0] + 4))
    word = np.kron(ink, np.ones((zoom, zoom)))
    top, left = (height - word.shape[0]) // 2, (width - word.shape[1]) // 2
    page = np.ones((height, width))
    page[top : top + word.shape[0], left : left + word.shape[1]] -= 2 * word
    return page
