"""Turns judged windows into seconds and spans, as the cuts around them become final."""

from fractions import Fraction

from appliance.chromakey.results import Second, Span
from appliance.chromakey.scores import FrameScore, Scores
from appliance.chromakey.settings import KeySettings
from appliance.chromakey.spans import Spans, judge_whole, make_second, second_frames

Final = tuple[tuple[Second, ...], tuple[Span, ...]]


class Timeline:
    def __init__(self, settings: KeySettings, rate: Fraction, first: int, window_spacing_frames: int) -> None:
        self._settings = settings
        self._second_frames = second_frames(rate)
        self.scores = Scores(self._second_frames, window_spacing_frames)
        self._spans = Spans(settings, rate)
        self._first = self._next = first
        self._opening: list[FrameScore] = []  # kept only while the file may yet prove too short for a span

    def advance(self, known_through: int) -> Final:
        """Every window and cut up to this frame is in `scores`."""
        settled = known_through - self.scores.ahead_frames + 1 - self._next
        return self._commit(self._next + settled // self._second_frames * self._second_frames)

    def finish(self, last: int, whole_file: bool) -> Final:
        seconds, spans = self._commit(last + 1)
        if whole_file and self._opening:
            return seconds, tuple(judge_whole(self._settings, self._first, self._opening))
        return seconds, (*spans, *self._spans.close())

    def _commit(self, end: int) -> Final:
        seconds, spans = [], []
        for first in range(self._next, end, self._second_frames):
            self._next = min(first + self._second_frames, end)
            frames = [self.scores.at(index) for index in range(first, self._next)]
            seconds.append(make_second(self._settings, first, frames))
            spans += self._spans.add(seconds[-1], frames)
            self._opening = (
                self._opening + frames if self._next - self._first < self._spans.min_frames else []
            )
            self.scores.forget_before(self._next)
        return tuple(seconds), tuple(spans)
