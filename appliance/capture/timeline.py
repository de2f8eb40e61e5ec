"""Presentation times made fit to use: from zero, and always increasing."""

from fractions import Fraction

MAX_STEP_S = 10  # FFmpeg's own threshold for a break in a transport stream's clock


class Timeline:
    """Follows a variable rate, and steps over missing times, restarts and wraps by one frame."""

    def __init__(self, rate: Fraction, clock_may_jump: bool) -> None:
        self._period_s = 1 / rate
        self._clock_may_jump = clock_may_jump
        self._time_s = -self._period_s
        self._origin_s: Fraction | None = None

    def advance(self, stamp_s: Fraction | None) -> Fraction:
        """The time of the next picture, given the source's own time for it."""
        if stamp_s is not None and self._origin_s is not None:
            step_s = stamp_s - self._origin_s - self._time_s
            if step_s > 0 and not (self._clock_may_jump and step_s > MAX_STEP_S):
                self._time_s += step_s
                return self._time_s
        self._time_s += self._period_s
        if stamp_s is not None:
            self._origin_s = stamp_s - self._time_s
        return self._time_s
