"""SMPTE timecode."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

Origin = Literal["source", "clock", "zero"]


@dataclass(frozen=True)
class Timecode:
    """A count of frames since 00:00:00:00, and where that count came from."""

    frames: int
    rate: Fraction
    drop_frame: bool = False
    origin: Origin = "zero"

    def __add__(self, frames: int) -> "Timecode":
        return replace(self, frames=self.frames + frames)
