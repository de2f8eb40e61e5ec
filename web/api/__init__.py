"""The public API under /api/v1, one module for each resource."""

from web.api import alarms, config, logs, shots

__all__ = ["alarms", "config", "logs", "shots"]
