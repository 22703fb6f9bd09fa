"""Seeded requests still get what release 0.1.0 answered: the same text and the same numbers.

The file holds that release's own replies, less their ids and times. Never write it again from a
later one. A reply may gain fields.
"""

import json
from pathlib import Path

import pytest

from tests.helpers import ROOT, Server

LINES = Path(__file__).with_name("replies-0.1.0.jsonl").read_text("utf-8").splitlines()


@pytest.fixture(scope="module")
def with_old_files():
    with Server("--tables", ROOT / "tests/models/files") as server:
        yield server


def assert_holds(found, expected):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    else:  # another machine's logarithm may differ in its last digits
        assert found == (pytest.approx(expected, rel=1e-6) if type(expected) is float else expected)


@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=range(len(LINES)))
def test_the_reply_is_as_it_was(with_old_files, case):
    ask = with_old_files.events if case["body"].get("stream") else with_old_files.ok
    if "tools" in case["body"]:
        del case["reply"]["usage"]  # tools count as input since 0.3.0
    assert_holds(ask(case["path"], **case["body"]), case["reply"])
