"""What a check says."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    subject: str
    outcome: Literal["ok", "failed", "skipped"]
    detail: str


def verdict(subject: str, fault: str | None, detail: str) -> Finding:
    return Finding(subject, "failed", fault) if fault else Finding(subject, "ok", detail)
