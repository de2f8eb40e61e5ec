"""The settings."""

from typing import Any

from web.box import box
from web.routing import route


@route("GET", "/config", dict[str, Any])
def get_config() -> Any:
    """Get the settings that are running, defaults included."""
    config = box().config
    shown = config.model_dump(mode="json", exclude={"outputs"})
    for name, channel in config.channels.items():
        shown["channels"][name]["source"]["address"] = channel.source.name
    return shown
