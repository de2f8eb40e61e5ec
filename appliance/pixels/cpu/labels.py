"""CART features and labels, for every pixel or along probes."""

import numpy as np
from numba import int64, uint8

from appliance.pixels.cpu.colours import CONVERSION, convert, convert_row, full_luma, unpack
from appliance.pixels.cpu.compiled import FLOAT_TABLE, PLANE, TABLE, Pointer, compiled, helper, row

CONTRAST, LUMA = 3, 4  # rows of features, after the three colours
FEATURE, THRESHOLD, LEFT, RIGHT, LABEL = range(5)  # columns of Tree.nodes
RUN_LENGTH = 2048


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
    contrasts, lumas = row(features, CONTRAST), row(features, LUMA)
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
        if node[FEATURE] < 0:
            label = uint8(node[LABEL])
            for x in range(count if label else 0):
                labels[x] |= reached[x] & label
            top -= 1
        elif node[THRESHOLD] < 0:
            pending[top] = node[RIGHT]
        elif nodes[node[LEFT], FEATURE] < 0 and nodes[node[RIGHT], FEATURE] < 0:
            # About half of the forks have two leaves, and one pass serves all three nodes.
            values, threshold = row(features, node[FEATURE]), uint8(node[THRESHOLD])
            low, high = uint8(nodes[node[LEFT], LABEL]), uint8(nodes[node[RIGHT], LABEL])
            for x in range(count if low or high else 0):
                labels[x] |= reached[x] & (low if values[first + x] <= threshold else high)
            top -= 1
        else:
            values, threshold, lefts = (
                row(features, node[FEATURE]),
                uint8(node[THRESHOLD]),
                row(masks, top + 1),
            )
            any_left = any_right = uint8(0)
            for x in range(count):
                left = reached[x] if values[first + x] <= threshold else uint8(0)
                right = uint8(reached[x] ^ left)
                lefts[x], reached[x] = left, right
                any_left, any_right = uint8(any_left | left), uint8(any_right | right)
            if any_right:
                pending[top], pending[top + 1] = node[RIGHT], node[LEFT]
                top += int64(any_left != 0)
            else:
                for x in range(count):
                    reached[x] = lefts[x]
                pending[top] = node[LEFT]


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
