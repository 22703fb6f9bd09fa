"""Parsing JSON that people wrote: errors say where and why, and repeated keys are noticed."""

import json
import re
from collections import Counter
from typing import Any

import orjson

from nextword.errors import NextwordError

Json = dict[str, Any]  # a JSON object

MAX_DEPTH = 100
CONTAINERS = frozenset([dict, list])
# Common mistakes, as they look at the place where parsing stopped, with advice for each.
HINTS = {
    r"'|True|False|None": "This looks like Python. JSON has double quotes, true, false and null.",
    r"[“”‘’]": 'Use straight double quotes ("), not curly ones.',
    r"```": "Remove the Markdown fence around it.",
    r"//|/\*|#": "JSON has no comments.",
    r"-?(NaN|Infinity)": "JSON has no NaN or Infinity.",
    r"[A-Za-z_]\w*\s*:": "Put keys in double quotes. If you did, your shell removed them.",
}


class RepeatedKeys(dict[str, Any]):
    """An object in which some key appeared twice. A plain dict would hide all but the last."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs
        self.repeated = [key for key, n in Counter(key for key, _ in pairs).items() if n > 1]


def parse_json(text: str) -> Any:
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        rest = text[error.pos : error.pos + 80]
        hint = next((f" {hint}" for mistake, hint in HINTS.items() if re.match(mistake, rest)), "")
        message = f"Broken JSON at line {error.lineno}, column {error.colno}: {error.msg}.{hint}"
        raise NextwordError(message, code="invalid_json") from None
    if text.count("[") + text.count("{") > MAX_DEPTH:
        _check_depth(value)
    return value


def reparse_noting_repeats(text: str) -> Any:
    """Parse text that `parse_json` has accepted again, slowly, to find its repeated keys."""
    return json.loads(text, object_pairs_hook=_build_object)


def _build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(pairs)
    return plain if len(plain) == len(pairs) else RepeatedKeys(pairs)


def _check_depth(value: Any) -> None:
    level = [value] if type(value) in CONTAINERS else []
    for _ in range(MAX_DEPTH + 1):
        if not level:
            return
        contents = (each.values() if type(each) is dict else each for each in level)
        level = [item for items in contents for item in items if type(item) in CONTAINERS]
    raise NextwordError(f"The JSON nests more than {MAX_DEPTH} levels deep.", code="too_deep")
