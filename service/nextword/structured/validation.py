"""Checking a value that somebody else wrote against a caller's JSON Schema."""

from nextword.structured.budget import Budget, BuildError
from nextword.structured.checker import _CHECKER
from nextword.structured.reader import read_schema, schema_text


def check_value(value: object, schema: object) -> str | None:
    """Why `schema` rejects `value`. None if it does not, or if we cannot follow the schema."""
    try:
        with Budget():
            for error in _CHECKER.descend(value, read_schema(schema_text(schema))):
                return f"{error.json_path}: {error.message[:200]}"
    except BuildError:
        pass
    return None
