"""Saying why a rule missed a request, so that a failing test points at the typo."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from nextword.background import current_task
from nextword.errors import quote
from nextword.simulation.rules import SYSTEM_ROLES, Matcher, Rule, RuleInput, Turn, split_turns

MAX_COMPARED = 1000  # characters of each text, as comparing takes quadratic time
MAX_TEXTS = 5  # of a conversation, from its end


class Miss(NamedTuple):
    distance: float  # from 0 to 1 for each key of `match` that does not hold
    reason: str


def describe_rule(number: int, rule: Rule) -> str:
    """As in "rules[0] (contains 'Oslo')". A header's value may be a key, so it is left out."""
    keys = [
        f"{key} {quote(_written(value)) if key != 'turn' else value}"
        for key, value in rule.match._asdict().items()
        if value not in (None, {})
    ]
    return f"rules[{number}]" + (f" ({', '.join(keys)})" if keys else "")


def describe_request(request: RuleInput) -> str:
    last = split_turns(request.messages)[-1].last
    return f"the {last.role} message {quote(last.text)} on {request.route}"


def explain_miss(rule: Rule, request: RuleInput, if_it_matches: str) -> Miss:
    current_task.get().yield_control()
    turn, matcher = split_turns(request.messages)[-1], Matcher(rule, request)
    keys, read = matcher.misses(turn), [each.text for each in matcher.messages_to_read(turn)]
    misses = []
    if not read and not {"role", "tool"}.intersection(keys):
        waits = f"the rule waits for a user's message, and the last is the {turn.last.role}'s"
        misses.append(Miss(0.5, waits))
    if read and all(rule.match.groups(text) is None for text in read):
        has_part = any((rule.match.contains or "") in text for text in read)
        keys.append("regex" if has_part and rule.match.regex else "contains")
    misses += [_compare(key, rule, *_found(key, request, turn, read)) for key in keys]
    reason = "; ".join(each.reason for each in misses) or f"it matches, but {if_it_matches}"
    return Miss(sum(each.distance for each in misses), reason)


def nearest(candidates: Iterable[tuple[str, Miss]]) -> str:
    """Of some named rules or requests, the one that missed by least, and why."""
    name, miss = min(candidates, key=lambda candidate: candidate[1].distance)
    return f"The nearest is {name}: {miss.reason}."


def _found(key: str, request: RuleInput, turn: Turn, read: list[str]) -> tuple[str, list[str]]:
    """What a key of `match` is compared with: its name, and its values in this request."""
    messages = request.messages
    return {
        "route": ("route", [request.route]),
        "model": ("model", list(request.model_names)),
        "system": ("system message", [m.text for m in messages if m.role in SYSTEM_ROLES]),
        "offers": ("tool", [tool.name for tool in request.tools or ()]),
        "header": ("such header with that value", []),
        "any_message": ("text", [each.text for each in messages[-MAX_TEXTS:]]),
        "turn": ("turn", [str(turn.number)]),
        "role": ("role", [turn.last.role]),
        "tool": ("tool result", [turn.result.name] if turn.result else []),
    }.get(key, ("text", read[:MAX_TEXTS]))


def _compare(key: str, rule: Rule, subject: str, values: list[str]) -> Miss:
    wanted = _written(getattr(rule.match, key))[:MAX_COMPARED]
    if not values:
        return Miss(1, f"`{key}` wants {quote(wanted)}, but found no {subject}")
    likeness, excerpt = max(_closest_part(wanted, value) for value in values)
    return Miss(
        1 - likeness, f"`{key}` wants {quote(wanted)}, but found the {subject} {quote(excerpt)}"
    )


def _closest_part(wanted: str, text: str) -> tuple[float, str]:
    """The part of `text` that is most like `wanted`, and how alike they are, from 0 to 1."""
    text = text if len(text) <= 2 * MAX_COMPARED else text[:MAX_COMPARED] + text[-MAX_COMPARED:]
    in_wanted, in_text, _ = SequenceMatcher(None, wanted, text, False).find_longest_match()
    start = max(in_text - in_wanted, 0)
    likeness = SequenceMatcher(None, wanted, text[start : start + len(wanted)]).ratio()
    shown_from = max(start - 20, 0)
    return likeness, "…" * (shown_from > 0) + text[shown_from:]


def _written(value: object) -> str:
    return ", ".join(value) if isinstance(value, dict) else str(getattr(value, "pattern", value))
