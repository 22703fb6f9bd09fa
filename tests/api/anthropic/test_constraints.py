"""Bounds that a client has moved into a description."""

import pytest

from nextword.api.anthropic.constraints import restore_constraints


@pytest.mark.parametrize(
    ("description", "restored"),
    [
        ("Nights.\n\n{default: 3, maximum: 14, minimum: -1.5}", {"maximum": 14, "minimum": -1.5}),
        ("{uniqueItems: True, minItems: 2}", {"uniqueItems": True, "minItems": 2}),
        ("{pattern: ^[a-z]{2,3}$, maxLength: 3}", {"pattern": "^[a-z]{2,3}$", "maxLength": 3}),
        ('{pattern: "^\\\\d+$"}', {"pattern": r"^\d+$"}),
        (
            "Nights Note: minimum value: 1, must be a multiple of 2.",
            {"minimum": 1, "multipleOf": 2},
        ),
        (
            "Note: maximum number of items: 4, all array items must be unique.",
            {"maxItems": 4, "uniqueItems": True},
        ),
        ("A code\nmin length: 2; pattern: ^a.$.", {"minLength": 2, "pattern": "^a.$"}),
        ("exclusive maximum: 5; format: cuid.", {"exclusiveMaximum": 5, "format": "cuid"}),
        ("The maximum: as many as you like.", {}),
        ("maximum: lots; minimum: true.", {}),
        ("{}", {}),
        ("Pattern: stripes, dots or plain.", {}),
        ("pattern: stripes, dots or plain.", {}),
        ("Which files to read, pattern: *.py.", {}),
        ("Seats. Note: for a table, maximum: 4.", {}),
        ("Minimum: 5.", {}),
        (
            "{prefixItems: [{'type': 'integer'}, {'enum': [None, 'a']}], maxItems: 2}",
            {"prefixItems": [{"type": "integer"}, {"enum": [None, "a"]}], "maxItems": 2},
        ),
        ('{prefixItems: [{"type":"integer"}]}', {"prefixItems": [{"type": "integer"}]}),
        ("{prefixItems: [{'a': {1}}, f()]}", {}),
    ],
)
def test_notes_become_keywords(description, restored):
    inner = {"description": description}
    restore_constraints({"items": inner})
    assert inner == {"description": description} | restored


def test_the_schemas_own_keyword_stands():
    schema = {"minimum": 3, "description": "{minimum: 1}"}
    restore_constraints(schema)
    assert schema["minimum"] == 3
