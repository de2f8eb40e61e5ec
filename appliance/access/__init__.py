"""Who may use the dashboard and the API: users, logins, API tokens, and the TLS certificate."""

from appliance.access.logins import login_link

__all__ = ["login_link"]
