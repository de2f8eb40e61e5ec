"""The words by which a shot is indexed.

Every filter is a word, so that any mix of them is one intersection in the full-text index, and no search
has to read a million rows to find that none matches.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from appliance.timecode import MINUTES_PER_DAY

STARRED = "starred"


def of(shot: Mapping[str, Any]) -> tuple[str, str, str]:
    """Labels, note and facets. Three people are "person person1 person2 person3", to be found by any."""
    counts = json.loads(shot["labels"]).items()
    labels = " ".join(f"{label}{number or ''}" for label, count in counts for number in range(count + 1))
    first, last = _minute(shot["timecode_in"]), _minute(shot["timecode_out"])
    minutes = [_minute_word(first + step) for step in range((last - first) % MINUTES_PER_DAY + 1)]
    facets = [channel(shot["channel"]), *minutes, *([STARRED] if shot["starred"] else [])]
    return labels, shot["note"], " ".join(facets)


def label(words: str) -> str:
    """As typed in a search, where "person 2" asks for two or more."""
    return re.sub(r" (\d+)$", r"\1", words)


def channel(name: str) -> str:
    return f"c{name.encode().hex()}"  # the index would fold its case and split it at a hyphen


def minute(timecode: str) -> str:
    return _minute_word(_minute(timecode))


def _minute(timecode: str) -> int:
    return 60 * int(timecode[:2]) + int(timecode[3:5])


def _minute_word(number: int) -> str:
    return f"m{number % MINUTES_PER_DAY}"
