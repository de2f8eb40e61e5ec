"""Drawing in YUV. A canvas has a fourth, unused channel because OpenCV warps four channels fastest."""

import math
from functools import cache

import cv2
import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from appliance.frame import Bytes
from appliance.pixels.levels import rgb_from_yuv

Doubles = NDArray[np.float64]
Rgb = tuple[int, int, int]

BLACK = np.array([16, 128, 128, 0], np.uint8)
FLAT, ROUND = 0.0, 1.0  # a stroke is either paint with square ends, or a lit solid with round ones
GRAIN_MARGIN_PX = 256
_YUV_FROM_RGB = np.column_stack(
    [np.vstack([np.linalg.inv(rgb_from_yuv("bt709", full_range=False)), np.zeros(3)]), BLACK]
)


def yuv(colours: ArrayLike) -> Doubles:
    return np.asarray(colours) @ _YUV_FROM_RGB[:3, :3].T + BLACK[:3]


def canvas_from_rgb(picture: NDArray) -> Bytes:
    return cv2.transform(picture.clip(0, 255).astype(np.uint8), _YUV_FROM_RGB)


def mottle(seed: int, width: int, height: int, size_px: float) -> NDArray[np.float32]:
    """Smooth noise of about unit strength, in blotches of the given size."""
    shape = math.ceil(height / size_px), math.ceil(width / size_px)
    coarse = np.random.default_rng(seed).standard_normal(shape, np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def write(picture: Bytes, text: str, left: float, baseline: float, height_px: float, colour: Rgb) -> None:
    weight = max(1, round(height_px / 9))
    scale = cv2.getFontScaleFromHeight(cv2.FONT_HERSHEY_DUPLEX, max(4, round(height_px)), weight)
    origin = round(left), round(baseline)
    cv2.putText(picture, text, origin, cv2.FONT_HERSHEY_DUPLEX, scale, colour, weight, cv2.LINE_AA)


@cache
def _grain(rows: int, columns: int, strength: float) -> NDArray[np.int8]:
    shape = rows + GRAIN_MARGIN_PX, columns + GRAIN_MARGIN_PX
    return np.rint(strength * np.random.default_rng(7).standard_normal(shape, np.float32)).astype(np.int8)


def with_noise(plane: Bytes, strength: float, seed: int) -> Bytes:
    """Sensor noise, cut from a random place in one sheet: fresh noise would cost more than the picture."""
    rows, columns = plane.shape
    top, left = np.random.default_rng(seed).integers(GRAIN_MARGIN_PX, size=2)
    grain = _grain(rows, columns, strength)[top : top + rows, left : left + columns]
    return cv2.add(plane, grain, dtype=cv2.CV_8U)


def draw_strokes(
    canvas: Bytes, starts: Doubles, ends: Doubles, radii_px: Doubles, colours: Doubles, style: float
) -> None:
    """Anti-aliased thick lines, in order. Unlike OpenCV's they may be thinner than a pixel, and are exact."""
    _draw(canvas, np.ascontiguousarray(np.column_stack([starts, ends, radii_px, colours])), style)


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _draw(canvas: Bytes, strokes: Doubles, style: float) -> None:
    rows, columns = canvas.shape[:2]
    for index in range(len(strokes)):
        x0, y0, x1, y1, radius, luma, blue, red = strokes[index]
        run, rise, reach = x1 - x0, y1 - y0, radius + 0.5
        per_length, per_radius = 1 / (run * run + rise * rise + 1e-9), 1 / reach
        left, right = max(0, int(min(x0, x1) - reach)), min(columns, int(max(x0, x1) + reach) + 1)
        for y in range(max(0, int(min(y0, y1) - reach)), min(rows, int(max(y0, y1) + reach) + 1)):
            for x in range(left, right):
                along = ((x - x0) * run + (y - y0) * rise) * per_length
                nearest = min(max(along, 0.0), 1.0)
                dx, dy = x - x0 - nearest * run, y - y0 - nearest * rise
                if dx * dx + dy * dy >= reach * reach or (style == FLAT and along != nearest):
                    continue
                distance = math.sqrt(dx * dx + dy * dy)
                cover = min(reach - distance, 2 * radius, 1.0)
                rim = distance * per_radius
                light = 1 - style * (0.16 * rim * rim + (0.1 * dx + 0.06 * dy) * per_radius)
                canvas[y, x, 0] += cover * (min(16 + (luma - 16) * light, 235.0) - canvas[y, x, 0]) + 0.5
                canvas[y, x, 1] += cover * (blue - canvas[y, x, 1]) + 0.5
                canvas[y, x, 2] += cover * (red - canvas[y, x, 2]) + 0.5
