"""Cell sums. A pass down the raw bytes, blind to the layout, leaves a few dozen rows to add up across."""

from functools import lru_cache

import numpy as np
from numba import int32, int64, uint8, uint16, uint32

from appliance.frame import Frame, VideoFormat
from appliance.pixels.cells import HASH_CELLS, THUMBNAIL_CELLS, cells_of
from appliance.pixels.cpu.compiled import INDICES, PLANE, TABLE, Pointer, compiled, helper, row
from appliance.pixels.interface import Difference, Summary
from appliance.pixels.planes import channels


@helper
def sum_of_squares(samples: Pointer, offset: int, step: int, count: int) -> int:
    total = int32(0)
    if step == 1:
        for x in range(count):
            total = int32(total + samples[x] * samples[x])
    else:
        for x in range(count):
            total = int32(total + samples[offset + 2 * x] * samples[offset + 2 * x])
    return total


@compiled(PLANE, INDICES, int64, int64, int64)
def band_sums(plane: np.ndarray, edges: np.ndarray, offset: int, step: int, count: int) -> tuple:
    """Each byte column's sum between `edges`, and the sum of the squares of `count` samples in every row."""
    bands, squares = np.empty((len(edges) - 1, plane.shape[1]), np.uint16), 0
    for band in range(len(bands)):
        totals = row(bands, band)
        for x in range(plane.shape[1]):
            totals[x] = 0
        for y in range(edges[band], edges[band + 1]):
            samples = row(plane, y)
            for x in range(plane.shape[1]):
                totals[x] += samples[x]
            squares += sum_of_squares(samples, offset, step, count)
    return bands, squares


@compiled(PLANE, PLANE, INDICES)
def band_differences(plane: np.ndarray, previous: np.ndarray, edges: np.ndarray) -> np.ndarray:
    bands = np.empty((len(edges) - 1, plane.shape[1]), np.uint16)
    for band in range(len(bands)):
        totals = row(bands, band)
        for x in range(plane.shape[1]):
            totals[x] = 0
        for y in range(edges[band], edges[band + 1]):
            now, before = row(plane, y), row(previous, y)
            for x in range(plane.shape[1]):
                totals[x] += uint8(max(now[x], before[x]) - min(now[x], before[x]))
    return bands


@compiled(uint16[:, ::1], TABLE, TABLE, int64, int64, uint32[::1])
def add_cells(
    bands: np.ndarray, rows: np.ndarray, columns: np.ndarray, offset: int, step: int, sums: np.ndarray
) -> None:
    """`rows` are spans of bands, and `columns` spans of samples."""
    line = np.empty((1, bands.shape[1]), np.uint32)
    totals = row(line, 0)
    for i in range(len(rows)):
        for x in range(line.shape[1]):
            totals[x] = 0
        for band in range(rows[i, 0], rows[i, 1]):
            part = row(bands, band)
            for x in range(line.shape[1]):
                totals[x] += part[x]
        for j in range(len(columns)):
            total = uint32(0)
            for x in range(columns[j, 0], columns[j, 1]):
                total = uint32(total + totals[offset + step * x])
            sums[i * len(columns) + j] = total


class CellSums:
    """Each plane is cut into bands wherever one of its grids has an edge, so it is read only once."""

    def __init__(self, format: VideoFormat) -> None:
        self._cells, places = cells_of(format), channels(format)
        grids = [(places[grid.channel], grid) for grid in self._cells.grids]
        self._luma = places[0].offset, places[0].step, places[0].width
        self._edges = [
            np.unique(np.concatenate([grid.rows for channel, grid in grids if channel.plane == plane]))
            for plane in range(len(format.plane_shapes))
        ]
        self._grids = [
            (plane, (self._edges[plane].searchsorted(grid.rows).astype(np.int32), grid.columns, offset, step))
            for (plane, offset, step, _, _), grid in grids
        ]

    def summary(self, frame: Frame) -> Summary:
        first, squares = band_sums(frame.planes[0], self._edges[0], *self._luma)
        others = zip(frame.planes[1:], self._edges[1:], strict=True)
        bands = [first, *(band_sums(plane, edges, 0, 1, 0)[0] for plane, edges in others)]
        sums = np.empty(3 * THUMBNAIL_CELLS + HASH_CELLS, np.uint32)
        for index, (plane, grid) in enumerate(self._grids):
            add_cells(bands[plane], *grid, sums[index * THUMBNAIL_CELLS :])
        return self._cells.summary(sums, squares)

    def difference(self, frame: Frame, previous: Frame) -> Difference:
        sums = np.empty(THUMBNAIL_CELLS, np.uint32)
        add_cells(
            band_differences(frame.planes[0], previous.planes[0], self._edges[0]), *self._grids[0][1], sums
        )
        return self._cells.difference(sums)


cell_sums_of = lru_cache(maxsize=8)(CellSums)
