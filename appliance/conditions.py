"""Turns a condition that comes and goes into one alarm, with a hold time and hysteresis."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from appliance.store import alarms


@dataclass
class Condition:
    post: Callable[..., None]  # runs a store function, now or soon
    channel: str
    kind: str
    hold_s: float  # the fault must last this long to raise the alarm
    release_s: float  # and be gone this long to clear it
    raised: bool = False
    _differs_since_s: float | None = None

    def update(
        self, now_s: float, fault: str | None, evidence: Callable[[], bytes | None] = lambda: None
    ) -> None:
        if bool(fault) == self.raised:
            self._differs_since_s = None
            return
        if self._differs_since_s is None:
            self._differs_since_s = now_s
        if now_s - self._differs_since_s < (self.hold_s if fault else self.release_s):
            return
        if fault:
            self.post(alarms.raise_alarm, self.channel, self.kind, time.time(), fault, evidence())
        else:
            self.post(alarms.clear, self.channel, [self.kind], time.time())
        self.raised, self._differs_since_s = bool(fault), None
