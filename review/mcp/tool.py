"""One tool: its schemas, and its call from arguments to a result or a refusal."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mcp import types

from memory.permissions import Caller
from review.mcp.arguments import understood
from review.operations import problems
from review.operations.inputs import Input, without_null
from review.operations.replies import Problem, Reply

# What the model should do about each kind of refusal, by its code or else by its status.
ADVICE: dict[str | int, str] = {
    "already_current": "There is nothing to add. To change that entry, propose to `replace` it.",
    "retired": "Use `get_entry` to see what is said now, and work from that.",
    "decided": "Use `list_proposals` to see what became of it.",
    "integrity": "Do not rely on it, and tell the user.",
    "unchanged": "If the source still agrees, use `check_source` with `matches`.",
    "archived": "Do not try again: tell the user. Reading still works.",
    403: "Do not try again: ask the user.",
    404: "Use an id that `recall` or `list_proposals` gave you.",
    409: "Use `recall` to see the record as it is now.",
    413: "Send less.",
    422: "Correct the arguments and call again.",
}


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    description: str
    takes: type[Input]
    gives: type[Reply]
    run: Callable[[Caller, Any], Reply]
    # From the reply and the input, the version that the model reads.
    tell: Callable[[Any, Any], str]
    read_only: bool = False
    idempotent: bool = True
    destructive: bool = False

    @functools.cached_property
    def input_schema(self) -> dict[str, Any]:
        return _plain(self.takes.model_json_schema(), optional_is_absent=True)

    def describe(self, *, structured: bool = True) -> types.Tool:
        gives = _plain(self.gives.model_json_schema(mode="serialization")) if structured else None
        return types.Tool(
            name=self.name,
            title=self.title,
            description=self.description,
            input_schema=self.input_schema,
            output_schema=gives,
            annotations=types.ToolAnnotations(
                read_only_hint=self.read_only,
                destructive_hint=self.destructive,
                idempotent_hint=self.idempotent,
                open_world_hint=False,
            ),
        )

    def call(
        self, caller: Caller, arguments: dict[str, Any], *, structured: bool = True
    ) -> types.CallToolResult:
        try:
            asked = understood(self.takes, self.input_schema, arguments)
            reply = self.run(caller, asked)
        except Exception as error:
            words = _refusal(problems.problem_of(error), error)
            return types.CallToolResult(content=[types.TextContent(text=words)], is_error=True)
        return types.CallToolResult(
            content=[types.TextContent(text=self.tell(reply, asked))],
            structured_content=reply.model_dump(mode="json") if structured else None,
        )


def _refusal(found: Problem, error: Exception) -> str:
    wait = problems.headers_for(found, error).get("Retry-After")
    advice = ADVICE.get(found.code) or ADVICE.get(found.status, "Tell the user.")
    unnamed = [f"`{field}`" for field in found.errors if f"`{field}" not in found.detail]
    cause = ", ".join([found.code, *unnamed])
    return f"Refused ({cause}): {found.detail} " + (f"Wait {wait} seconds." if wait else advice)


def _plain(schema: dict[str, Any], *, optional_is_absent: bool = False) -> dict[str, Any]:
    """Without references or titles: many clients follow no `$ref`, and models pay by the word."""
    definitions = schema.pop("$defs", {})

    def plain(node: dict[str, Any]) -> dict[str, Any]:
        node = without_null(node) if optional_is_absent else node
        node = definitions.get(node.get("$ref", "").rpartition("/")[2], {}) | node
        node = {key: value for key, value in node.items() if key not in ("$ref", "title")}
        if "properties" in node:
            node["properties"] = {name: plain(sub) for name, sub in node["properties"].items()}
        if "items" in node:
            node["items"] = plain(node["items"])
        if "anyOf" in node:
            node["anyOf"] = [plain(option) for option in node["anyOf"]]
        return node

    return plain(schema)
