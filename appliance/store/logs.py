"""The lines that every process has logged."""

from appliance.store.database import Database

MAX_LINES = 100_000


def append(database: Database, at: float, priority: int, process: str, message: str) -> None:
    added = database.execute(
        "INSERT INTO logs (at, priority, process, message) VALUES (?, ?, ?, ?)",
        (at, priority, process, message),
    )
    database.execute("DELETE FROM logs WHERE id <= ? - ?", (added.lastrowid, MAX_LINES))
