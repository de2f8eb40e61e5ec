"""When a picture counts as faulty."""

from pydantic import Field

from appliance.settings import Settings


class SignalSettings(Settings):
    black_hold_s: float = Field(2.0, gt=0, le=3600, description="How long black must last")
    freeze_hold_s: float = Field(2.0, gt=0, le=3600, description="How long a freeze must last")
