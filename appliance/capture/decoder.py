"""The one path from an FFmpeg input to frames, for files, cards and URLs alike."""

from collections.abc import Iterator
from fractions import Fraction

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition
from av.video.stream import VideoStream

from appliance.capture.conversion import Converter, fraction
from appliance.capture.limits import MAX_RATE, check_size, exact_rate
from appliance.capture.timeline import Timeline
from appliance.errors import UserError
from appliance.frame import Frame, Scan
from appliance.timecode import Timecode

DEFAULT_RATE = Fraction(25)


class Decoder:
    def __init__(
        self, container: InputContainer, name: str, scan: Scan | None = None, threads: int = 1
    ) -> None:
        self._container, self._name, self._scan = container, name, scan
        self.stream = _main_video(container, name)
        self.stream.thread_type, self.stream.thread_count = "AUTO", threads
        self.rate = _rate(self.stream)
        self.broken_frames = 0

    def __iter__(self) -> Iterator[Frame]:
        converter = Converter(self.stream, self.rate, self._scan)
        timeline = Timeline(self.rate, bool(self._container.format.flags & Flags.ts_discont.value))
        for index, picture in enumerate(self._pictures()):
            check_size(self._name, picture.width, picture.height)
            time_s = timeline.advance(None if picture.pts is None else picture.pts * fraction(self.stream.time_base))
            format, planes = converter.convert(picture)
            yield Frame(format, planes, index, float(time_s), Timecode(round(time_s * self.rate), self.rate))

    def _pictures(self) -> Iterator[av.VideoFrame]:
        for packet in self._container.demux(self.stream):
            try:
                yield from self.stream.decode(packet)
            except av.FFmpegError:
                self.broken_frames += 1


def _main_video(container: InputContainer, name: str) -> VideoStream:
    videos = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not videos:
        raise UserError(f"{name}: has no video; choose a source with a picture")
    return videos[0]


def _rate(stream: VideoStream) -> Fraction:
    stated = fraction(stream.guessed_rate), fraction(stream.average_rate)
    return next((exact_rate(rate) for rate in stated if rate and rate <= MAX_RATE), DEFAULT_RATE)
