"""Everything that happened on a channel in a stretch of time, thinned to what a screen can show."""

from typing import Any

from appliance.store import alarms
from appliance.store.database import Database

MAX_ITEMS = 2000


def read(database: Database, channel: str, start: float, end: float, step_s: int) -> dict[str, Any]:
    window = {"channel": channel, "start": start, "end": end, "limit": MAX_ITEMS + 1}
    shots = database.execute(
        """SELECT id, started_at, ended_at FROM shots
           WHERE channel = :channel AND started_at <= :end AND ended_at BETWEEN :start AND coalesce(
               (SELECT min(ended_at) FROM shots WHERE channel = :channel AND ended_at >= :end), :end)
           ORDER BY ended_at LIMIT :limit""",
        window,
    ).fetchall()
    spans = database.execute(
        """SELECT id, started_at, ended_at, timecode_in, timecode_out, score FROM spans
           WHERE channel = :channel AND started_at <= :end AND ended_at >= :start
           ORDER BY id DESC LIMIT :limit""",
        window,
    )
    raised = database.execute(
        f"""SELECT {alarms.COLUMNS} FROM alarms WHERE channel = :channel AND raised_at <= :end
            AND coalesce(cleared_at, :end) >= :start ORDER BY id DESC LIMIT :limit""",
        window,
    )
    return {
        "step_s": step_s,
        "scores": _scores(database, channel, start, end, step_s),
        "shots": [dict(row) for row in shots] if len(shots) <= MAX_ITEMS else None,
        "spans": [dict(row) for row in spans],
        "alarms": [alarms.describe(row) for row in raised],
    }


def _scores(database: Database, channel: str, start: float, end: float, step_s: int) -> list[dict[str, Any]]:
    """A query a step needs no sorting. Steps count from the epoch, so a sliding curve keeps its shape."""
    steps = (
        database.execute(
            """SELECT :at AS at, round(max(cut_score), 3) AS cut_score, round(avg(key_score), 3) AS key_score,
                      round(avg(pitch = 'locked'), 2) AS locked
               FROM seconds WHERE channel = :channel AND seconds.at >= :at AND seconds.at < :at + :step
               GROUP BY channel""",
            {"channel": channel, "at": at, "step": step_s},
        ).fetchone()
        for at in range(int(start // step_s) * step_s, int(end) + 1, step_s)
    )
    return [dict(row) for row in steps if row]
