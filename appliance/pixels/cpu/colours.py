"""Code values to full-range RGB and luma, in fixed point."""

import numpy as np
from numba import int32, int64, types, uint8

from appliance.pixels.cpu.compiled import PLANE, Pointer, compiled, helper, row
from appliance.pixels.levels import FRACTION_BITS, HALF

CONVERSION = types.UniTuple(int64, 6)  # the fields of levels.Conversion
RED, GREEN, BLUE = range(3)


@helper
def to_byte(fixed_point: int) -> np.uint8:
    return uint8(min(max(int32(int32(fixed_point) >> FRACTION_BITS), int32(0)), int32(255)))


@helper
def unpack(plane: np.ndarray, y: int, target: Pointer) -> None:
    """One row's samples, side by side. A constant step is what lets each loop vectorise."""
    samples, step = row(plane, y), plane.strides[1]
    if step == 1:
        for x in range(plane.shape[1]):
            target[x] = samples[x]
    elif step == 2:
        for x in range(plane.shape[1]):
            target[x] = samples[2 * x]
    else:
        for x in range(plane.shape[1]):
            target[x] = samples[4 * x]


@helper
def convert(yuv: np.ndarray, matrix: tuple, rgb: np.ndarray, count: int) -> None:
    """From three rows of samples to three rows of colours."""
    black, gain, red_v, green_u, green_v, blue_u = matrix
    y, u, v = row(yuv, 0), row(yuv, 1), row(yuv, 2)
    red, green, blue = row(rgb, RED), row(rgb, GREEN), row(rgb, BLUE)
    for x in range(count):
        luma, cb, cr = (int64(y[x]) - black) * gain + HALF, int64(u[x]) - 128, int64(v[x]) - 128
        red[x] = to_byte(luma + red_v * cr)
        green[x] = to_byte(luma + green_u * cb + green_v * cr)
        blue[x] = to_byte(luma + blue_u * cb)


@helper
def unpack_chroma(plane: np.ndarray, y: int, luma: np.ndarray, spare: Pointer, target: Pointer) -> None:
    """The chroma of luma row `y`, repeated to the luma's width or one more."""
    y = y if len(plane) == len(luma) else y // 2
    halved = plane.shape[1] < luma.shape[1]
    unpack(plane, y, spare if halved else target)
    for x in range(plane.shape[1] if halved else 0):
        target[2 * x] = target[2 * x + 1] = spare[x]


@helper
def convert_row(planes: tuple, y: int, matrix: tuple, scratch: np.ndarray, rgb: np.ndarray) -> None:
    luma = planes[0]
    unpack(luma, y, row(scratch, 0))
    for i in range(1, 3):
        unpack_chroma(planes[i], y, luma, row(scratch, 3), row(scratch, i))
    convert(scratch, matrix, rgb, luma.shape[1])


@compiled(PLANE, PLANE, PLANE, CONVERSION)
def bgr_picture(luma: np.ndarray, u: np.ndarray, v: np.ndarray, matrix: tuple) -> np.ndarray:
    height, width = luma.shape
    picture = np.empty((height, 3 * width), np.uint8)
    scratch, rgb = np.empty((4, width + 1), np.uint8), np.empty((3, width), np.uint8)
    for y in range(height):
        convert_row((luma, u, v), y, matrix, scratch, rgb)
        target, red, green, blue = row(picture, y), row(rgb, RED), row(rgb, GREEN), row(rgb, BLUE)
        for x in range(width):
            target[3 * x], target[3 * x + 1], target[3 * x + 2] = blue[x], green[x], red[x]
    return picture


@helper
def full_luma(code: int, matrix: tuple) -> int:
    return to_byte((int64(code) - matrix[0]) * matrix[1] + HALF)


@compiled(PLANE, PLANE, int64)
def luma_change(luma: np.ndarray, previous: np.ndarray, gain: int) -> np.ndarray:
    """The absolute difference at full range."""
    change, scratch = np.empty(luma.shape, np.uint8), np.empty((2, luma.shape[1]), np.uint8)
    for y in range(len(luma)):
        now, before, target = row(scratch, 0), row(scratch, 1), row(change, y)
        unpack(luma, y, now)
        unpack(previous, y, before)
        for x in range(scratch.shape[1]):
            target[x] = to_byte(int64(max(now[x], before[x]) - min(now[x], before[x])) * gain + HALF)
    return change
