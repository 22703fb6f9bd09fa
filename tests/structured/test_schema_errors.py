"""A refusal has a code, and names the keyword and its place."""

import orjson
import pytest

from nextword.errors import NextwordError
from nextword.structured import check_schema


def field(**schema):
    return {"properties": {"a": schema}, "required": ["a"]}


def nested(levels):
    schema = {}
    for _ in range(levels):
        schema = {"items": schema}
    return schema


def doubling(keyword, last):
    """Forty definitions, each of which refers to the next one twice."""
    chain = {str(i): {keyword: [{"$ref": f"#/$defs/{i + 1}"}] * 2} for i in range(40)}
    return {"$defs": chain | {"40": last}, "$ref": "#/$defs/0"}


A = "at #/properties/a"
REFUSALS = {
    "unsatisfiable_schema": [
        (False, "'false' at #"),
        (field(type="integer", minimum=3, maximum=2), f"'minimum' {A}"),
        (field(type="integer", minimum=2**64), f"'minimum' {A}"),
        (field(minimum=1, maximum=6, multipleOf=7), f"'multipleOf' {A}"),
        (field(minLength=3, maxLength=2), f"'minLength' {A}"),
        (field(pattern="^abc$", maxLength=2), f"'pattern' {A}"),
        (field(format="uuid", maxLength=5), f"'format' {A}"),
        (field(enum=[]), f"'enum' {A}"),
        (field(const=2**70), f"'const' {A}"),
        (field(const=orjson.loads(str(2**70 + 1))), f"'const' {A}"),
        (field(enum=[{"n": [orjson.loads(str(-(2**63) - 1))]}]), f"'enum' {A}"),
        (field(items={"type": "boolean"}, minItems=3, uniqueItems=True), f"'uniqueItems' {A}"),
        (field(oneOf=[{"type": "null"}, {"type": "null"}]), f"'oneOf' {A}"),
        (field(type="null", allOf=[{"type": "string"}]), f"'type' {A}"),
        (field(minProperties=1, additionalProperties=False), f"'minProperties' {A}"),
        ({"type": "null", "not": {"type": "null"}}, "'not' at #"),
        ({"required": ["a"], "additionalProperties": False}, "'required' at #"),
        (field(**{"$ref": "#"}), f"'$ref' {A}"),
    ],
    "invalid_schema": [
        (None, "The schema must be an object"),
        ({"minimum": float("nan")}, "not JSON"),
        (field(type="text"), f"'type' {A}"),
        (field(minItems="3"), f"'minItems' {A}"),
        (field(multipleOf=0), f"'multipleOf' {A}"),
        ({"properties": {"a": 3}}, f"'properties' {A}"),
        (field(**{"$ref": "#/$defs/missing"}), f"'$ref' {A}"),
    ],
    "unsupported_schema": [
        (field(**{"$ref": "https://example.com/schema.json"}), "never fetched"),
        (field(**{"$ref": "#anchor"}), f"'$ref' {A}"),
        (field(**{"$id": "inner", "$ref": "#"}), f"'$ref' {A}"),
        (field(unevaluatedProperties=False), f"'unevaluatedProperties' {A}"),
        (field(pattern="("), f"'pattern' {A}"),
    ],
    "schema_too_complex": [
        ({"$ref": "#"}, "'$ref' at #"),
        (nested(100), "levels deep"),
        (nested(5000), "levels deep"),
        ({"title": "x" * 300_000}, "characters long"),
        ({"allOf": [True] * 6000}, "subschemas"),
        (field(minItems=10**9), f"'minItems' {A}"),
        (field(minLength=10**9), f"'minLength' {A}"),
        ({"minItems": 10, "items": {"minLength": 50_000}}, "'minLength' at #/items"),
        (field(pattern="((a{999}){999}){999}"), f"'pattern' {A}"),
        (field(pattern="^(a|aa)+$", const="a" * 80 + "!"), "too long to match"),
        (doubling("allOf", {}), "more work"),
        (doubling("anyOf", False), "more work"),
    ],
}
CASES = [(code, *case) for code, cases in REFUSALS.items() for case in cases]


@pytest.mark.parametrize(("code", "schema", "words"), CASES, ids=range(len(CASES)))
def test_the_refusal_says_why(build, code, schema, words):
    with pytest.raises(NextwordError) as caught:
        build(schema)
    error = caught.value
    assert (error.code, error.param, error.status) == (code, "response_format", 400)
    assert words in error.message


@pytest.mark.parametrize(("code", "schema", "words"), CASES, ids=range(len(CASES)))
def test_the_quick_check_refuses_invalid_schemas_alone(code, schema, words):
    for param in ("tools[0]", "tools[1]"):  # the second answer comes from the cache
        if code != "invalid_schema":
            assert check_schema(schema, param) is None
            continue
        with pytest.raises(NextwordError) as caught:
            check_schema(schema, param)
        assert (caught.value.code, caught.value.param) == (code, param)
        assert words in caught.value.message
