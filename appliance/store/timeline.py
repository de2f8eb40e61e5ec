"""Everything that happened on a channel in a stretch of time, thinned to what a screen can show."""

from typing import Any

from appliance.store import alarms
from appliance.store.database import Database

MAX_ITEMS = 2000


def read(database: Database, channel: str, start: float, end: float, step_s: int) -> dict[str, Any]:
    window = {"channel": channel, "start": start, "end": end, "step": step_s, "limit": MAX_ITEMS + 1}
    # Steps are counted from the epoch, so that the curve keeps its shape as the window slides.
    scores = database.execute(
        """SELECT CAST(at / :step AS INTEGER) * :step AS at, round(max(cut_score), 3) AS cut_score,
                  round(avg(key_score), 3) AS key_score, round(avg(pitch = 'locked'), 2) AS locked
           FROM seconds WHERE channel = :channel AND at BETWEEN :start AND :end GROUP BY 1""",
        window,
    )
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
        "scores": [dict(row) for row in scores],
        "shots": [dict(row) for row in shots] if len(shots) <= MAX_ITEMS else None,
        "spans": [dict(row) for row in spans],
        "alarms": [alarms.describe(row) for row in raised],
    }
