"""YUV to RGB in fixed point, for whole pictures, tree features and probes."""

import numpy as np
from numba import int32, int64, types, uint8

from appliance.pixels.cpu.compiled import FLOAT_TABLE, PLANE, TABLE, Pointer, compiled, helper, row
from appliance.pixels.levels import FRACTION_BITS, HALF

CONVERSION = types.UniTuple(int64, 6)  # the fields of levels.Conversion
RED, GREEN, BLUE, CONTRAST = range(4)
RUN_LENGTH = 2048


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


@helper
def contrast(luma: int, background: int, matrix: tuple) -> np.uint8:
    """Of code values, whose order full range keeps."""
    return uint8(full_luma(luma, matrix) - full_luma(min(luma, background), matrix))


@helper
def nearest(position: float, size: int) -> int:
    shifted = position + 0.5
    return int(min(shifted, size - 1.0)) if shifted > 0 else 0  # which NaN is not


@compiled(PLANE, PLANE, PLANE, CONVERSION, FLOAT_TABLE, int64)
def probe_samples(
    luma: np.ndarray, u: np.ndarray, v: np.ndarray, matrix: tuple, probes: np.ndarray, half_length: int
) -> np.ndarray:
    """Five rows: the four tree features and the luma of every sample."""
    (height, width), length = luma.shape, 2 * half_length + 1
    count, chroma_shift = len(probes) * length, int64(len(u) < height)
    features, samples = np.empty((5, count), np.uint8), np.empty((4, count), np.uint8)
    ys, us, vs, backgrounds = row(samples, 0), row(samples, 1), row(samples, 2), row(samples, 3)
    for i in range(len(probes)):
        probe = row(probes, i)
        x, y, dx, dy, reach = probe[0], probe[1], probe[2], probe[3], int64(probe[4])
        for k in range(length):
            at, step = i * length + k, k - half_length
            line, column = nearest(y + step * dy, height), nearest(x + step * dx, width)
            ys[at] = row(luma, line)[column * luma.strides[1]]
            us[at] = row(u, line >> chroma_shift)[(column >> 1) * u.strides[1]]
            vs[at] = row(v, line >> chroma_shift)[(column >> 1) * v.strides[1]]
        for k in range(length):
            brighter = uint8(0)
            for other in (k - reach, k + reach):
                if 0 <= other < length:
                    side = ys[i * length + other]
                else:
                    step = other - half_length
                    side = luma[nearest(y + step * dy, height), nearest(x + step * dx, width)]
                brighter = max(brighter, side)
            backgrounds[i * length + k] = brighter
    convert(samples, matrix, features, count)
    contrasts, lumas = row(features, CONTRAST), row(features, 4)
    for at in range(count):
        contrasts[at], lumas[at] = contrast(ys[at], backgrounds[at], matrix), full_luma(ys[at], matrix)
    return features


@helper
def label_run(
    features: np.ndarray, first: int, count: int, nodes: np.ndarray, work: tuple, labels: Pointer
) -> None:
    """Takes a run of pixels down the tree together, as masks, and skips branches that none of them reach."""
    masks, pending = work
    reached = row(masks, 0)
    for x in range(count):
        reached[x], labels[x] = 255, 0
    pending[0], top = 0, 0
    while top >= 0:
        node, reached = row(nodes, pending[top]), row(masks, top)
        if node[0] < 0:
            label = uint8(node[4])
            for x in range(count if label else 0):
                labels[x] |= reached[x] & label
            top -= 1
        elif node[1] < 0:
            pending[top] = node[3]
        else:
            values, threshold, lefts = row(features, node[0]), uint8(node[1]), row(masks, top + 1)
            any_left = any_right = uint8(0)
            for x in range(count):
                left = reached[x] if values[first + x] <= threshold else uint8(0)
                right = uint8(reached[x] ^ left)
                lefts[x], reached[x] = left, right
                any_left, any_right = uint8(any_left | left), uint8(any_right | right)
            if any_right:
                pending[top], pending[top + 1] = node[3], node[2]
                top += int64(any_left != 0)
            else:
                for x in range(count):
                    reached[x] = lefts[x]
                pending[top] = node[2]


@helper
def workspace(nodes: np.ndarray, count: int) -> tuple:
    """Every pending branch holds a pixel and leads to a leaf of its own, which bounds their number."""
    depth = min(len(nodes), count) + 1
    return np.empty((depth, count), np.uint8), np.empty(depth, np.int32)


@compiled(uint8[:, ::1], TABLE)
def label_samples(features: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    labels, work = np.empty(features.shape[1], np.uint8), workspace(nodes, RUN_LENGTH)
    for first in range(0, len(labels), RUN_LENGTH):
        label_run(features, first, min(RUN_LENGTH, len(labels) - first), nodes, work, row(labels, first))
    return labels


@compiled(PLANE, PLANE, PLANE, CONVERSION, TABLE, int64)
def label_picture(
    luma: np.ndarray, u: np.ndarray, v: np.ndarray, matrix: tuple, nodes: np.ndarray, reach: int
) -> np.ndarray:
    height, width = luma.shape
    labels, work, across = np.empty((height, width), np.uint8), workspace(nodes, width), min(reach, width)
    scratch, features = np.empty((4, width + 1), np.uint8), np.empty((4, width), np.uint8)
    padded = np.empty(width + 2 * across, np.uint8)
    ys, above, below, contrasts = row(scratch, 0), row(scratch, 1), row(scratch, 2), row(features, CONTRAST)
    for y in range(height):
        before, middle, after = row(padded, 0), row(padded, across), row(padded, 2 * across)
        convert_row((luma, u, v), y, matrix, scratch, features)
        unpack(luma, max(y - reach, 0), row(scratch, 1))
        unpack(luma, min(y + reach, height - 1), row(scratch, 2))
        unpack(luma, y, middle)
        for x in range(across):
            before[x], middle[width + x] = ys[0], ys[width - 1]
        for x in range(width):
            background = min(max(before[x], after[x]), max(above[x], below[x]))
            contrasts[x] = contrast(ys[x], background, matrix)
        label_run(features, 0, width, nodes, work, row(labels, y))
    return labels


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
