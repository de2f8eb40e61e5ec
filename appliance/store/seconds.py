"""Each channel's scores, second by second."""

from appliance.store.database import Database


def record(
    database: Database,
    channel: str,
    at: float,
    cut_score: float | None,
    key_score: float | None,
    pitch: str | None,
) -> None:
    database.execute(
        "INSERT OR IGNORE INTO seconds (channel, at, cut_score, key_score, pitch) VALUES (?, ?, ?, ?, ?)",
        (channel, at, cut_score, key_score, pitch),
    )
