"""The routes outside /api/v1: the page itself, the login link and the health check."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, current_app, jsonify, redirect, request

from appliance.access import logins
from web import guard
from web.box import box

HEALTH_KEYS = ("name", "state", "frames", "dropped", "pitch")

blueprint = Blueprint("pages", __name__)


def open_to_anyone(view: Callable[[], Any]) -> Callable[[], Any]:
    view.access = "anyone"  # type: ignore[attr-defined]
    return view


@blueprint.get("/")
@open_to_anyone
def page() -> Any:
    """An empty shell: everything that it shows comes from the API."""
    return current_app.send_static_file("index.html")


@blueprint.get("/login")
@open_to_anyone
def follow_link() -> Any:
    response = current_app.make_response(redirect("/", 303))
    if request.method == "HEAD" or "link" not in request.args:  # a link checker must not use it up
        return response
    user = logins.redeem_link(box().data_dir, request.args["link"])
    if user is None:
        return response if guard.identify() else redirect("/#/link-used", 303)
    guard.note_in_audit_log(user, "Log in", "with a link")
    return guard.set_cookie(response, logins.log_in(box().data_dir, user))


@blueprint.get("/healthz")
@open_to_anyone
def health() -> Any:
    channels = [feed.describe() for feed in box().feeds.values()]
    shown = [{key: channel[key] for key in HEALTH_KEYS} for channel in channels]
    return jsonify(channels=shown), 200 if box().healthy(channels) else 503
