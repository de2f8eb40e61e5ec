"""FFmpeg's pictures as our planes: shared where the layout is one of ours, converted once otherwise."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter
from av.video.stream import VideoStream

from appliance.frame import Bytes, Layout, Matrix, Scan, VideoFormat

NATIVE_LAYOUTS: dict[str, Layout] = {
    "uyvy422": "uyvy422",
    "yuyv422": "yuyv422",
    "nv12": "nv12",
    "yuv420p": "yuv420p",
    "yuvj420p": "yuv420p",
    "yuv422p": "yuv422p",
    "yuvj422p": "yuv422p",
}
# Keyed by the matrix coefficients of ITU-T H.273.
MATRICES: dict[int, Matrix] = {1: "bt709", 4: "bt601", 5: "bt601", 6: "bt601", 9: "bt2020", 10: "bt2020"}
BOTTOM_FIRST_ORDERS = (3, 5)  # AV_FIELD_BB and AV_FIELD_BT, as FFmpeg's own decoders read them
SD_MAX_WIDTH, SD_MAX_HEIGHT = 1024, 576
SCALER_FLAGS = Interpolation.AREA


class Converter:
    """Turns one stream's decoded pictures into a format and planes."""

    def __init__(self, stream: VideoStream, rate: Fraction, scan: Scan | None = None) -> None:
        self._stream, self._rate, self._forced_scan = stream, rate, scan
        self._reformatter = VideoReformatter()
        self._interlaced_size: tuple[int, int] | None = None

    def convert(self, picture: av.VideoFrame) -> tuple[VideoFormat, tuple[Bytes, ...]]:
        quarter_turns = round(picture.rotation / 90) % 4
        scan = self._scan(picture)
        if picture.format.name not in NATIVE_LAYOUTS or (quarter_turns and "420p" not in picture.format.name):
            picture = self._reformat(picture, "yuv420p" if quarter_turns else _nearest_layout(picture))
        format = VideoFormat(
            picture.width,
            picture.height,
            self._rate,
            NATIVE_LAYOUTS[picture.format.name],
            _matrix(picture),
            _is_full_range(picture),
            scan,
            fraction(self._stream.sample_aspect_ratio) or Fraction(1),
        )
        planes = tuple(
            np.frombuffer(plane, np.uint8).reshape(rows, -1)[:, :row_bytes]
            for plane, (rows, row_bytes) in zip(picture.planes, format.plane_shapes, strict=True)
        )
        return _rotate(format, planes, quarter_turns) if quarter_turns else (format, planes)

    def _scan(self, picture: av.VideoFrame) -> Scan:
        if self._forced_scan:
            return self._forced_scan
        # Encoders flag interlace picture by picture; a feed's format must not flicker with that.
        size = picture.width, picture.height
        if picture.interlaced_frame:
            self._interlaced_size = size
        if size != self._interlaced_size:
            return "progressive"
        return (
            "bottom_first" if self._stream.codec_context.field_order in BOTTOM_FIRST_ORDERS else "top_first"
        )

    def _reformat(self, picture: av.VideoFrame, layout: str) -> av.VideoFrame:
        from_rgb = picture.format.is_rgb or picture.format.has_palette
        source_range = ColorRange.JPEG if from_rgb or _is_full_range(picture) else ColorRange.MPEG
        return self._reformatter.reformat(
            picture,
            format=layout,
            dst_colorspace=Colorspace.ITU709 if from_rgb else None,
            src_color_range=source_range,
            dst_color_range=source_range,
            interpolation=SCALER_FLAGS,
        )


def _nearest_layout(picture: av.VideoFrame) -> Layout:
    """Chroma rows are never merged, since they may belong to different fields."""
    return "yuv420p" if picture.format.chroma_height(4) < 4 else "yuv422p"


def _matrix(picture: av.VideoFrame) -> Matrix:
    standard_definition = picture.width <= SD_MAX_WIDTH and picture.height <= SD_MAX_HEIGHT
    return MATRICES.get(picture.colorspace, "bt601" if standard_definition else "bt709")


def _is_full_range(picture: av.VideoFrame) -> bool:
    if picture.color_range == ColorRange.UNSPECIFIED:
        return picture.format.name.startswith(("yuvj", "gray", "ya", "mono"))
    return picture.color_range == ColorRange.JPEG


def _rotate(
    format: VideoFormat, planes: tuple[Bytes, ...], quarter_turns: int
) -> tuple[VideoFormat, tuple[Bytes, ...]]:
    turned = tuple(np.ascontiguousarray(np.rot90(plane, quarter_turns)) for plane in planes)
    height, width = turned[0].shape
    aspect = 1 / format.pixel_aspect if quarter_turns % 2 else format.pixel_aspect
    return replace(format, width=width, height=height, scan="progressive", pixel_aspect=aspect), turned


def fraction(ratio: Any) -> Fraction | None:
    """PyAV gives a Fraction or None before version 19, and its own rational type from then on."""
    return Fraction(ratio.numerator, ratio.denominator) if ratio else None
