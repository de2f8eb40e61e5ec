"""The grids of cells behind a Summary and a Difference. A back end only has to add up each cell."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from appliance.frame import VideoFormat
from appliance.pixels import interface as spec
from appliance.pixels.interface import Difference, Summary
from appliance.pixels.levels import yuv_levels
from appliance.pixels.planes import channels

THUMBNAIL_CELLS = spec.THUMBNAIL_WIDTH * spec.THUMBNAIL_HEIGHT
HASH_CELLS = spec.HASH_WIDTH * spec.HASH_HEIGHT
Sums = NDArray[np.uint32]


class Grid(NamedTuple):
    channel: int  # 0 to 2 for Y, U and V
    rows: NDArray[np.int32]  # (n, 2): where each cell starts and stops
    columns: NDArray[np.int32]

    @property
    def counts(self) -> NDArray[np.int64]:
        return np.outer(np.diff(self.rows), np.diff(self.columns)).astype(np.int64).ravel()


def spans(size: int, count: int) -> NDArray[np.int32]:
    """Never empty, so a picture with fewer pixels than cells repeats some."""
    edges = np.arange(count + 1, dtype=np.int32) * size // count
    return np.stack([edges[:-1], np.maximum(edges[1:], edges[:-1] + 1)], axis=1)


class Cells:
    """`grids` are the thumbnail's Y, U and V, then the hash's. Their sums lie end to end, row by row."""

    def __init__(self, format: VideoFormat) -> None:
        self.grids = [
            Grid(index, spans(each.height, spec.THUMBNAIL_HEIGHT), spans(each.width, spec.THUMBNAIL_WIDTH))
            for index, each in enumerate(channels(format))
        ]
        self.grids.append(
            Grid(0, spans(format.height, spec.HASH_HEIGHT), spans(format.width, spec.HASH_WIDTH))
        )
        levels = yuv_levels(format.full_range)
        self._luma, self._pixels = levels[0], format.width * format.height
        counts = np.concatenate([grid.counts for grid in self.grids])
        origin, span, centre = np.concatenate(
            [np.tile(levels[grid.channel], (grid.counts.size, 1)) for grid in self.grids]
        ).T
        # Levels.mean_bytes as one multiply and add. The nudge is above the rounding error, and below the
        # distance from any other mean to a tie, so the floor is exact.
        self._scale = 255 / (counts * span)
        self._shift = centre - origin * 255 / span + 0.5 + 1e-11
        self._per_pixel = 1 / counts[:THUMBNAIL_CELLS]
        distinct = [np.diff(axis[:, 0], prepend=-1) > 0 for axis in self.grids[0][1:]]
        self._distinct = np.outer(*distinct).ravel().astype(np.float64)

    def summary(self, sums: Sums, luma_squares: int) -> Summary:
        means = (sums * self._scale + self._shift).clip(0, 255).astype(np.uint8)
        thumbnail = means[:-HASH_CELLS].reshape(3, spec.THUMBNAIL_HEIGHT, spec.THUMBNAIL_WIDTH)
        hashed = means[-HASH_CELLS:].reshape(spec.HASH_HEIGHT, spec.HASH_WIDTH)
        dhash = int.from_bytes(np.packbits(hashed[:, :-1] > hashed[:, 1:]).tobytes(), "big")
        total, pixels, luma = sum(sums[-HASH_CELLS:].tolist()), self._pixels, self._luma
        mean = min(max((total / pixels - luma.origin) * luma.gain, 0.0), 255.0)
        return Summary(
            thumbnail, dhash, mean, math.sqrt(luma_squares * pixels - total**2) / pixels * luma.gain
        )

    def difference(self, sums: Sums) -> Difference:
        """From the absolute differences in the first grid."""
        changes, gain = sums.astype(np.float64), self._luma.gain
        mean = float(changes @ self._distinct) / self._pixels
        return Difference(mean * gain, float((changes * self._per_pixel).max()) * gain)


cells_of = lru_cache(maxsize=8)(Cells)
