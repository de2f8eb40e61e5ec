"""The one per-frame loop, for files and live feeds alike."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from appliance.chromakey.analyser import KeyAnalyser
from appliance.chromakey.results import KeyUpdate
from appliance.config import Channel
from appliance.frame import Frame, VideoFormat
from appliance.pitch.results import PitchUpdate
from appliance.pitch.tracker import PitchTracker
from appliance.pixels.interface import Picture, Pixels
from appliance.quality.checks import SignalChecks
from appliance.shots.content.describer import ShotDescriber
from appliance.shots.content.results import Box
from appliance.shots.detector import ShotDetector
from appliance.shots.results import ShotUpdate
from appliance.stamps import Ranged, Stamp, Stamps, Timed
from engines.runner import OpenRunner


@dataclass(frozen=True)
class FormatChange:
    first: int
    last: int
    before: VideoFormat
    after: VideoFormat
    kind: str = "format_change"


@dataclass
class Result:
    """What is known of one frame, and the events, often about earlier frames, that it settled."""

    stamp: Stamp
    cut_score: float | None = None
    suspect: bool = False
    boxes: tuple[Box, ...] = ()
    key: KeyUpdate | None = None
    pitch: PitchUpdate | None = None
    events: list[Timed] = field(default_factory=list)
    costs_s: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started = perf_counter()
        yield
        self.costs_s[stage] = perf_counter() - started


class Pipeline:
    """With `wait`, slow work is waited for, so results never depend on timing. Without, it is skipped."""

    def __init__(
        self,
        channel: Channel,
        pixels: Pixels,
        open_runner: OpenRunner,
        wait: bool,
        cameras: Sequence[Any] = (),
    ) -> None:
        self._channel, self._pixels, self._open_runner, self._wait = channel, pixels, open_runner, wait
        self._cameras = tuple(cameras)
        self._format: VideoFormat | None = None
        self._stretch: _Stretch | None = None

    def analyse(self, frame: Frame, wall_s: float = 0.0) -> Result:
        result = Result(Stamp(frame.index, frame.time_s, frame.timecode, wall_s))
        before, self._format = self._format, frame.format
        if before and before != frame.format:
            change = FormatChange(frame.index, frame.index, before, frame.format)
            result.events += [*self.finish(), Timed(change, result.stamp, result.stamp.moved(1))]
        if self._stretch is None:
            self._stretch = _Stretch(
                self._channel, self._pixels, self._open_runner, self._wait, self._cameras
            )
        with result.timing("load"):
            picture = self._pixels.load(frame.first_field())
        self._stretch.analyse(picture, result)
        return result

    def finish(self) -> list[Timed]:
        """Close everything open, at the end of a file or of the signal. The next frame starts afresh."""
        self._cameras = self.cameras
        stretch, self._stretch = self._stretch, None
        return stretch.finish() if stretch else []

    def still_open(self) -> list[Timed]:
        return self._stretch.still_open() if self._stretch else []

    @property
    def tracker(self) -> PitchTracker | None:
        return self._stretch.tracker if self._stretch else None

    @property
    def cameras(self) -> tuple[Any, ...]:
        """The camera positions that the pitch tracker has learnt."""
        return self.tracker.memory if self.tracker else self._cameras


class _Stretch:
    """The analysers of one unbroken run of frames in one format."""

    def __init__(
        self, channel: Channel, pixels: Pixels, open_runner: OpenRunner, wait: bool, cameras: tuple[Any, ...]
    ) -> None:
        on = set(channel.analyses)
        self._signal = SignalChecks(channel.signal) if "signal" in on else None
        self._detector = ShotDetector(channel.shots, open_runner) if on - {"signal"} else None
        self._describer = ShotDescriber(channel.objects, open_runner, wait) if "shots" in on else None
        self._keys = KeyAnalyser(channel.chromakey, pixels, open_runner, wait) if "chromakey" in on else None
        self.tracker = PitchTracker(channel.pitch, open_runner, wait, cameras) if "pitch" in on else None
        self._stamps = Stamps()
        self._final_through = -1

    def analyse(self, picture: Picture, result: Result) -> None:
        self._stamps.add(result.stamp)
        events: list[Ranged] = []
        if self._signal:
            with result.timing("signal"):
                events += self._signal.analyse(picture)
        if self._detector:
            with result.timing("shots"):
                update = self._detector.analyse(picture)
            events += self._follow_cuts(picture, update, result)
        result.events += map(self._stamps.time, events)

    def _follow_cuts(self, picture: Picture, update: ShotUpdate, result: Result) -> list[Ranged]:
        result.cut_score, result.suspect, self._final_through = (
            update.score,
            update.suspect,
            update.final_through,
        )
        events: list[Ranged] = [*update.boundaries]
        if self.tracker:
            with result.timing("pitch"):
                result.pitch = self.tracker.analyse(picture, update.suspect, bool(update.boundaries))
        if self._describer:
            with result.timing("objects"):
                events += self._describer.analyse(picture, update)
            result.boxes = self._describer.boxes
        if self._keys:
            with result.timing("chromakey"):
                result.key = self._keys.analyse(
                    picture, update.suspect, _ranges(update), update.final_through
                )
            events += (*result.key.seconds, *result.key.spans)
        return events

    def still_open(self) -> list[Timed]:
        return self._stamps.still_open(self._final_through)

    def finish(self) -> list[Timed]:
        events: list[Ranged] = [*self._signal.finish()] if self._signal else []
        if self._detector:
            update = self._detector.finish()
            events += update.boundaries
            if self._describer:
                events += self._describer.finish(update)
            if self._keys:
                key = self._keys.finish(_ranges(update))
                events += (*key.seconds, *key.spans)
        if self.tracker:
            self.tracker.finish()
        return [self._stamps.time(event) for event in events]


def _ranges(update: ShotUpdate) -> list[tuple[int, int]]:
    return [(boundary.first, boundary.last) for boundary in update.boundaries]
