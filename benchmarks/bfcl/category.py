"""What all categories share: the pinned wheel, its files, and its way of describing functions."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from green_agent import Benchmark, Pin, Section, Task, ToolSchema, Wheel

Json = dict[str, Any]
TaskT = TypeVar("TaskT", bound=Task)

RELEASE = "2026.3.23"
WHEEL = Wheel(
    "bfcl",
    f"bfcl_eval-{RELEASE}-py3-none-any.whl",
    Pin(1_925_664, "3bb6dfa5f0c68ad403c9ec50b00db2bb3b4cc9b38ab1ff33f48fe30d853d3a0a"),
)
_JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


class Category(Benchmark[TaskT]):
    version = f"1+{RELEASE}"
    data = (WHEEL,)
    defaults = {"max_steps": 20}

    def __init__(self, section: Section) -> None:
        self.section, self.category = section, section.part
        self.name = f"bfcl/{self.category}"
        self.description = f"BFCL, section {section.name.replace('_', '-')}."

    def lines(self, folder: str = "") -> list[str]:
        return read_lines(f"{folder}BFCL_v4_{self.category}.json")


def read_lines(path: str) -> list[str]:
    """Its `.json` files are JSON Lines."""
    return WHEEL.read(f"bfcl_eval/data/{path}").strip().split("\n")


def tool_schema(function: Json, language: str = "Python") -> ToolSchema:
    parameters = _as_json_schema(function["parameters"]) if language == "Python" else _as_source(function, language)
    description = f"{function['description']} (A {language} function.)"
    return {
        "type": "function",
        "function": {"name": function["name"], "description": description, "parameters": parameters},
    }


def _as_json_schema(schema: Json) -> Json:
    converted = dict(schema)
    if "type" in schema:
        converted["type"] = _JSON_TYPES.get(schema["type"], schema["type"])
    if "items" in schema:
        converted["items"] = _as_json_schema(schema["items"])
    if "properties" in schema:
        converted["properties"] = {name: _as_json_schema(part) for name, part in schema["properties"].items()}
    return converted


def _as_source(function: Json, language: str) -> Json:
    def described(schema: Mapping[str, Any]) -> Json:
        kind = schema["type"] + (f" of {schema['items']['type']}" if "items" in schema else "")
        entries = f" Its entries: {json.dumps(schema['properties'])}" if "properties" in schema else ""
        note = f" Send it as a string of {language} source code; its type is {kind}.{entries}"
        if schema["type"] in ("String", "any"):  # The checker would keep a literal's quotation marks.
            note = f" Its type is {kind}. Send the plain value, or a variable's name, with no quotation marks inside."
        kept = {key: value for key, value in schema.items() if key not in ("items", "properties")}
        return kept | {"type": "string", "description": schema["description"] + note}

    properties = {name: described(schema) for name, schema in function["parameters"]["properties"].items()}
    return {"type": "object", "properties": properties, "required": function["parameters"]["required"]}
