"""Black and freeze."""

from appliance.pixels.interface import Picture
from appliance.quality.results import Fault, FaultKind
from appliance.quality.settings import SignalSettings


class SignalChecks:
    def __init__(self, settings: SignalSettings) -> None:
        self._holds_s = {"black": settings.black_hold_s, "freeze": settings.freeze_hold_s}
        self._previous: Picture | None = None
        self._run: tuple[FaultKind, int, float] | None = None
        self._open = False

    def analyse(self, picture: Picture) -> tuple[Fault, ...]:
        kind: FaultKind | None = None
        start = picture.frame
        faults: tuple[Fault, ...] = ()
        if picture.summary().thumbnail[0].max() < 16:
            kind = "black"
        elif self._previous and picture.difference(self._previous).peak_cell < 0.5:
            kind, start = "freeze", self._previous.frame
        if kind != (self._run and self._run[0]):
            faults = self.finish()
            self._run = (kind, start.index, start.time_s) if kind else None
        self._previous = picture
        if (
            self._run
            and not self._open
            and picture.frame.time_s - self._run[2] >= self._holds_s[self._run[0]]
        ):
            self._open = True
            return (*faults, Fault(self._run[0], self._run[1], None))
        return faults

    def finish(self) -> tuple[Fault, ...]:
        was_open, self._open = self._open, False
        if was_open and self._run and self._previous:
            return (Fault(self._run[0], self._run[1], self._previous.frame.index),)
        return ()
