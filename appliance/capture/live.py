"""Any source as an endless live feed."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from appliance.capture.clock import TimeOfDay
from appliance.capture.demo.programme import Programme
from appliance.capture.files import VideoFile
from appliance.capture.settings import ClockSettings, SourceSettings
from appliance.errors import UserError
from appliance.frame import Frame


@dataclass(frozen=True)
class NoSignal:
    reason: str


def _open(source: SourceSettings) -> Iterator[Frame]:
    if source.kind == "demo":
        yield from Programme(source.width or 1280, source.height or 720, source.exact_rate or 25)
    else:
        with VideoFile(source.address) as video:
            yield from video


def frames(source: SourceSettings, clock: ClockSettings) -> Iterator[Frame | NoSignal]:
    indexes, time_of_day, start_s, time_s = itertools.count(), TimeOfDay(clock), time.monotonic(), 0.0
    while True:
        try:
            for frame in _open(source):
                time.sleep(max(0, start_s + time_s - time.monotonic()))
                timecode = time_of_day.label(frame.format.rate, time_s, time.time())
                yield replace(frame, index=next(indexes), time_s=time_s, timecode=timecode)
                time_s = max(time_s + 1 / frame.format.rate, time.monotonic() - start_s - 0.5)
        except UserError as error:
            yield NoSignal(str(error))
            time.sleep(0.4)
