"""Videos and still images on disk."""

from collections.abc import Iterator
from pathlib import Path

import av

from appliance.capture.decoder import Decoder
from appliance.errors import UserError
from appliance.frame import Frame, Scan


class VideoFile:
    """A file's frames, as fast as they decode. `threads=0` decodes on every core."""

    def __init__(self, path: Path | str, threads: int = 1, scan: Scan | None = None) -> None:
        try:
            self._container = av.open(f"file:{path}")
        except av.FFmpegError as error:
            raise UserError(f"{path}: {error.strerror}") from None
        self._decoder = Decoder(self._container, str(path), scan, threads)
        self.expected_frames: int | None = self._decoder.stream.frames or None
        self.broken_frames = 0

    def __enter__(self) -> "VideoFile":
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    def __iter__(self) -> Iterator[Frame]:
        return iter(self._decoder)
