"""Copies a source's frames into its channel's ring. Nothing downstream can make it wait."""

import os
import time
from dataclasses import replace

from appliance.capture.live import frames
from appliance.capture.settings import ClockSettings, SourceSettings
from appliance.frame import Frame
from appliance.links.channel import ChannelLinks, Delivery
from appliance.links.ring import Ring
from appliance.supervisor.life import Life


def main(life: Life, source: SourceSettings, clock: ClockSettings, links: ChannelLinks) -> None:
    ring, status = Ring(links.frames), Ring(links.status)
    while not status.newest:  # frames that came before the analysis could only be dropped
        life.beat()
        time.sleep(0.02)
    earlier = ring.latest() or Delivery(0, 0)
    stretch, next_index = earlier.stretch + 1, earlier.next_index
    for item in frames(source, clock):
        if isinstance(item, Frame):
            frame = replace(item, index=earlier.next_index + item.index, planes=())
            next_index = frame.index + 1
            ring.write(Delivery(stretch, next_index, frame, "", time.monotonic(), time.time()), item.planes)
        else:
            stretch += 1
            ring.write(Delivery(stretch, next_index, reason=item.reason))
        os.eventfd_write(links.arrivals, 1)
        life.beat()
