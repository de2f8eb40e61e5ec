"""What the CPU's and CUDA's pictures have in common: their checks, and results that are computed once."""

import weakref
from abc import ABC, abstractmethod
from typing import Any

from appliance.frame import Frame
from appliance.pixels.interface import Difference, Picture, Summary
from appliance.pixels.levels import conversion, yuv_levels
from appliance.pixels.planes import check_alike, checked
from engines.runner import Tensor


class BasePicture(ABC):
    def __init__(self, frame: Frame) -> None:
        self.frame = checked(frame)
        self._levels = yuv_levels(frame.format.full_range)
        self._matrix = tuple(conversion(frame.format.matrix, frame.format.full_range))
        self._summary: Summary | None = None
        # Held weakly, or each picture would keep the whole feed before it alive.
        self._compared: tuple[weakref.ref, Difference] | None = None

    def summary(self) -> Summary:
        if self._summary is None:
            self._summary = self._summarise()
        return self._summary

    def difference(self, previous: Picture) -> Difference:
        if self._compared is None or self._compared[0]() is not previous:
            check_alike(self.frame, previous.frame)
            self._compared = weakref.ref(previous), self._compare(previous)
        return self._compared[1]

    def edge_difference(self, previous: Picture) -> Tensor:
        check_alike(self.frame, previous.frame)
        return self._mask_edges(previous)

    @abstractmethod
    def _summarise(self) -> Summary: ...

    @abstractmethod
    def _compare(self, previous: Any) -> Difference: ...

    @abstractmethod
    def _mask_edges(self, previous: Any) -> Tensor: ...
