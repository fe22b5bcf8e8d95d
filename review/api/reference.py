"""The API reference: the OpenAPI document as a page."""

import json
import re
from collections import defaultdict
from typing import Any, NamedTuple

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe

from review.api.routes import api
from review.operations.inputs import Paged, without_null

ROOT = "/api/v1/projects/{slug}/"

Schema = dict[str, Any]


class SchemaMember(NamedTuple):
    name: str
    type: SafeString
    required: bool
    description: SafeString


class Route(NamedTuple):
    anchor: str
    method: str
    path: str
    description: SafeString
    # Members by where they go: the query, a JSON body or a form.
    takes: dict[str, list[SchemaMember]]
    gives: list[tuple[int, SafeString]]


@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    document = api.get_openapi_schema()
    components = document["components"]
    sections = defaultdict(list)
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            route = _route(method, path, operation, components["schemas"])
            sections[operation["tags"][0]].append(route)
    context = {
        "about": document["info"]["description"],
        "root": settings.CORRIGENDA_URL + ROOT,
        "sections": dict(sections),
        "errors": components["responses"],
        "shapes": [
            (name, _prose(schema), _members(schema, marking_required=name.startswith("New")))
            for name, schema in sorted(components["schemas"].items())
            if name == "Problem" or _is_linked(name, document)
        ],
    }
    return render(request, "api/reference.html", context)


def _is_linked(name: str, document: Schema) -> bool:
    """A request's own body is shown with its route, and not again among the shapes."""
    replies = [op["responses"] for methods in document["paths"].values() for op in methods.values()]
    return f'/schemas/{name}"' in json.dumps([replies, document["components"]["schemas"]])


def _route(method: str, path: str, operation: Schema, shapes: dict[str, Schema]) -> Route:
    takes = {}
    if query := [p for p in operation["parameters"] if p["in"] == "query"]:
        query.sort(key=lambda parameter: parameter["name"] in Paged.model_fields)
        takes["Query"] = [_member(p["name"], p["schema"], p["required"]) for p in query]
    for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
        takes[f"Body, as {media_type}"] = _members(
            shapes.get(_name(body["schema"]), body["schema"])
        )
    gives = [
        (status, _type(body["schema"]) if media_type.endswith("json") else escape(media_type))
        for status, response in operation["responses"].items()
        for media_type, body in response.get("content", {}).items()
    ]
    return Route(
        operation["operationId"],
        method.upper(),
        path.removeprefix(ROOT),
        _prose(operation),
        takes,
        gives,
    )


def _members(schema: Schema, *, marking_required: bool = True) -> list[SchemaMember]:
    required = schema.get("required", []) if marking_required else []
    return [
        _member(name, without_null(member) if marking_required else member, name in required)
        for name, member in schema["properties"].items()
    ]


def _member(name: str, schema: Schema, required: bool) -> SchemaMember:
    described = _type(schema)
    if schema.get("default") not in (None, "", []):
        described = format_html("{}; by default {}", described, json.dumps(schema["default"]))
    return SchemaMember(name, described, required, _prose(schema))


def _type(schema: Schema) -> SafeString:
    if name := _name(schema):
        return format_html('<a href="#{0}">{0}</a>', name)
    if "anyOf" in schema:
        return format_html_join(" or ", "{}", ([_type(option)] for option in schema["anyOf"]))
    if "allOf" in schema:  # how a named schema is given a default
        return _type(schema["allOf"][0])
    if "enum" in schema:
        return format_html_join(" | ", "<code>{}</code>", ([value] for value in schema["enum"]))
    if "items" in schema:
        return format_html("list of {}", _type(schema["items"]))
    return escape(schema.get("format") or schema["type"])


def _name(schema: Schema) -> str:
    return str(schema.get("$ref", "")).rpartition("/")[2]


def _prose(schema: Schema) -> SafeString:
    text = re.sub("`(.+?)`", r"<code>\1</code>", escape(schema.get("description", "")))
    return mark_safe("".join(f"<p>{part}</p>" for part in text.split("\n\n") if part))
