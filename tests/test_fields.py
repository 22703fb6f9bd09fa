"""What the strict fields rely on in marshmallow."""

import pytest
from marshmallow import Schema, ValidationError

from nextword.fields import declared_fields, flag, number


class Parent(Schema):
    temperature = number(high=2, load_default=1)


class Child(Parent):
    stream = flag(required=True)


def test_declared_fields_are_those_of_an_instance_and_belong_to_none():
    public, declared = Child().fields, declared_fields(Child)
    assert list(declared) == list(public) == ["temperature", "stream"]
    assert declared["temperature"].load_default == 1
    assert declared["stream"].required
    assert all(field.parent is None for field in declared.values())


@pytest.mark.parametrize("value", ["1.5", True, [1], float("nan"), 10**400, 3])
def test_a_number_is_not_guessed(value):
    with pytest.raises(ValidationError, match="must be a number from 0 to 2"):
        Parent().load({"temperature": value})
