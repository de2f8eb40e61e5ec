"""Separable filtering: down the columns first, which vectorises and leaves less to do along the rows."""

import numpy as np
from numba import float32, int32, uint8

from appliance.frame import Bytes, Frame
from appliance.pixels.cpu.compiled import FLOAT_TABLE, INDICES, PLANE, Pointer, compiled, helper, row
from appliance.pixels.interface import Floats
from appliance.pixels.levels import Levels, yuv_levels
from appliance.pixels.taps import Taps, area_taps

ROWS_AT_ONCE = 4


@helper
def add_scaled(line: Pointer, samples: Pointer, step: int, count: int, weight: float) -> None:
    # A constant step is what lets each loop vectorise.
    if step == 1:
        for x in range(count):
            line[x] += weight * float32(samples[x])
    elif step == 2:
        for x in range(count):
            line[x] += weight * float32(samples[2 * x])
    else:
        for x in range(count):
            line[x] += weight * float32(samples[4 * x])


@compiled(PLANE, INDICES, FLOAT_TABLE, INDICES, FLOAT_TABLE)
def filter_plane(
    plane: np.ndarray, tops: np.ndarray, down: np.ndarray, lefts: np.ndarray, across: np.ndarray
) -> np.ndarray:
    width, height = plane.shape[1], len(tops)
    result = np.empty((height + ROWS_AT_ONCE, len(lefts)), np.float32)
    lines = np.empty((ROWS_AT_ONCE, width), np.float32)
    for first in range(0, height, ROWS_AT_ONCE):
        for i in range(ROWS_AT_ONCE):
            line, y = row(lines, i), min(first + i, height - 1)
            for x in range(width):
                line[x] = 0
            for k in range(down.shape[1]):
                if down[y, k] != 0:
                    add_scaled(line, row(plane, tops[y] + k), plane.strides[1], width, down[y, k])
        # Four rows share each weight, and their sums do not wait for each other.
        a, b, c, d = row(lines, 0), row(lines, 1), row(lines, 2), row(lines, 3)
        out_a, out_b = row(result, first), row(result, first + 1)
        out_c, out_d = row(result, first + 2), row(result, first + 3)
        for x in range(len(lefts)):
            weights, left = row(across, x), lefts[x]
            sum_a = sum_b = sum_c = sum_d = float32(0)
            for k in range(across.shape[1]):
                sum_a += weights[k] * a[left + k]
                sum_b += weights[k] * b[left + k]
                sum_c += weights[k] * c[left + k]
                sum_d += weights[k] * d[left + k]
            out_a[x], out_b[x], out_c[x], out_d[x] = sum_a, sum_b, sum_c, sum_d
    return result[:height]


@compiled(FLOAT_TABLE, float32, float32, uint8[:, ::1])
def round_to_bytes(values: np.ndarray, gain: float, shift: float, result: np.ndarray) -> None:
    source, target = row(values, 0), row(result, 0)
    for i in range(result.size):
        target[i] = min(max(int32(np.rint(source[i] * gain + shift)), int32(0)), int32(255))


def filtered(plane: Bytes, down: Taps, across: Taps) -> Floats:
    return filter_plane(plane, *down, *across)


def resize_into(result: Bytes, plane: Bytes, levels: Levels) -> None:
    """Area-averaged, and brought to full range."""
    means = filtered(plane, *map(area_taps, plane.shape, result.shape))
    round_to_bytes(means, levels.gain, levels.shift, result)


def resized(frame: Frame, width: int, height: int) -> Bytes:
    result = np.empty((3, height, width), np.uint8)
    for target, plane, levels in zip(result, frame.yuv, yuv_levels(frame.format.full_range), strict=True):
        resize_into(target, plane, levels)
    return result
