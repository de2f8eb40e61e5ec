"""Chooses where pixel operations run."""

from typing import Literal

from appliance.pixels.interface import Pixels
from appliance.pixels.reference import ReferencePixels


def open_pixels(device: Literal["auto", "cpu", "cuda"]) -> Pixels:
    return ReferencePixels()
