"""Values are valid by an untouched validator, plausible and repeatable."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextword.errors import NextwordError

DRAFT_4 = {"$schema": "http://json-schema.org/draft-04/schema#"}
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
INTEGER, STRING = {"type": "integer"}, {"type": "string"}
RECORD = {
    "type": "object",
    "properties": {
        "title": STRING,
        "count": INTEGER,
        "tags": {"type": "array", "items": {"enum": ["a", "b", "c"]}, "uniqueItems": True},
        "code": {"type": ["string", "null"], "pattern": r"^[^\W_]{4}$"},
    },
    "required": ["tags", "title"],
}
SCHEMAS = [
    True,
    {},
    RECORD,
    {**DRAFT_7, "type": "array", "items": [INTEGER, STRING], "minItems": 3},
    {**DRAFT_7, "type": "array", "items": [INTEGER], "additionalItems": False},
    {**DRAFT_7, "anyOf": [{"not": {}}, STRING]},
    {**DRAFT_7, "required": ["a"], "dependencies": {"a": ["b"], "b": {"required": ["c"]}}},
    {**DRAFT_4, "type": "integer", "minimum": 1, "exclusiveMinimum": True, "maximum": 2},
    {"properties": {"next": {"$ref": "#"}, "never": False}},
    {"properties": {"a": INTEGER, "b": {"$ref": "#/properties/a"}}, "required": ["b"]},
    {"definitions": {"a/b~ c": INTEGER}, "$ref": "#/definitions/a~1b~0%20c", "minimum": 500},
    {"type": ["object", "null"], "properties": {"a": {"$ref": "#"}}, "required": ["a"]},
    {"allOf": [{"multipleOf": 6}, {"multipleOf": 10}, INTEGER], "exclusiveMinimum": 0},
    {"allOf": [RECORD, {"properties": {"count": {"minimum": 200}}, "required": ["count"]}]},
    {"allOf": [{"pattern": "^ab"}, {"pattern": "yz$"}], "type": "string", "minLength": 12},
    {"oneOf": [INTEGER, {"type": "number"}]},
    {"properties": {"a": INTEGER, "b": STRING}, "oneOf": [{"required": [n]} for n in "ab"]},
    {"type": "integer", "not": {"minimum": 0}},
    {"not": STRING},
    {"type": "integer", "if": {"minimum": 50}, "then": {"multipleOf": 10}, "else": {"const": 3}},
    {"type": "integer", "minimum": 2**64 - 1},
    {"type": "number", "exclusiveMinimum": 1e300},
    {"type": "number", "multipleOf": 0.01, "maximum": -5},
    {"type": "string", "enum": [1, "a", "bb"], "minLength": 2},
    {"type": "string", "maxLength": 0},
    {"items": INTEGER, "contains": {"const": 777}, "minContains": 2, "maxContains": 2},
    {"prefixItems": [STRING], "contains": INTEGER},
    {"patternProperties": {"^x-": INTEGER}, "additionalProperties": False, "minProperties": 4},
    {**RECORD, "maxProperties": 2},
    {"pattern": r"^(?!^[-+.]*$)[+-]?0*(?:\d{0,2}|(?=[\d.]{1,5}0*$)\d{0,2}\.\d{0,2}0*$)"},
    {"pattern": r"^(?=.*[A-Z])(?=.*\d)(?=.*[!@#]).{8,}$"},
    {"pattern": r"^(cat|dog)-\1\s[^a-zA-Z0-9]$"},
    {"pattern": "^[a-z]+$", "minLength": 200, "maxLength": 200},
    {"pattern": r"@school\.example$", "format": "email"},
]


@pytest.mark.parametrize("schema", SCHEMAS, ids=range(len(SCHEMAS)))
def test_the_value_is_valid(build, schema):
    validator = jsonschema.validators.validator_for(schema)(schema)
    for seed in [*range(15), 2**64 - 1]:
        validator.validate(build(schema, seed))


@pytest.mark.parametrize("name", ["date", "email", "idn-hostname", "ipv4", "ipv6", "regex", "uuid"])
def test_formats_pass_a_format_checker(build, name):
    jsonschema.FormatChecker().check(build({"type": "string", "format": name}), name)


@pytest.mark.parametrize(
    "schema",
    [
        {"multipleOf": 0.1, "minimum": 0.25, "maximum": 0.35},
        {"multipleOf": 0.1, "enum": [0.25, 0.3]},
        {"multipleOf": 0.3, "not": {"multipleOf": 0.2}, "minimum": 0.1, "maximum": 0.7},
    ],
)
def test_multiples_are_worked_out_in_decimal(build, schema):
    assert {build(schema, seed) for seed in range(10)} == {0.3}


def test_strings_come_from_the_model_and_are_cut_between_words(build):
    assert build(STRING, sentences=["one two three"]) == "one two three"
    assert build({"maxLength": 9}, sentences=["one two three"]) == "one two"
    assert build({"minLength": 5}, sentences=["one", "two"]) == "one two"


def test_values_look_plausible(build):
    values = [build(RECORD, seed) for seed in range(50)]
    counts = [value["count"] for value in values if "count" in value]
    assert 35 < len(counts) < 50
    assert all(0 < count < 100 for count in counts)
    assert {len(value["tags"]) for value in values} == {1, 2, 3}
    for value in values:
        assert list(value) == [name for name in RECORD["properties"] if name in value]


def test_threads_get_the_same_values(build):
    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda seed: build(RECORD, seed), range(100)))
    assert values == [build(RECORD, seed) for seed in range(100)]


def test_processes_get_the_same_values():
    program = (
        "from nextword.structured import build_json\n"
        f"print([build_json(schema, 5, lambda: 'a cat', 'p') for schema in {SCHEMAS!r}])"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": hash_seed}
        )
        for hash_seed in "12"
    )
    assert first == second


def _nested(schemas):
    lists = st.lists(schemas, min_size=1, max_size=3)
    parts = [
        *(st.tuples(st.just(k), schemas) for k in ("items", "not", "contains", "if", "then")),
        *(st.tuples(st.just(k), schemas) for k in ("additionalProperties", "propertyNames")),
        *(st.tuples(st.just(k), lists) for k in ("allOf", "anyOf", "oneOf", "prefixItems")),
        *(
            st.tuples(st.just(k), st.dictionaries(st.sampled_from("ab"), schemas))
            for k in ("properties", "patternProperties")
        ),
    ]
    return st.lists(st.one_of(parts) | PLAIN_KEYWORDS, max_size=4).map(dict)


PLAIN_KEYWORDS = st.sampled_from(
    [("type", kind) for kind in ("object", "array", "string", "integer", "number", "null")]
    + [(end + what, 2) for end in ("min", "max") for what in ("Items", "Length", "Properties")]
    + [("minimum", 2.5), ("exclusiveMaximum", 4), ("multipleOf", 0.3), ("uniqueItems", True)]
    + [("required", ["a"]), ("enum", [1, "a", [1]]), ("pattern", "^a+b?$")]
)
LEAVES = st.booleans() | st.lists(PLAIN_KEYWORDS, max_size=3).map(dict)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(schema=st.recursive(LEAVES, _nested, max_leaves=6), seed=st.integers(0, 2**64 - 1))
def test_any_mix_of_keywords_is_met_or_refused(build, schema, seed):
    try:
        value = build(schema, seed)
    except NextwordError as error:
        assert error.code in ("unsatisfiable_schema", "schema_too_complex")
    else:
        jsonschema.Draft202012Validator(schema).validate(value)
