"""The API's OpenAPI description, made from the same declarations as its routes."""

import inspect
import re
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from web.replies import Overlay, Problem
from web.routing import PREFIX, ROUTES, Route, route

REFERENCE = "#/components/schemas/{model}"
PLACEHOLDER = re.compile(r"<(int:)?(\w+)>")


@route("GET", "/openapi.json", dict[str, Any])
def get_openapi() -> Any:
    """Get this description."""
    schemas: dict[str, Any] = {}
    paths: dict[str, Any] = {}
    _json(Overlay, schemas)  # it travels inside multipart replies, which name it only in words
    for declared in ROUTES:
        path = PLACEHOLDER.sub(r"{\2}", declared.path)
        paths.setdefault(path, {})[declared.method.lower()] = _operation(declared, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "feedscope", "version": version("feedscope")},
        "servers": [{"url": PREFIX}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(declared: Route, schemas: dict[str, Any]) -> dict[str, Any]:
    reply = declared.reply
    success: dict[str, Any] = {"204": {"description": "Done."}}
    if reply is not None:
        content = {reply: {}} if isinstance(reply, str) else _json(reply, schemas)
        success = {"200": {"description": "The result.", "content": content}}
    operation = {
        "operationId": declared.view.__name__,
        "tags": [declared.view.__module__.rpartition(".")[2]],
        "summary": declared.summary,
        "description": inspect.cleandoc(declared.view.__doc__ or ""),
        "x-role": declared.access,
        "parameters": _parameters(declared),
        "responses": success | {"default": {"description": "Refused.", "content": _json(Problem, schemas)}},
    }
    if body := declared.model("body"):
        operation["requestBody"] = {"required": True, "content": _json(body, schemas)}
    elif declared.upload:
        operation["requestBody"] = {"required": True, "content": {declared.upload: {}}}
    if declared.access == "anyone":
        operation["security"] = []
    return operation


def _parameters(declared: Route) -> list[dict[str, Any]]:
    in_path = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "integer" if number else "string"}}
        for number, name in PLACEHOLDER.findall(declared.path)
    ]
    query = declared.model("query")
    fields = query.model_json_schema() if query else {}
    return in_path + [
        {
            "name": name,
            "in": "query",
            "required": name in fields.get("required", ()),
            "explode": False,
            "schema": schema,
        }
        for name, schema in fields.get("properties", {}).items()
    ]


def _json(shape: Any, schemas: dict[str, Any]) -> dict[str, Any]:
    """Adds the named schemas that it needs to `schemas`."""
    listed = TypeAdapter(list[shape]).json_schema(ref_template=REFERENCE)  # an item is always a reference
    schemas.update(listed.get("$defs", {}))
    return {"application/json": {"schema": listed["items"]}}
