"""What an operator can set for shot detection."""

from typing import Literal

from pydantic import Field

from appliance.settings import Settings


class ShotSettings(Settings):
    method: Literal["network", "paper"] = Field(
        "network", description="`network` finds cuts and gradual transitions; `paper` is 2SDS's dHash rule."
    )
    hash_distance_bits: int = Field(
        5,
        ge=0,
        le=63,
        description="For `paper`: adjacent hashes that differ in more bits than this are a cut.",
    )
