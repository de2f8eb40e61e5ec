"""The shapes of the API's JSON replies. They make the OpenAPI description, and tests hold replies to them."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from appliance.access.vault import Role
from appliance.chromakey.results import Verdict
from appliance.pitch.results import State as PitchState
from appliance.timecode import Origin


class Reply(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


def listing(key: str, item: Any) -> type[Reply]:
    fields: dict[str, Any] = {key: (list[item], ...)}
    return create_model(f"{key.title()}List", __base__=Reply, **fields)


class Problem(Reply):
    error: str = Field(description="The cause and the remedy.")


class Shot(Reply):
    id: int
    channel: str
    first: int
    last: int
    started_at: float = Field(description="Unix seconds, like every field that ends in _at.")
    ended_at: float
    timecode_in: str
    timecode_out: str = Field(description="Exclusive.")
    timecode_origin: Origin
    rate: str
    opening: str = Field(description="The kind of boundary before it, or `start`.")
    open: bool = Field(description="Whether it is still running.")
    starred: bool
    note: str
    labels: dict[str, int]
    thumbnail_frame: int | None


class Alarm(Reply):
    id: int
    channel: str = Field(description="Empty for the box itself.")
    kind: str
    severity: Literal["critical", "major", "minor"]
    message: str
    raised_at: float
    cleared_at: float | None
    muted: bool
    acknowledged_at: float | None
    acknowledged_by: str | None
    has_evidence: bool


class Mute(Reply):
    channel: str
    kind: str
    left_s: float


class LogLine(Reply):
    id: int
    at: float
    priority: int = Field(description="Syslog's.")
    level: Literal["error", "warning", "info"]
    process: str
    message: str


class KeyVerdict(Reply):
    verdict: Verdict
    score: float | None
    reason: str


class ChannelStatus(Reply):
    name: str
    state: Literal["starting", "live", "no_signal", "down"]
    reason: str
    frames: int
    dropped: int
    pitch: PitchState | Literal["off"]
    key: KeyVerdict | None
    format: str | None
    timecode: str | None
    timecode_origin: Origin | None
    picture_age_s: float | None
    source: str
    analyses: list[str]


class Status(Reply):
    healthy: bool
    instance: str = Field(description="Changes when new settings have been applied.")
    now: float
    clock_synchronised: bool | None
    channels: list[ChannelStatus]
    alarms: list[Alarm] = Field(description="The active ones.")
    mutes: list[Mute]


class Session(Reply):
    user: str
    role: Role
    has_password: bool
    csrf_token: str | None = Field(description="A browser sends it as X-CSRF-Token with every change.")
