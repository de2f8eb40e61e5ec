"""Chooses where pixel operations run."""

from typing import Literal

from appliance.pixels.cpu.backend import CpuPixels
from appliance.pixels.interface import Pixels


def open_pixels(device: Literal["auto", "cpu", "cuda"]) -> Pixels:
    return CpuPixels()
