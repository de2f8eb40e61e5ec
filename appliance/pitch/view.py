"""A picture as the tracker looks at it."""

from functools import cached_property

import numpy as np

from appliance.frame import Bytes
from appliance.pitch.camera import Raster
from appliance.pitch.results import PitchUpdate
from appliance.pixels.interface import Picture, Tree

FLOW_WIDTH_PX = 384
CONTRAST_REACH = 0.003  # picture widths


class View:
    def __init__(self, picture: Picture) -> None:
        self.picture, frame = picture, picture.frame
        self.index, self.time_s = frame.index, frame.time_s
        width, height, aspect = frame.format.width, frame.format.height, float(frame.format.pixel_aspect)
        self.raster = self.full_raster = Raster(width, height, aspect)
        if frame.field_row is not None:
            self.raster = Raster(width, height, aspect, 0.25 - frame.field_row / 2)
            self.full_raster = Raster(width, 2 * height, 2 * aspect)

    @property
    def reach_px(self) -> int:
        """For the contrast feature, where a line's width is not known."""
        return max(round(CONTRAST_REACH * self.raster.width), 2)

    def blank_update(self, tree: Tree | None) -> PitchUpdate:
        full = self.full_raster
        return PitchUpdate(
            self.index, full.width, full.height, full.pixel_aspect, tree=tree, reach_px=self.reach_px
        )

    def shrunk(self, width_px: int) -> tuple[Bytes, Raster]:
        raster = self.raster.resized(width_px)
        return np.asarray(self.picture.resized(raster.width, raster.height)), raster

    @cached_property
    def small_luma(self) -> tuple[Bytes, Raster]:
        yuv, raster = self.shrunk(FLOW_WIDTH_PX)
        return yuv[0], raster
