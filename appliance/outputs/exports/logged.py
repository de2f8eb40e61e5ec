"""What goes into an export, and what comes out."""

from dataclasses import dataclass, field

from appliance.timecode import Timecode


@dataclass(frozen=True)
class LoggedShot:
    id: int
    channel: str
    timecode_in: Timecode
    timecode_out: Timecode  # exclusive
    opening: str  # the kind of boundary before it, or "start"
    labels: dict[str, int]
    starred: bool
    note: str
    thumbnail: bytes = field(repr=False)  # JPEG; empty if there is none


@dataclass(frozen=True)
class ExportFile:
    name: str  # safe as a file name and in an HTTP header, whatever the title
    media_type: str
    data: bytes = field(repr=False)
