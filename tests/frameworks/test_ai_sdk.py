"""Vercel's AI SDK, under Node. `make test-frameworks` installs it in ai_sdk/."""

import json
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(__file__).parent / "ai_sdk" / "two_turns.js"
RULE = {
    "match": {"regex": r"in (\w+)"},
    "steps": [
        {"text": "Looking.", "tool_call": {"name": "weather", "arguments": {"city": "{1}"}}},
        {"reasoning": "It said sunny.", "text": "{1} is sunny."},
    ],
}


@pytest.mark.parametrize("mode", ["whole", "stream"])
@pytest.mark.parametrize("api", ["responses", "chat"])
def test_two_turns_with_a_tool(nextword_openai, api, mode):
    nextword_openai.set_rules([RULE], unmatched="error")
    ran = subprocess.run(["node", PROGRAM, api, mode], capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
    expected = {"cities": ["Oslo", "Lima"], "answers": ["Oslo is sunny.", "Lima is sunny."]}
    assert json.loads(ran.stdout) == expected
    if api == "responses":
        sent = nextword_openai.requests[-1].body["input"]
        assert any(item.get("type") == "item_reference" for item in sent)
