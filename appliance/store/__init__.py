"""The SQLite database of shots, spans, alarms and logs."""
