"""Follows the pitch from picture to picture."""

from collections.abc import Mapping, Sequence

from appliance.pitch.results import PitchUpdate
from appliance.pitch.settings import Marks, PitchSettings
from appliance.pixels.interface import Picture
from engines.runner import OpenRunner


class PitchTracker:
    def __init__(
        self,
        settings: PitchSettings,
        open_runner: OpenRunner | None,
        wait: bool,
        memory: Sequence[Mapping[str, float]] = (),
    ) -> None:
        self.memory = tuple(memory)

    def analyse(self, picture: Picture, suspect: bool, cut: bool) -> PitchUpdate:
        frame = picture.frame
        return PitchUpdate(frame.index, frame.format.width, frame.format.height)

    def mark(self, picture: Picture, marks: Marks) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        pass
