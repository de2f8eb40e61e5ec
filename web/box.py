"""The running service, as a request sees it."""

import secrets
import threading
import time
from pathlib import Path
from typing import Any

from flask import current_app, g
from werkzeug.exceptions import ServiceUnavailable

from appliance.errors import UserError
from appliance.links.processes import ProcessStatus, WebWiring
from appliance.links.recorder import Outbox
from appliance.links.ring import Ring
from appliance.store.database import Database, NotFound, open_for_reading
from web.feed import STALE_S, Feed


class Box:
    def __init__(self, wiring: WebWiring) -> None:
        self.wiring, self.config, self.recorder = wiring, wiring.config, wiring.recorder
        self.data_dir: Path = wiring.config.data_dir
        self.instance = secrets.token_hex(4)  # new settings restart the web process, and so change this
        self.outbox = Outbox(wiring.recorder)
        self.editing = threading.RLock()  # held from reading a document or the settings to writing them back
        self.roster = Ring(wiring.roster)
        self.feeds = {
            name: Feed(name, self.config.channels[name], links) for name, links in wiring.channels.items()
        }

    def feed(self, name: str) -> Feed:
        if name not in self.feeds:
            raise NotFound(f"there is no channel {name}; use one of {', '.join(self.feeds) or 'none'}")
        return self.feeds[name]

    def processes(self) -> tuple[ProcessStatus, ...]:
        """Nothing, if the supervisor itself is stuck."""
        roster = self.roster.latest()
        return roster.processes if roster and time.monotonic() - roster.updated_s < STALE_S else ()

    def healthy(self, channels: list[dict[str, Any]]) -> bool:
        processes = self.processes()
        running = all(channel["state"] != "down" for channel in channels)
        return bool(processes and channels) and running and all(process.healthy for process in processes)


def box() -> Box:
    return current_app.extensions["box"]


def database() -> Database:
    """Opened for each request, so that a database which was set aside is never read again."""
    if "database" not in g:
        try:
            g.database = open_for_reading(box().data_dir)
        except UserError:
            raise ServiceUnavailable("the log cannot be read yet; try again in a moment") from None
    return g.database


def close_database(_error: BaseException | None) -> None:
    if "database" in g:
        g.pop("database").close()
