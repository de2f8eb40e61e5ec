"""How far each receiver has got through the queue of notices."""

import json
from collections.abc import Collection
from typing import Any

from appliance.store import alarms, documents
from appliance.store.database import Database

KIND = "receivers"
FRESH = {"after": 0, "joined": 0, "lost": 0, "error": None}


def enrol(database: Database, names: Collection[str]) -> None:
    """Forget receivers that are gone, and note where the new ones join."""
    known = states(database)
    for name in known.keys() - set(names):
        database.execute("DELETE FROM documents WHERE kind = ? AND name = ?", (KIND, name))
    for name in set(names) - known.keys():
        documents.put(database, KIND, name, FRESH | {"joined": _newest(database)})


def next_notice(database: Database, name: str) -> dict[str, Any] | None:
    """From before it joined, a receiver hears only of alarms that still stand."""
    state = documents.get(database, KIND, name, FRESH)
    row = database.execute(
        """SELECT id FROM notices WHERE id > ? AND (id > ? OR json_extract(body, '$.alarm.id') IN
           (SELECT id FROM alarms WHERE cleared_at IS NULL)) ORDER BY id LIMIT 1""",
        (state["after"], state["joined"]),
    ).fetchone()
    if row:
        return alarms.notices_after(database, row["id"] - 1, 1)[0]
    if state["after"] < state["joined"]:
        documents.put(database, KIND, name, state | {"after": state["joined"]})
    return None


def advance(database: Database, name: str, notice_id: int) -> int:
    """Move past a notice. Returns how many before it had dropped out of the full queue."""
    if notice_id > _newest(database):  # it came from a database that has since been set aside
        return 0
    state = documents.get(database, KIND, name, FRESH)
    lost = max(0, notice_id - 1 - max(state["after"], state["joined"]))
    documents.put(database, KIND, name, state | {"after": notice_id, "lost": state["lost"] + lost})
    return lost


def note_error(database: Database, name: str, error: str | None) -> None:
    documents.put(database, KIND, name, documents.get(database, KIND, name, FRESH) | {"error": error})


def states(database: Database) -> dict[str, dict[str, Any]]:
    """By receiver: its last `error`, and how many notices are `waiting` or were `lost`."""
    newest, found = _newest(database), {}
    for name, body in database.execute("SELECT name, body FROM documents WHERE kind = ?", (KIND,)):
        state = json.loads(body)
        behind = newest - max(state["after"], state["joined"])
        waiting = min(behind, alarms.MAX_NOTICES)
        found[name] = {"error": state["error"], "waiting": waiting, "lost": state["lost"] + behind - waiting}
    return found


def _newest(database: Database) -> int:
    return database.execute("SELECT max(id) FROM notices").fetchone()[0] or 0
