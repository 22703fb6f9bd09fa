"""Reading the functions that a request declares, and Gemini's own kind of schema."""

import re
from contextlib import suppress

import orjson

from nextword.api.gemini.provider import invalid, message, repeated, snake_case, unknown_name
from nextword.api.http.validation import expect, field, one_of
from nextword.engine.request import Tool, ToolChoice
from nextword.errors import NextwordError
from nextword.json_schema import subschemas
from nextword.json_text import Json

NAME = re.compile(r"[a-zA-Z_][\w.:-]{0,127}", re.ASCII)
MODES = {"MODE_UNSPECIFIED": "auto", "AUTO": "auto", "VALIDATED": "auto", "NONE": "none"}
MODES["ANY"] = "required"
NOTED_FORMAT = re.compile(r"\AFormat: ([a-z0-9-]+)\Z| \(format: ([a-z0-9-]+)\)\Z")
COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")
KEYWORDS = {
    snake_case(keyword): keyword
    for keyword in (*COUNTS, "description", "enum", "required", "minimum", "maximum", "pattern")
}
# JSON Schema has these. Gemini takes them only in the fields whose names end in JsonSchema.
UNKNOWN_KEYWORDS = {
    *("$schema", "$ref", "$defs", "additional_properties", "const", "examples"),
    *("exclusive_minimum", "exclusive_maximum", "pattern_properties", "property_names"),
}


def parse_tools(value: object) -> list[Tool]:
    """Gemini's own tools, such as `googleSearch`, are accepted and never used."""
    tools: dict[str, Tool] = {}
    for tool, place in repeated(value, "tools"):
        if "function" in tool:  # OpenAI's shape
            raise unknown_name("function", place)
        declared = tool.get("function_declarations", [])
        for function, path in repeated(declared, f"{place}.function_declarations"):
            name = field(function, "name", str, path)
            if not NAME.fullmatch(name):
                raise invalid(
                    f"{path}.name",
                    "Invalid function name. Must start with a letter or an underscore. Must be "
                    "alphameric (a-z, A-Z, 0-9), underscores (_), dots (.), colons (:), or "
                    "dashes (-), with a maximum length of 128.",
                )
            if name in tools:
                raise NextwordError(f"Duplicate function declaration found: {name}")
            schema = field(function, "parameters_json_schema", dict, path, required=False)
            restore_formats(schema)
            if "parameters" in function:
                schema = json_schema(function["parameters"], f"{path}.parameters")
            description = field(function, "description", str, path, required=False)
            tools[name] = Tool.of(name, schema, description or "")
    return list(tools.values())


def parse_tool_choice(value: object) -> ToolChoice:
    path = "tool_config.function_calling_config"
    config = message(message(value, "tool_config").get("function_calling_config", {}), path)
    mode = one_of({"mode": str(config.get("mode", "AUTO")).upper()}, "mode", list(MODES), path)
    names = field(config, "allowed_function_names", list, path, required=False) or ()
    allowed = [expect(name, str, f"{path}.allowed_function_names") for name in names]
    return ToolChoice(MODES[mode], allowed or None)


def json_schema(value: object, path: str) -> Json:
    """Gemini's `Schema` is OpenAPI's, as in {"type": "STRING", "nullable": true}."""
    given = message(value, path)
    if not UNKNOWN_KEYWORDS.isdisjoint(given):
        names = expect(value, dict, path)
        raise unknown_name(next(n for n in names if snake_case(n[:60]) in UNKNOWN_KEYWORDS), path)
    if isinstance(given.get("type"), list):
        raise unknown_name("type", path, "Proto field is not repeating, cannot start list.")
    kind = (field(given, "type", str, path, required=False) or "type_unspecified").lower()
    schema = {KEYWORDS[name]: each for name, each in given.items() if name in KEYWORDS}
    if kind != "type_unspecified":
        schema["type"] = kind
    if given.get("format", "enum") != "enum":
        schema["format"] = given["format"]
    # Counts may be sent as strings, and the numbers in an enum must be.
    schema |= {keyword: _unquoted(schema[keyword]) for keyword in COUNTS if keyword in schema}
    if kind in ("integer", "number", "boolean") and "enum" in schema:
        schema["enum"] = list(map(_unquoted, field(given, "enum", list, path)))
    if "items" in given:
        schema["items"] = json_schema(given["items"], f"{path}.items")
    elif kind == "array":
        raise invalid(f"{path}.items", "missing field.")
    if properties := field(given, "properties", dict, path, required=False):
        schema["properties"] = {
            name: json_schema(each, f"{path}.properties[{index}].value")
            for index, (name, each) in enumerate(properties.items())
        }
    if options := field(given, "any_of", list, path, required=False):
        places = enumerate(options)
        schema["anyOf"] = [json_schema(each, f"{path}.any_of[{at}]") for at, each in places]
    return {"anyOf": [schema, {"type": "null"}]} if given.get("nullable") else schema


def restore_formats(schema: object) -> None:
    """pydantic-ai moves a string's `format` into its description, which most models here ignore."""
    for _, each in list(subschemas(schema)):
        if each.get("type") == "string" and (
            noted := NOTED_FORMAT.search(str(each.get("description")))
        ):
            each.setdefault("format", noted[1] or noted[2])


def _unquoted(value: object) -> object:
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(value) if isinstance(value, str) else value
    return value
