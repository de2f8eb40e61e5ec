"""Resizing and wavelet filtering along one axis, as tables of weights that both back ends apply."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pywt
from numpy.typing import NDArray

from appliance.pixels.interface import NOISE_INPUT_SIZE, NOISE_MAP_SIZE, NOISE_WAVELET, Floats

HIGH_PASS = np.array(pywt.Wavelet(NOISE_WAVELET).dec_hi[::-1], np.float32)  # in the order of the samples


class Taps(NamedTuple):
    """Output i is the sum over k of `weights[i, k] * input[starts[i] + k]`, which never leaves the input."""

    starts: NDArray[np.int32]
    weights: Floats


def gathered(indices: NDArray[np.intp], weights: np.ndarray, size: int) -> Taps:
    """From any indices into the input, a row of them for each output. They may repeat."""
    lowest = np.where(weights != 0, indices, size).min(axis=1)
    indices = np.where(weights != 0, indices, lowest[:, None])
    count = int((indices.max(axis=1) - lowest).max()) + 1
    starts = np.minimum(lowest, size - count)
    table = np.zeros((len(starts), count))
    np.add.at(table, (np.arange(len(starts))[:, None], indices - starts[:, None]), weights)
    return Taps(starts.astype(np.int32), table.astype(np.float32))


@lru_cache(maxsize=256)
def area_taps(size: int, count: int) -> Taps:
    """Each output is the mean of the stretch of input that it covers."""
    if count < 1:
        raise ValueError(f"A picture cannot be resized to {count} pixels")
    begins = np.arange(count)[:, None] * size  # in units of 1/count of an input pixel
    indices = begins // count + np.arange(size // count + 2)
    overlap = np.minimum(begins + size, (indices + 1) * count) - np.maximum(begins, indices * count)
    return gathered(indices, overlap.clip(0) / size, size)


@lru_cache(maxsize=16)
def noise_input_taps(size: int) -> Taps:
    """Bilinear to NOISE_INPUT_SIZE, then mirrored past both ends as far as HIGH_PASS reaches."""
    centres = np.maximum((np.arange(NOISE_INPUT_SIZE) + 0.5) * size / NOISE_INPUT_SIZE - 0.5, 0)
    centres = np.pad(centres, len(HIGH_PASS) - 2, mode="symmetric")
    before = centres.astype(np.intp)
    indices = np.stack([before, np.minimum(before + 1, size - 1)], axis=1)
    return gathered(indices, np.stack([1 - (centres - before), centres - before], axis=1), size)


@lru_cache(maxsize=16)
def noise_band_taps(size: int) -> Taps:
    """`noise_input_taps`, then HIGH_PASS at every second sample, in one table."""
    starts, weights = noise_input_taps(size)
    windows = 2 * np.arange(NOISE_MAP_SIZE)[:, None] + np.arange(len(HIGH_PASS))
    indices = starts[windows][..., None] + np.arange(weights.shape[1])
    products = weights[windows].astype(np.float64) * HIGH_PASS[:, None]
    return gathered(indices.reshape(NOISE_MAP_SIZE, -1), products.reshape(NOISE_MAP_SIZE, -1), size)
