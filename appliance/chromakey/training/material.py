"""Turns footage into what a method learns from: generated examples, and real clips' own windows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from appliance.capture.files import VideoFile
from appliance.chromakey.footage import Clip
from appliance.chromakey.methods import recipe
from appliance.chromakey.settings import KeySettings
from appliance.chromakey.training.calibration import Watched
from appliance.chromakey.training.delivery import RATE
from appliance.chromakey.training.examples import Examples
from appliance.chromakey.windows import Sampler
from appliance.errors import UserError
from appliance.frame import Frame
from appliance.pixels.backend import open_pixels

MAP_SIZE = (44, 32)  # two by two to each cell of the fused network
Encode = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Item:
    features: np.ndarray
    fold: int
    keyed: bool
    background: str = ""  # of a generated composite
    maps: np.ndarray | None = (
        None  # (2, rows, columns): people, and keyed subjects. Unknown for real windows.
    )


def snippet_frames(settings: KeySettings) -> list[int]:
    """Which of a snippet's frames make the method's window."""
    return [0, -1] if settings.method == "fused" else list(range(recipe(settings, RATE).pictures))


def generate(
    settings: KeySettings, encode: Encode, examples: Examples, fold: int, seeds: Sequence[tuple[int, ...]]
) -> list[Item]:
    items = []
    for number, seed in enumerate(seeds):
        example = examples.draw(np.random.default_rng(seed), keyed=number % 2 == 1)
        maps = cv2.resize(example.maps, MAP_SIZE, interpolation=cv2.INTER_AREA).transpose(2, 0, 1)
        items.append(
            Item(encode(_window(settings, example.frames)), fold, example.keyed, example.background, maps)
        )
    return items


def watch(settings: KeySettings, encode: Encode, clip: Clip, fold: int) -> tuple[Watched, list[Item]]:
    """One item for each window that has no reason to be unsure."""
    pixels, sampler, windows, items = open_pixels("cpu"), None, [], []
    with VideoFile(clip.path) as video:
        for frame in video:
            sampler = sampler or Sampler(settings, pixels, frame)
            if sampled := sampler.add(pixels.load(frame.first_field())):
                window, samples = sampled
                windows.append(replace(window, frame=None))
                if samples is not None:
                    items.append(Item(encode(np.asarray(samples)), fold, clip.keyed_at(frame.time_s)))
    if sampler is None:
        raise UserError(f"{clip.path} holds no pictures. Leave it out.")
    return Watched(
        clip, fold, frame.format.rate, frame.index + 1, sampler.spacing_frames, tuple(windows)
    ), items


def _window(settings: KeySettings, frames: Sequence[Frame]) -> np.ndarray:
    pixels, sample = open_pixels("cpu"), recipe(settings, RATE).sample
    pictures = [pixels.load(frame) for frame in frames]
    samples = [sample(*pair) for pair in zip(pictures, [None, *pictures], strict=False)]
    return np.asarray(pixels.stack([sample for sample in samples if sample is not None]))
