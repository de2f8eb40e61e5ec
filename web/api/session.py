"""Logging in and out, and changing one's own password."""

from typing import Any

from flask import Response, jsonify, request
from pydantic import Field
from werkzeug.exceptions import Forbidden, Unauthorized

from appliance.access import logins, users, vault
from web import guard
from web.box import box
from web.replies import Session
from web.routing import Input, audit_detail, route


class Credentials(Input):
    user: str = Field(max_length=64)
    password: str = Field(max_length=users.MAX_PASSWORD_CHARACTERS)


class PasswordChange(Input):
    current: str = Field("", max_length=users.MAX_PASSWORD_CHARACTERS, description="Unless none is set yet.")
    new: str


@route("POST", "/session", Session, access="anyone", audited=False)
def log_in(body: Credentials) -> Response:
    """Log in."""
    if not _password_matches(body.user, body.password):
        known = body.user in vault.read(box().data_dir).users  # an unknown name may be a mistyped password
        guard.note_in_audit_log(body.user if known else "unknown user", "Fail to log in")
        raise Unauthorized("wrong name or password; `feedscope password` on the box sets a new one")
    guard.note_in_audit_log(body.user, "Log in", "with a password")
    role = vault.read(box().data_dir).users[body.user].role
    caller = guard.Caller(body.user, role, logins.log_in(box().data_dir, body.user))
    return guard.set_cookie(jsonify(_describe(caller)), caller.login)


@route("GET", "/session", Session)
def get_session() -> Any:
    """Get who is logged in."""
    return _describe(guard.caller())


@route("DELETE", "/session", access="viewer")
def log_out() -> Response:
    """Log out."""
    logins.log_out(box().data_dir, guard.caller().login or "")
    audit_detail("")
    return guard.set_cookie(Response(status=204), None)


@route("PUT", "/session/password", access="viewer")
def change_password(body: PasswordChange) -> None:
    """Change own password.

    It ends the user's other logins.
    """
    caller, data_dir = guard.caller(), box().data_dir
    if caller.login is None:
        raise Forbidden("a token has no password; log in as a user")
    if users.has_password(data_dir, caller.name) and not _password_matches(caller.name, body.current):
        raise Forbidden("the current password is wrong; `feedscope password` on the box sets a new one")
    users.set_user(data_dir, caller.name, body.new, own_login=caller.login)
    audit_detail("")


def _password_matches(user: str, password: str) -> bool:
    address, data_dir = request.remote_addr or "", box().data_dir
    return box().throttle.attempt(address, lambda: users.password_matches(data_dir, user, password))


def _describe(caller: guard.Caller) -> dict[str, Any]:
    has_password = users.has_password(box().data_dir, caller.name)
    return {
        "user": caller.name,
        "role": caller.role,
        "has_password": has_password,
        "csrf_token": caller.csrf_token,
    }
